include("${CMAKE_CURRENT_LIST_DIR}/zoneline-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/zoneline-check.cmake")
