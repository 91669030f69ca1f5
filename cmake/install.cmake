# A relocatable tree: every path in the package files is relative to the file that holds it.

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

file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(zoneline_install_pc name cflags libs private_libs)
  if(NOT ZONELINE_RECORDS)
    set(cflags "")
    set(libs "")
    set(private_libs "")
  endif()
  configure_file(cmake/zoneline.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# The run path lets a program start from a private prefix without LD_LIBRARY_PATH.
zoneline_install_pc(zoneline -DZONELINE_ENABLE [[-L${libdir} -Wl,-rpath,${libdir} -lzoneline]] "-pthread -ldl")
zoneline_install_pc(zoneline-static -DZONELINE_ENABLE [[-L${libdir} -l:libzoneline.a -pthread -ldl]] "")
zoneline_install_pc(zoneline-off "" "" "")
