# The bridges to other profilers: plugins in lib/zoneline, and zoneline::tracy, which puts that bridge into a program.

if(NOT ZONELINE_RECORDS)
  return()
endif()

set(ZONELINE_BRIDGES "tracy;itt;nvtx;apex" CACHE STRING "Build these bridges, if their SDKs are found")
string(REGEX MATCHALL "[^,; ]+" wanted_bridges "${ZONELINE_BRIDGES}")
string(TOLOWER "${wanted_bridges}" wanted_bridges)
foreach(name ${wanted_bridges})
  if(NOT name MATCHES "^(tracy|itt|nvtx|apex)$")
    message(FATAL_ERROR "ZONELINE_BRIDGES names \"${name}\". There are tracy, itt, nvtx and apex.")
  endif()
endforeach()

file(RELATIVE_PATH plugins_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/zoneline)
set_property(SOURCE src/cli/backends.c PROPERTY COMPILE_DEFINITIONS ZONELINE_PLUGINS_FROM_BIN="${plugins_from_bin}")

add_custom_target(zoneline_bridges ALL)

function(zoneline_compile_as_bridge target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${target} PRIVATE -fno-plt)
  set_target_properties(${target} PROPERTIES
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endfunction()

# The SDKs' own symbols stay inside, so that a program's copy of an SDK and ours never mix.
function(zoneline_add_plugin target file)
  add_library(${target} MODULE ${ARGN})
  zoneline_compile_as_bridge(${target})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-z,now LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH "$ORIGIN/.." LIBRARY_OUTPUT_DIRECTORY "${zoneline_lib_dir}/zoneline$<0:>")
  add_dependencies(zoneline_bridges ${target})
  if(ZONELINE_INSTALL)
    install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/zoneline)
  endif()
endfunction()

add_library(zoneline_bridge_parts OBJECT EXCLUDE_FROM_ALL
  src/bridges/ending.c src/bridges/labels.c src/bridges/nesting.c src/bridges/store.c src/bridges/words.c)
zoneline_compile_as_bridge(zoneline_bridge_parts)
set(bridge_parts $<TARGET_OBJECTS:zoneline_bridge_parts>)

if(apex IN_LIST wanted_bridges)
  zoneline_add_plugin(zoneline_bridge_apex backend-apex src/bridges/apex.c ${bridge_parts})
endif()

foreach(entry "itt:Intel's ittapi (conda-forge: ittapi-static)" "nvtx:the NVTX v3 headers (conda-forge: cuda-nvtx-dev)")
  string(REGEX MATCH "^([a-z]+):(.*)" entry "${entry}")
  set(name ${CMAKE_MATCH_1})
  if(name IN_LIST wanted_bridges AND TARGET zoneline_needs::${name})
    zoneline_add_plugin(zoneline_bridge_${name} backend-${name} src/bridges/${name}.c ${bridge_parts})
    target_link_libraries(zoneline_bridge_${name} PRIVATE zoneline_needs::${name})
  elseif(name IN_LIST wanted_bridges)
    message(STATUS "Zoneline: the ${name} bridge is left out. It needs ${CMAKE_MATCH_2}.")
  endif()
endforeach()

if(NOT tracy IN_LIST wanted_bridges)
  return()
elseif(NOT zoneline_tracy)
  message(STATUS "Zoneline: the tracy bridge is left out. It needs Tracy's client (conda-forge: tracy-profiler-client).")
  return()
endif()

get_target_property(tracy_definitions ${zoneline_tracy} INTERFACE_COMPILE_DEFINITIONS)
if(NOT ";${tracy_definitions};" MATCHES "[;:]TRACY_ENABLE[;=>]")
  message(FATAL_ERROR "Tracy's client was built without TRACY_ENABLE, so it records nothing. Build it with "
                      "-DTRACY_ENABLE=ON, or leave its bridge out with -DZONELINE_BRIDGES=itt,nvtx,apex.")
endif()

enable_language(CXX)
set(zoneline_tracy_sources src/bridges/tracy.c src/bridges/tracy_resources.c src/bridges/tracy_rows.c)
list(TRANSFORM zoneline_tracy_sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(zoneline_tracy_parts OBJECT EXCLUDE_FROM_ALL ${zoneline_tracy_sources} src/bridges/tracy_connection.cpp)
zoneline_compile_as_bridge(zoneline_tracy_parts)
target_link_libraries(zoneline_tracy_parts PRIVATE ${zoneline_tracy})
set(tracy_parts $<TARGET_OBJECTS:zoneline_tracy_parts> ${bridge_parts})

get_target_property(tracy_type ${zoneline_tracy} TYPE)
set(tracy_linkage SHARED)
if(tracy_type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
  set(tracy_linkage STATIC)
endif()

# A shared client starts before any code of the program. Only a library that is linked after it starts earlier.
add_library(zoneline_tracy_defaults ${tracy_linkage} src/bridges/tracy_defaults.c)
zoneline_compile_as_bridge(zoneline_tracy_defaults)
set_target_properties(zoneline_tracy_defaults PROPERTIES OUTPUT_NAME zoneline-tracy-defaults EXPORT_NAME tracy_defaults)

add_library(zoneline_tracy_linked STATIC src/bridges/tracy_linked.c ${tracy_parts})
zoneline_compile_as_bridge(zoneline_tracy_linked)
zoneline_publish(zoneline_tracy_linked tracy)
zoneline_place(zoneline_tracy_linked zoneline_tracy_defaults)
set_target_properties(zoneline_tracy_linked PROPERTIES OUTPUT_NAME zoneline-tracy)
target_compile_definitions(zoneline_tracy_linked PRIVATE ZONELINE_ENABLE)
target_link_options(zoneline_tracy_linked INTERFACE LINKER:--undefined=zl_tracy_linked)
target_link_libraries(zoneline_tracy_linked INTERFACE
  zoneline_shared $<BUILD_INTERFACE:${zoneline_tracy}> $<INSTALL_INTERFACE:Tracy::TracyClient> zoneline_tracy_defaults)
if(ZONELINE_INSTALL)
  install(TARGETS zoneline_tracy_linked zoneline_tracy_defaults EXPORT zoneline)
endif()

# A plugin with a copy of a static client inside would be a second client in a program that uses Tracy itself.
if(tracy_linkage STREQUAL STATIC)
  message(STATUS "Zoneline: Tracy's client is static, so its bridge is no plugin. Link programs with zoneline::tracy.")
else()
  zoneline_add_plugin(zoneline_bridge_tracy backend-tracy src/bridges/tracy_plugin.c)
  zoneline_add_plugin(zoneline_bridge_tracy_body tracy-bridge ${tracy_parts})
  target_link_libraries(zoneline_bridge_tracy_body PRIVATE ${zoneline_tracy})
  set_target_properties(zoneline_bridge_tracy_body PROPERTIES LINKER_LANGUAGE CXX)
endif()
