# Flags for this project's own targets. They belong to this folder, so a parent project gets none of them.

if(NOT ZONELINE_RECORDS)
  return()
endif()

if((CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16)
   OR (CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "Building Zoneline needs GCC 16 or Clang 22, and ${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_ID} "
                      "${CMAKE_C_COMPILER_VERSION}. Name another in CC. Programs that use it may keep their compiler.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(zoneline_top_level)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

add_compile_definitions(_GNU_SOURCE ZONELINE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wconversion)
# GCC would leave the rest of a union undefined where an initialiser names a short member.
add_compile_options($<$<COMPILE_LANG_AND_ID:C,GNU>:-fzero-init-padding-bits=unions>)
if(ZONELINE_WERROR)
  add_compile_options(-Werror)
endif()

# A parent project without a build type would otherwise measure itself with an unoptimised profiler.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2)
endif()

set(zoneline_sanitizer_flags "")
if(ZONELINE_SANITIZE)
  set(zoneline_sanitizer_flags -fsanitize=${ZONELINE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options(${zoneline_sanitizer_flags} -UNDEBUG)
  add_link_options(${zoneline_sanitizer_flags})
endif()

find_package(Threads REQUIRED)

set(zoneline_bin_dir ${PROJECT_BINARY_DIR}/bin)
set(zoneline_lib_dir ${PROJECT_BINARY_DIR}/lib)

# Puts targets in bin/ and lib/, as in an installed tree. The empty generator expression keeps multi-configuration
# generators from adding a folder of their own.
function(zoneline_place)
  set_target_properties(${ARGN} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${zoneline_bin_dir}$<0:>"
    LIBRARY_OUTPUT_DIRECTORY "${zoneline_lib_dir}$<0:>"
    ARCHIVE_OUTPUT_DIRECTORY "${zoneline_lib_dir}$<0:>")
endfunction()
