# A relocatable tree: outside /usr, every path in the package files is relative to the file that holds it.

include(CMakePackageConfigHelpers)

set(installed_targets zoneline_shared zoneline_static zoneline_off)
if(TARGET zoneline)
  list(APPEND installed_targets zoneline)
endif()
install(TARGETS ${installed_targets} EXPORT zoneline)
install(DIRECTORY include/zoneline TYPE INCLUDE)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/zoneline)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/zoneline)

if(TARGET zoneline)
  install(FILES completions/zoneline DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)
  install(FILES completions/_zoneline DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/zsh/vendor-completions)
endif()
if(TARGET zoneline AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET zoneline POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DZONELINE=$<TARGET_FILE:zoneline> -DFOLDER=${PROJECT_BINARY_DIR}/man1
            -P ${PROJECT_SOURCE_DIR}/cmake/write-man-pages.cmake)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 TYPE MAN)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/zoneline)
install(EXPORT zoneline NAMESPACE zoneline:: FILE zoneline-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(zoneline-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/zoneline-config.cmake cmake/zoneline-check.cmake ${PROJECT_BINARY_DIR}/zoneline-config-version.cmake
        DESTINATION ${package_dir})

# zoneline_configure_pc(FOLDER LIBDIR INCLUDEDIR RUN_PATH)
function(zoneline_configure_pc folder pc_libdir pc_includedir run_path)
  foreach(name zoneline zoneline-static zoneline-off)
    set(cflags -DZONELINE_ENABLE)
    set(libs "-L\${libdir} ${run_path}-lzoneline")
    set(private_libs "-pthread -ldl")
    if(name STREQUAL "zoneline-off" OR NOT ZONELINE_RECORDS)
      set(cflags "")
      set(libs "")
      set(private_libs "")
    elseif(name STREQUAL "zoneline-static")
      set(libs "-L\${libdir} -l:libzoneline.a ${private_libs}")
      set(private_libs "")
    endif()
    configure_file(cmake/zoneline.pc.in ${folder}/${name}.pc @ONLY)
  endforeach()
endfunction()

# The run path lets a program start from a private prefix without LD_LIBRARY_PATH. In /usr it would put the system's
# libraries before the program's own, and so would a -L that pkg-config does not recognise as the system's.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
zoneline_configure_pc(pc/private [[${pcfiledir}/..]] "\${pcfiledir}/${to_headers}" [[-Wl,-rpath,${libdir} ]])
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY /usr OUTPUT_VARIABLE system_libraries)
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_INCLUDEDIR BASE_DIRECTORY /usr OUTPUT_VARIABLE system_headers)
zoneline_configure_pc(pc/system ${system_libraries} ${system_headers} "")
install(CODE [[
  set(zoneline_pc private)
  if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    set(zoneline_pc system)
  endif()]])
install(DIRECTORY "${PROJECT_BINARY_DIR}/pc/\${zoneline_pc}/" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
