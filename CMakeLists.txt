cmake_minimum_required(VERSION 3.20...3.31)
project(zoneline VERSION 0.1.0 DESCRIPTION "A tracing profiler for native programs" LANGUAGES C)

include(GNUInstallDirs)
include(cmake/options.cmake)
include(cmake/flags.cmake)
include(cmake/runtime.cmake)
include(cmake/tools.cmake)

if(ZONELINE_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOT ZONELINE_RECORDS)
  message(WARNING "Zoneline records on Linux for x86-64 and AArch64, with GCC or Clang. For ${CMAKE_SYSTEM_NAME} on "
                  "${CMAKE_SYSTEM_PROCESSOR} its targets give the off mode: annotations compile to nothing.")
  return()
endif()

if(ZONELINE_BUILD_EXAMPLES OR ZONELINE_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(ZONELINE_BUILD_TESTS OR ZONELINE_BUILD_BENCH)
  enable_language(CXX)
endif()
if(ZONELINE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
