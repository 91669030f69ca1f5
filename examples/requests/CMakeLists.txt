add_executable(requests client.c server.c)
target_link_libraries(requests PRIVATE zoneline::zoneline Threads::Threads)
