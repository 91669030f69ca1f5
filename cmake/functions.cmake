# `zoneline record --functions`: the collector, and the plugin with which the writer names its functions.

if(NOT TARGET zoneline)
  return()
endif()
find_library(ZONELINE_dw_LIBRARY dw)
find_library(ZONELINE_elf_LIBRARY elf)
find_path(ZONELINE_dw_INCLUDE_DIR elfutils/libdwfl.h)
mark_as_advanced(ZONELINE_dw_LIBRARY ZONELINE_elf_LIBRARY ZONELINE_dw_INCLUDE_DIR)
if(NOT ZONELINE_dw_LIBRARY OR NOT ZONELINE_elf_LIBRARY OR NOT ZONELINE_dw_INCLUDE_DIR)
  message(STATUS "Zoneline: no collector of functions. It needs libdw (Debian: libdw-dev).")
  return()
endif()

zoneline_add_module(zoneline_symbols symbols src/symbols/symbols.c src/base/map.c src/base/memory.c)
target_include_directories(zoneline_symbols SYSTEM PRIVATE ${ZONELINE_dw_INCLUDE_DIR})
# The C++ library demangles. Under this name it is there without a C++ compiler.
target_link_libraries(zoneline_symbols PRIVATE ${ZONELINE_dw_LIBRARY} ${ZONELINE_elf_LIBRARY} -l:libstdc++.so.6)

zoneline_add_preloaded(functions)
target_sources(zoneline_functions PRIVATE src/os/collecting/address_space.c)
add_dependencies(zoneline_functions_front zoneline_symbols)
