# The zoneline command, and zoneline_core: all of it but src/cli, for the tests to link.

if(NOT ZONELINE_RECORDS OR NOT ZONELINE_BUILD_TOOLS)
  return()
endif()

# Each entry is "library:header:Debian package".
set(tool_libraries
  zstd:zstd.h:libzstd-dev
  z:zlib.h:zlib1g-dev
  xxhash:xxhash.h:libxxhash-dev
  yajl:yajl/yajl_gen.h:libyajl-dev
  popt:popt.h:libpopt-dev
  utf8proc:utf8proc.h:libutf8proc-dev
  sqlite3:sqlite3.h:libsqlite3-dev
  microhttpd:microhttpd.h:libmicrohttpd-dev
  csv:csv.h:libcsv-dev
  yaml:yaml.h:libyaml-dev)

set(missing_packages "")
foreach(entry ${tool_libraries})
  string(REPLACE ":" ";" entry ${entry})
  list(POP_FRONT entry name header package)
  find_library(ZONELINE_${name}_LIBRARY ${name})
  find_path(ZONELINE_${name}_INCLUDE_DIR ${header})
  mark_as_advanced(ZONELINE_${name}_LIBRARY ZONELINE_${name}_INCLUDE_DIR)
  if(ZONELINE_${name}_LIBRARY AND ZONELINE_${name}_INCLUDE_DIR)
    add_library(zoneline_needs::${name} UNKNOWN IMPORTED)
    set_target_properties(zoneline_needs::${name} PROPERTIES
      IMPORTED_LOCATION ${ZONELINE_${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${ZONELINE_${name}_INCLUDE_DIR})
    list(APPEND tool_targets zoneline_needs::${name})
  else()
    string(APPEND missing_packages " ${package}")
  endif()
endforeach()

if(missing_packages AND ZONELINE_BUILD_TOOLS STREQUAL "AUTO")
  message(STATUS "Zoneline: building the runtime alone. The zoneline command needs:${missing_packages}")
  return()
elseif(missing_packages)
  message(FATAL_ERROR "The zoneline command needs libraries that are not installed. On Debian and Ubuntu:\n"
                      "  sudo apt-get install${missing_packages}\n"
                      "To build the runtime alone, configure with -DZONELINE_BUILD_TOOLS=OFF.")
endif()

list(REMOVE_ITEM tool_targets zoneline_needs::microhttpd) # only http.so links it

set(core_patterns base trace analysis convert server writer os os/tools)
list(TRANSFORM core_patterns REPLACE ".+" "src/\\0/*.c")
file(GLOB core_sources CONFIGURE_DEPENDS ${core_patterns})
add_library(zoneline_core STATIC ${core_sources})
target_include_directories(zoneline_core PUBLIC src include)
target_link_libraries(zoneline_core PUBLIC ${tool_targets} Threads::Threads ${CMAKE_DL_LIBS} m)
# Every library that is loaded adds to the start of each recording.
target_link_options(zoneline_core INTERFACE LINKER:--as-needed)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(zoneline ${cli_sources})
add_executable(zoneline::cli ALIAS zoneline)
set_target_properties(zoneline PROPERTIES EXPORT_NAME cli)
target_link_libraries(zoneline PRIVATE zoneline_core)
zoneline_place(zoneline)
file(RELATIVE_PATH plugins_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/zoneline)
set_property(SOURCE src/cli/plugin_path.c PROPERTY COMPILE_DEFINITIONS ZONELINE_PLUGINS_FROM_BIN="${plugins_from_bin}")
