# Each folder with a CMakeLists.txt is an example. The programs land in <build>/examples.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB example_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${example_lists})
  get_filename_component(folder ${list} DIRECTORY)
  get_filename_component(name ${folder} NAME)
  add_subdirectory(${folder} ${name}.dir)
endforeach()
