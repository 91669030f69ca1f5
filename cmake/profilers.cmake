# Looks for other profilers' SDKs. Each one that is found has a target:
#
#     zoneline_needs::nvtx    the NVTX v3 headers
#     zoneline_needs::itt     ittnotify.h and libittnotify.a
#     ${zoneline_tracy}       Tracy's client
#
# and ZONELINE_NSYS is Nsight Systems' command, for the tests and benchmarks.

if(NOT ZONELINE_RECORDS)
  return()
endif()

set(ZONELINE_CONDA_FOLDER ${PROJECT_BINARY_DIR}/conda CACHE PATH "Where the Makefile puts conda-forge's packages")
set(conda_prefixes ${ZONELINE_CONDA_FOLDER} ${ZONELINE_CONDA_FOLDER}-bare)
set(cuda_prefixes ${conda_prefixes} ${CUDAToolkit_ROOT} $ENV{CUDA_PATH} $ENV{CUDA_HOME} /usr/local/cuda)
set(itt_prefixes ${conda_prefixes} $ENV{VTUNE_PROFILER_DIR}/sdk /opt/intel/oneapi/vtune/latest/sdk)

find_path(ZONELINE_nvtx_INCLUDE_DIR nvtx3/nvToolsExt.h PATHS ${cuda_prefixes}
          PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
if(ZONELINE_nvtx_INCLUDE_DIR)
  add_library(zoneline_needs::nvtx INTERFACE IMPORTED)
  set_target_properties(zoneline_needs::nvtx PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES ${ZONELINE_nvtx_INCLUDE_DIR} INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")
endif()

find_path(ZONELINE_itt_INCLUDE_DIR ittnotify.h PATHS ${itt_prefixes} PATH_SUFFIXES include)
find_library(ZONELINE_itt_LIBRARY libittnotify.a PATHS ${itt_prefixes} PATH_SUFFIXES lib lib64)
if(ZONELINE_itt_INCLUDE_DIR AND ZONELINE_itt_LIBRARY)
  add_library(zoneline_needs::itt STATIC IMPORTED)
  set_target_properties(zoneline_needs::itt PROPERTIES IMPORTED_LOCATION ${ZONELINE_itt_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${ZONELINE_itt_INCLUDE_DIR}
    INTERFACE_LINK_LIBRARIES "Threads::Threads;${CMAKE_DL_LIBS}")
endif()

# A process can hold only one Tracy client, so a parent project's comes first.
set(zoneline_tracy "")
if(NOT TARGET Tracy::TracyClient AND NOT TARGET TracyClient)
  # conda-forge's is never remembered, so that a change of CMAKE_PREFIX_PATH takes effect.
  string(FIND "${Tracy_DIR}" "${ZONELINE_CONDA_FOLDER}" at)
  if(at EQUAL 0)
    unset(Tracy_DIR CACHE)
  endif()
  find_package(Tracy CONFIG QUIET PATHS ${conda_prefixes})
endif()
if(TARGET TracyClient)
  set(zoneline_tracy TracyClient)
elseif(TARGET Tracy::TracyClient)
  set(zoneline_tracy Tracy::TracyClient)
endif()

if(ZONELINE_BUILD_TESTS OR ZONELINE_BUILD_BENCH)
  file(GLOB nsys_folders ${ZONELINE_CONDA_FOLDER}-bare/nsight-compute-*/host/target-linux-*)
  find_program(ZONELINE_NSYS nsys HINTS ${nsys_folders})
endif()
mark_as_advanced(ZONELINE_nvtx_INCLUDE_DIR ZONELINE_itt_INCLUDE_DIR ZONELINE_itt_LIBRARY ZONELINE_NSYS)
