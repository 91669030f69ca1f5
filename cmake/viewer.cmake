# The viewer: the files of viewer/ inside the zoneline command, and <lib>/zoneline/http.so, which serves them.

if(NOT TARGET zoneline)
  return()
endif()

set(page_folder ${PROJECT_SOURCE_DIR}/viewer)
file(GLOB_RECURSE page_paths CONFIGURE_DEPENDS RELATIVE ${page_folder} viewer/*.html viewer/*.js viewer/*.css viewer/*.svg)
set(page_texts "")
set(page_entries "")
foreach(path ${page_paths})
  string(MAKE_C_IDENTIFIER page_${path} symbol)
  # ccache does not look into an embedded file, so the source has to change with it.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_folder}/${path})
  file(SHA1 ${page_folder}/${path} digest)
  string(APPEND page_texts "/* ${digest} */\n")
  string(APPEND page_texts "static const unsigned char ${symbol}[] = {\n#embed \"${page_folder}/${path}\" suffix(,)\n0};\n")
  string(APPEND page_entries "    {\"${path}\", (const char *)${symbol}},\n")
endforeach()
file(CONFIGURE OUTPUT page_texts.c CONTENT [[
#include "http/page_files.h"

@page_texts@
const struct page_file page_files[] = {
@page_entries@    {},
};
]] @ONLY)

file(GLOB http_sources CONFIGURE_DEPENDS src/http/*.c)
list(FILTER http_sources EXCLUDE REGEX "/listener\\.c$")
target_sources(zoneline PRIVATE ${http_sources} ${PROJECT_BINARY_DIR}/page_texts.c)

add_library(zoneline_http MODULE src/http/listener.c)
target_include_directories(zoneline_http PRIVATE src)
target_link_libraries(zoneline_http PRIVATE zoneline_needs::microhttpd)
set_target_properties(zoneline_http PROPERTIES
  PREFIX "" OUTPUT_NAME http LIBRARY_OUTPUT_DIRECTORY "${zoneline_lib_dir}/zoneline$<0:>")
add_dependencies(zoneline zoneline_http)
if(ZONELINE_INSTALL)
  install(TARGETS zoneline_http DESTINATION ${CMAKE_INSTALL_LIBDIR}/zoneline)
endif()
