# The library inside the traced program: zoneline::zoneline (shared), zoneline::static and zoneline::off.

file(GLOB runtime_sources CONFIGURE_DEPENDS src/runtime/*.c)

function(zoneline_publish target name)
  add_library(zoneline::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

function(zoneline_compile_as_runtime target)
  target_sources(${target} PRIVATE ${runtime_sources})
  target_include_directories(${target} PRIVATE include src)
  # Vectorised, a copy of words that were just stored one by one waits for those stores to finish.
  target_compile_options(${target} PRIVATE -fno-plt -fno-tree-vectorize -fno-tree-slp-vectorize)
  target_compile_definitions(${target} PRIVATE
    ZONELINE_ENABLE
    ZONELINE_BUILT_WRITER="${zoneline_bin_dir}/zoneline"
    ZONELINE_INSTALLED_WRITER="${CMAKE_INSTALL_FULL_BINDIR}/zoneline"
    ZONELINE_BUILT_PLUGINS="${zoneline_lib_dir}/zoneline"
    ZONELINE_INSTALLED_PLUGINS="${CMAKE_INSTALL_FULL_LIBDIR}/zoneline"
    ZONELINE_DEFAULT_BACKENDS="${ZONELINE_DEFAULT_BACKENDS}"
    ZONELINE_DEFAULT_SAMPLE=${ZONELINE_DEFAULT_SAMPLE})
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endfunction()

add_library(zoneline_off INTERFACE)
zoneline_publish(zoneline_off off)

if(NOT ZONELINE_RECORDS)
  add_library(zoneline_shared INTERFACE)
  add_library(zoneline_static INTERFACE)
else()
  file(GLOB os_sources CONFIGURE_DEPENDS src/os/*.c)
  list(APPEND runtime_sources ${os_sources})

  add_library(zoneline_shared SHARED)
  zoneline_compile_as_runtime(zoneline_shared)
  target_compile_options(zoneline_shared PRIVATE "-DZL_I_EXPORT=__attribute__((visibility(\"default\")))")
  # Never unloaded, because threads keep pointers into it; bound at load, so that no annotation waits for the loader.
  target_link_options(zoneline_shared PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-Bsymbolic-functions)
  target_link_libraries(zoneline_shared PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(zoneline_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

  # The archive holds one object in which only zl_* is global. So the runtime's own names cannot clash with the
  # program's, and the linker cannot leave out a constructor.
  add_library(zoneline_static_parts OBJECT)
  zoneline_compile_as_runtime(zoneline_static_parts)
  target_compile_options(zoneline_static_parts PRIVATE -fno-lto)
  set(runtime_object ${PROJECT_BINARY_DIR}/runtime.o)
  add_custom_command(OUTPUT ${runtime_object}
    COMMAND ${CMAKE_LINKER} -r -o ${runtime_object} $<TARGET_OBJECTS:zoneline_static_parts>
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=zl_* --keep-global-symbol=DW.ref.* ${runtime_object}
    DEPENDS zoneline_static_parts $<TARGET_OBJECTS:zoneline_static_parts>
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(zoneline_static STATIC ${runtime_object})
  set_target_properties(zoneline_static PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(zoneline_static INTERFACE -pthread ${CMAKE_DL_LIBS})

  foreach(target zoneline_shared zoneline_static)
    target_compile_definitions(${target} INTERFACE ZONELINE_ENABLE)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME zoneline)
    zoneline_place(${target})
  endforeach()
endif()

zoneline_publish(zoneline_shared zoneline)
zoneline_publish(zoneline_static static)
