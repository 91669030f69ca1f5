# A plugin needs only the headers.
add_library(metrics MODULE metrics.c)
target_link_libraries(metrics PRIVATE zoneline::off Threads::Threads)
set_target_properties(metrics PROPERTIES PREFIX backend- LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
