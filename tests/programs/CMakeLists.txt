# The programs that the end-to-end tests run. NAME.c or NAME.cpp becomes <build>/tests/programs/NAME (the target is
# program_NAME), and plugin_NAME.c becomes plugin_NAME.so beside it. The target `programs` builds them all.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(programs)

# add_program(NAME RUNTIME SOURCE...), where RUNTIME is zoneline::zoneline, zoneline::static or zoneline::off.
function(add_program name runtime)
  if(name MATCHES "^plugin_")
    add_library(program_${name} MODULE ${ARGN})
  else()
    add_executable(program_${name} ${ARGN})
  endif()
  set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "")
  target_link_libraries(program_${name} PRIVATE ${runtime} Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(programs program_${name})
endfunction()

# Special cases go here. A source whose name already has a target is left alone below.

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  if(NOT TARGET program_${name})
    add_program(${name} zoneline::zoneline ${source})
  endif()
endforeach()
