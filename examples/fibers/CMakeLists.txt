add_executable(fibers fibers.c scheduler.c context.c)
target_link_libraries(fibers PRIVATE zoneline::zoneline Threads::Threads)
