# One program for each backend that is installed, in <build>/bench. The target `bench` builds them; run.py runs them.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(bench)
add_library(bench_driver OBJECT EXCLUDE_FROM_ALL driver.c)

set(programs "")
macro(add_backend name source)
  add_executable(bench_${name} EXCLUDE_FROM_ALL backends/${source})
  # Debug information for thousands of sites would take most of the build's time.
  target_compile_options(bench_${name} PRIVATE -O2 -g1)
  target_link_libraries(bench_${name} PRIVATE bench_driver Threads::Threads ${ARGN})
  add_dependencies(bench bench_${name})
  list(APPEND programs ${name})
endmacro()

add_backend(none none.c)
add_backend(floor floor.c)
add_backend(zoneline zoneline.c zoneline::zoneline)
add_backend(uftrace instrumented.c)
target_compile_options(bench_uftrace PRIVATE -pg)
if(TARGET zoneline_functions_front)
  add_backend(functions instrumented.c)
  target_compile_options(bench_functions PRIVATE -finstrument-functions)
  add_dependencies(bench_functions zoneline_functions_front)
endif()
add_executable(bench_latency EXCLUDE_FROM_ALL latency.c)
target_link_libraries(bench_latency PRIVATE zoneline::zoneline)
add_dependencies(bench bench_latency)
if(ZONELINE_BUILD_TESTS AND NOT ZONELINE_SANITIZE)
  set_target_properties(bench_none bench_floor bench_zoneline bench_latency PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()
if(TARGET zoneline)
  add_dependencies(bench zoneline)
endif()

# For diff_errors.py, annotations.py and shapes.py.
foreach(source pipeline.c annotations.cpp shapes.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE zoneline::zoneline Threads::Threads m)
  add_dependencies(bench bench_${name})
endforeach()

find_library(ZONELINE_lttng_LIBRARY lttng-ust)
find_library(ZONELINE_lttng_common_LIBRARY lttng-ust-common)
if(ZONELINE_lttng_LIBRARY AND ZONELINE_lttng_common_LIBRARY)
  add_backend(lttng lttng.c ${ZONELINE_lttng_LIBRARY} ${ZONELINE_lttng_common_LIBRARY} ${CMAKE_DL_LIBS})
  target_include_directories(bench_lttng SYSTEM PRIVATE backends)
else()
  message(STATUS "The benchmarks leave out LTTng-UST: it needs liblttng-ust-dev 2.13 or later.")
endif()

if(Tracy_FOUND)
  add_backend(tracy-c tracy-c.c Tracy::TracyClient)
  add_backend(tracy-cxx tracy-cxx.cpp Tracy::TracyClient)
  foreach(target bench_tracy-c bench_tracy-cxx)
    target_compile_definitions(${target} PRIVATE TRACY_ENABLE)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  endforeach()
  get_target_property(tracy_library Tracy::TracyClient LOCATION)
else()
  message(STATUS "The benchmarks leave out Tracy: name the prefix of its client in CMAKE_PREFIX_PATH.")
endif()

add_dependencies(bench zoneline_bridges)
if(TARGET zoneline_collectors)
  add_dependencies(bench zoneline_collectors)
endif()
if(TARGET zoneline::tracy)
  add_backend(via-tracy via-tracy.c zoneline::tracy)
endif()
add_backend(apex-c apex-c.c ${CMAKE_DL_LIBS})
if(TARGET zoneline_needs::nvtx)
  add_backend(nvtx nvtx.c zoneline_needs::nvtx)
  add_backend(nvtx-c nvtx-c.c zoneline_needs::nvtx)
endif()
if(TARGET zoneline_needs::itt)
  add_backend(itt itt.c zoneline_needs::itt)
  add_library(bench_itt_clock MODULE EXCLUDE_FROM_ALL itt_clock.c)
  target_include_directories(bench_itt_clock SYSTEM PRIVATE ${ZONELINE_itt_INCLUDE_DIR})
  target_link_libraries(bench_itt_clock PRIVATE zoneline::zoneline)
  set_target_properties(bench_itt_clock PROPERTIES PREFIX "")
  add_dependencies(bench_itt bench_itt_clock)
endif()

file(CONFIGURE OUTPUT build.ini CONTENT [[
[build]
programs = @programs@
compiler = @CMAKE_C_COMPILER_ID@ @CMAKE_C_COMPILER_VERSION@
type = @CMAKE_BUILD_TYPE@ @ZONELINE_SANITIZE@
nsys = @ZONELINE_NSYS@
tracy = @Tracy_VERSION@ @tracy_library@
]] @ONLY)
