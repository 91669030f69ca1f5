# Tests are picked up by name: unit/test_*.c, e2e/test_*.py, fuzz/fuzz_*.c. Each has its folder's name as a label.

if(NOT TARGET zoneline_core)
  message(FATAL_ERROR "The tests need the tools: configure with -DZONELINE_BUILD_TOOLS=ON.")
endif()
find_library(ZONELINE_cmocka_LIBRARY cmocka)
find_package(Python3 3.9 COMPONENTS Interpreter)
if(NOT ZONELINE_cmocka_LIBRARY OR NOT Python3_FOUND)
  message(FATAL_ERROR "The tests need cmocka and Python. On Debian and Ubuntu:\n"
                      "  sudo apt-get install libcmocka-dev python3")
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(test_timeout 900)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB support_sources CONFIGURE_DEPENDS unit/*.c)
list(FILTER support_sources EXCLUDE REGEX "/test_[^/]*$")
if(support_sources)
  add_library(test_support STATIC ${support_sources})
  set(scope PUBLIC)
else()
  add_library(test_support INTERFACE)
  set(scope INTERFACE)
endif()
target_include_directories(test_support ${scope} unit)
target_compile_definitions(test_support ${scope} ZONELINE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support ${scope} zoneline_core ${ZONELINE_cmocka_LIBRARY})

foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES LABELS unit TIMEOUT ${test_timeout})
endforeach()

add_executable(scripted_trace e2e/scripted_trace.c)
target_link_libraries(scripted_trace PRIVATE test_support)

add_subdirectory(programs)
add_subdirectory(bridges)

# The header tests compile these themselves. The target gives clang-tidy their flags.
file(GLOB header_samples CONFIGURE_DEPENDS headers/*.c headers/*.cpp)
add_library(header_samples OBJECT EXCLUDE_FROM_ALL ${header_samples})
target_link_libraries(header_samples PRIVATE zoneline::zoneline)

# What e2e/support.py knows of this build.
string(JOIN " " sanitizer_flags ${zoneline_sanitizer_flags})
file(CONFIGURE OUTPUT build.ini CONTENT [[
[build]
cmake = @CMAKE_COMMAND@
cc = @CMAKE_C_COMPILER@
cxx = @CMAKE_CXX_COMPILER@
sanitize = @ZONELINE_SANITIZE@
sanitizer_flags = @sanitizer_flags@
conda = @ZONELINE_CONDA_FOLDER@
nsys = @ZONELINE_NSYS@
duckdb = @ZONELINE_duckdb_LIBRARY@
nvtx_include = @ZONELINE_nvtx_INCLUDE_DIR@
]] @ONLY)

file(GLOB e2e_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(source ${e2e_tests})
  get_filename_component(name ${source} NAME_WE)
  # These test the build itself, so a sanitized build would only repeat them.
  if(ZONELINE_SANITIZE AND name MATCHES "^test_(header_warnings|header_off|install|setup|collected_programs|profilers|mpi|bench|docs)$")
    continue()
  endif()
  add_test(NAME e2e/${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/e2e/run.py ${name})
  set_tests_properties(e2e/${name} PROPERTIES
    LABELS e2e TIMEOUT ${test_timeout} SKIP_RETURN_CODE 77 ENVIRONMENT ZL_TEST_BUILD=${PROJECT_BINARY_DIR})
endforeach()

# Without ZONELINE_BUILD_FUZZERS the fuzzers are only compiled, which keeps them building and lets clang-tidy see them.
if(ZONELINE_BUILD_FUZZERS AND NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "libFuzzer comes with Clang: configure with -DCMAKE_C_COMPILER=clang-22.")
elseif(ZONELINE_BUILD_FUZZERS)
  target_compile_options(zoneline_core PUBLIC -fsanitize=fuzzer-no-link)
  target_link_options(zoneline_core INTERFACE -fsanitize=fuzzer-no-link)
endif()
add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  if(ZONELINE_BUILD_FUZZERS)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(fuzzers ${name})
endforeach()
