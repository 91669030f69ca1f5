# What the user can choose, and what the platform allows.

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(zoneline_top_level ON)
  set(zoneline_default_tools ON)
else()
  set(zoneline_top_level OFF)
  set(zoneline_default_tools AUTO)
endif()

set(ZONELINE_BUILD_TOOLS ${zoneline_default_tools} CACHE STRING
    "Build the zoneline command: ON, OFF, or AUTO (if its libraries are installed)")
option(ZONELINE_BUILD_EXAMPLES "Build the examples" OFF)
option(ZONELINE_BUILD_TESTS "Build the tests and the examples" OFF)
option(ZONELINE_BUILD_TEST_PROGRAMS "Build only the C programs that the tests record, as for another machine" OFF)
option(ZONELINE_BUILD_FUZZERS "With the tests, build the libFuzzer targets (needs Clang)" OFF)
option(ZONELINE_BUILD_BENCH "Build the benchmarks" OFF)
option(ZONELINE_INSTALL "Add install rules" ${zoneline_top_level})
option(ZONELINE_WERROR "Treat compiler warnings as errors" OFF)
set(ZONELINE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
set(ZONELINE_DEFAULT_SAMPLE 1 CACHE STRING "Record one task in this many, unless ZONELINE_SAMPLE says otherwise")
set(ZONELINE_DEFAULT_BACKENDS "" CACHE STRING "Start these backends, unless ZONELINE_BACKENDS says otherwise")

if(NOT ZONELINE_DEFAULT_SAMPLE MATCHES "^[1-9][0-9]*$" OR ZONELINE_DEFAULT_SAMPLE GREATER 4294967295)
  message(FATAL_ERROR "ZONELINE_DEFAULT_SAMPLE must be a whole number from 1 to 4294967295, "
                      "not \"${ZONELINE_DEFAULT_SAMPLE}\".")
endif()

if(zoneline_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SIZEOF_VOID_P EQUAL 8
   AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64|aarch64|arm64)$"
   AND CMAKE_C_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  set(ZONELINE_RECORDS ON)
else()
  set(ZONELINE_RECORDS OFF)
endif()
