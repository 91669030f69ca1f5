# <lib>/zoneline/parquet.so, with which `zoneline export` writes Parquet.

if(NOT TARGET zoneline)
  return()
endif()
find_library(ZONELINE_duckdb_LIBRARY duckdb PATHS ${conda_prefixes} PATH_SUFFIXES lib)
find_path(ZONELINE_duckdb_INCLUDE_DIR duckdb.h PATHS ${conda_prefixes} PATH_SUFFIXES include)
mark_as_advanced(ZONELINE_duckdb_LIBRARY ZONELINE_duckdb_INCLUDE_DIR)
if(NOT ZONELINE_duckdb_LIBRARY OR NOT ZONELINE_duckdb_INCLUDE_DIR)
  message(STATUS "Zoneline: no export to Parquet. It needs DuckDB's C library (conda-forge: libduckdb-devel).")
  return()
endif()

zoneline_add_module(zoneline_parquet parquet src/parquet/parquet.c src/base/error.c src/base/memory.c)
target_include_directories(zoneline_parquet SYSTEM PRIVATE ${ZONELINE_duckdb_INCLUDE_DIR})
target_link_libraries(zoneline_parquet PRIVATE ${ZONELINE_duckdb_LIBRARY} Threads::Threads)
get_filename_component(duckdb_folder ${ZONELINE_duckdb_LIBRARY} DIRECTORY)
set_property(TARGET zoneline_parquet APPEND PROPERTY INSTALL_RPATH ${duckdb_folder})
add_dependencies(zoneline zoneline_parquet)
