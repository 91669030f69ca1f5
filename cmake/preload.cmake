# The collectors that come through LD_PRELOAD. Each is a front, <lib>/zoneline/zoneline-collector-NAME.so, and the
# module NAME.so that the front loads.

if(NOT ZONELINE_RECORDS)
  return()
endif()

add_library(zoneline_preload_os STATIC EXCLUDE_FROM_ALL
  src/collectors/preload/front.c src/os/clock.c src/os/memory.c src/os/modules.c src/os/self.c)
target_include_directories(zoneline_preload_os PUBLIC src)
target_link_libraries(zoneline_preload_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(zoneline_preload_os PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)

# zoneline_add_module(TARGET FILE_NAME SOURCE...)
function(zoneline_add_module target name)
  add_library(${target} MODULE ${ARGN})
  target_include_directories(${target} PRIVATE src)
  target_compile_options(${target} PRIVATE -fno-plt)
  target_link_options(${target} PRIVATE LINKER:-z,now LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/.."
    LIBRARY_OUTPUT_DIRECTORY "${zoneline_lib_dir}/zoneline$<0:>")
  if(ZONELINE_INSTALL)
    install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/zoneline)
  endif()
endfunction()

# Makes the targets zoneline_NAME and zoneline_NAME_front from src/collectors/NAME.
function(zoneline_add_preloaded name)
  file(GLOB sources CONFIGURE_DEPENDS src/collectors/${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/front[.]c$")
  zoneline_add_module(zoneline_${name} ${name} ${sources})
  zoneline_add_module(zoneline_${name}_front zoneline-collector-${name} src/collectors/${name}/front.c)
  target_link_libraries(zoneline_${name} PRIVATE zoneline::zoneline zoneline_preload_os)
  target_link_libraries(zoneline_${name}_front PRIVATE zoneline_preload_os)
  add_dependencies(zoneline_${name}_front zoneline_${name})
endfunction()

include(cmake/functions.cmake)
include(cmake/mpi.cmake)
