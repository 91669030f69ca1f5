if(NOT TARGET zoneline_needs::zstd OR NOT TARGET zoneline_needs::xxhash)
  message(STATUS "The demo is left out: it needs the tools' libraries (libzstd-dev and libxxhash-dev).")
  return()
endif()

add_executable(demo demo.c queue.c)
target_link_libraries(demo PRIVATE zoneline::zoneline zoneline_needs::zstd zoneline_needs::xxhash Threads::Threads)

zoneline_add_check(NAME check/demo RULES rules.yaml TIMEOUT 5min COMMAND demo ${PROJECT_SOURCE_DIR}/src)
