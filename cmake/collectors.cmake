# The collectors are one module, so that NVTX and ITT calls of one thread know of each other. Each has a link to it:
# <lib>/zoneline/zoneline-collector-NAME.so.

if(NOT ZONELINE_RECORDS)
  return()
endif()

set(zoneline_collectors "")
# Headers before NVTX 3.2 lack counters.
if(TARGET zoneline_needs::nvtx AND EXISTS ${ZONELINE_nvtx_INCLUDE_DIR}/nvtx3/nvToolsExtCounters.h)
  list(APPEND zoneline_collectors nvtx)
else()
  message(STATUS "Zoneline: no NVTX collector. It needs the headers of NVTX 3.2 or later (conda-forge: cuda-nvtx-dev).")
endif()
if(TARGET zoneline_needs::itt)
  list(APPEND zoneline_collectors itt)
else()
  message(STATUS "Zoneline: no ITT collector. It needs Intel's ittapi (conda-forge: ittapi-static).")
endif()
if(NOT zoneline_collectors)
  return()
endif()

set(collector_sources labels registry threads values)
list(TRANSFORM collector_sources REPLACE ".+" "src/collectors/\\0.c")
add_library(zoneline_collectors MODULE ${collector_sources})
target_include_directories(zoneline_collectors PRIVATE src)
target_compile_options(zoneline_collectors PRIVATE -fno-plt)
target_link_libraries(zoneline_collectors PRIVATE zoneline::zoneline Threads::Threads ${CMAKE_DL_LIBS})
# Never unloaded: other modules keep its functions and handles when one of them lets go of it.
target_link_options(zoneline_collectors PRIVATE LINKER:-z,nodelete LINKER:-z,now)
set_target_properties(zoneline_collectors PROPERTIES
  PREFIX "" OUTPUT_NAME collectors C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/.."
  LIBRARY_OUTPUT_DIRECTORY "${zoneline_lib_dir}/zoneline$<0:>")

foreach(name ${zoneline_collectors})
  file(GLOB sources CONFIGURE_DEPENDS src/collectors/${name}*.c)
  target_sources(zoneline_collectors PRIVATE ${sources})
  target_include_directories(zoneline_collectors SYSTEM PRIVATE ${ZONELINE_${name}_INCLUDE_DIR})
  set(link ${zoneline_lib_dir}/zoneline/zoneline-collector-${name}.so)
  add_custom_command(TARGET zoneline_collectors POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink collectors.so ${link} VERBATIM)
  if(ZONELINE_INSTALL)
    install(FILES ${link} DESTINATION ${CMAKE_INSTALL_LIBDIR}/zoneline)
  endif()
endforeach()
if(ZONELINE_INSTALL)
  install(TARGETS zoneline_collectors DESTINATION ${CMAKE_INSTALL_LIBDIR}/zoneline)
endif()
