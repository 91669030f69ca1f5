# What the bridges talk to in the tests, in <build>/tests/bridges. See e2e/consumers.py.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_SHARED_MODULE_PREFIX "")

add_library(apex_stand_in MODULE apex_stand_in.c)

if(TARGET zoneline_bridge_itt)
  add_library(itt_collector MODULE itt_collector.c)
  target_include_directories(itt_collector SYSTEM PRIVATE ${ZONELINE_itt_INCLUDE_DIR})
endif()

# The reader and the stand-in are written for the protocol and API of 0.13.
if(TARGET zoneline_bridge_tracy)
  get_target_property(tracy_headers ${zoneline_tracy} INTERFACE_INCLUDE_DIRECTORIES)
  list(GET tracy_headers 0 tracy_headers)
  if(EXISTS ${tracy_headers}/common/TracyProtocol.hpp)
    file(STRINGS ${tracy_headers}/common/TracyProtocol.hpp known_protocol REGEX "ProtocolVersion = 76")
  endif()
endif()
if(NOT known_protocol)
  return()
endif()

add_library(tracy_stand_in SHARED tracy_stand_in.c)
target_include_directories(tracy_stand_in SYSTEM PUBLIC ${tracy_headers})
target_include_directories(tracy_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(tracy_stand_in PUBLIC TRACY_ENABLE TRACY_FIBERS TRACY_ON_DEMAND)
target_link_libraries(tracy_stand_in PRIVATE Threads::Threads)

# The test program with the bridge linked in, for that client.
add_executable(bridged_on_demand ../programs/bridged.c ${PROJECT_SOURCE_DIR}/src/bridges/tracy_linked.c
  ${zoneline_tracy_sources} $<TARGET_OBJECTS:zoneline_bridge_parts>)
target_link_libraries(bridged_on_demand PRIVATE zoneline::zoneline tracy_stand_in zoneline_tracy_defaults ${CMAKE_DL_LIBS})

find_library(ZONELINE_lz4_LIBRARY lz4)
if(ZONELINE_lz4_LIBRARY AND NOT ZONELINE_SANITIZE)
  add_executable(tracy_reader tracy_reader.cpp)
  target_include_directories(tracy_reader SYSTEM PRIVATE ${tracy_headers})
  target_link_libraries(tracy_reader PRIVATE ${ZONELINE_lz4_LIBRARY})
endif()
