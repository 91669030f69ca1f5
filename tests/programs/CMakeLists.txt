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
add_program(actor_static zoneline::static actor.c)
add_program(actor_off zoneline::off actor.c)
add_program(lifetimes_static zoneline::static lifetimes.c)
if(NOT ZONELINE_SANITIZE)
  add_program(lifetimes_fully_static zoneline::static lifetimes.c)
  target_link_options(program_lifetimes_fully_static PRIVATE -static)
endif()
foreach(colour red blue)
  add_program(plugin_${colour} zoneline::zoneline plugins/coloured.c)
  add_program(plugin_static_${colour} zoneline::static plugins/coloured.c)
  target_compile_definitions(program_plugin_${colour} PRIVATE COLOUR="${colour}")
  target_compile_definitions(program_plugin_static_${colour} PRIVATE COLOUR="${colour}")
endforeach()

# NAME_calls has only the vendor's annotations, and NAME_mixed has Zoneline's too.
foreach(name ${zoneline_collectors})
  add_program(${name}_calls "zoneline::off;zoneline_needs::${name}" collected/${name}_calls.c)
  add_program(${name}_mixed "zoneline::static;zoneline_needs::${name}" collected/${name}_calls.c)
  add_dependencies(program_${name}_calls zoneline_collectors)
endforeach()

if(TARGET zoneline_mpi)
  foreach(name messages collectives)
    add_program(mpi_${name} MPI::MPI_C mpi/${name}.c)
    add_dependencies(program_mpi_${name} zoneline_mpi_front)
  endforeach()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
if(NOT CMAKE_CXX_COMPILER_LOADED)
  list(FILTER sources INCLUDE REGEX "[.]c$")
endif()
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  if(NOT TARGET program_${name})
    add_program(${name} zoneline::zoneline ${source})
  endif()
endforeach()
