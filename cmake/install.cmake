include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/vicinal)
install(TARGETS vicinal EXPORT vicinal-targets FILE_SET HEADERS)
install(EXPORT vicinal-targets NAMESPACE vicinal:: DESTINATION ${package_dir})
if(TARGET vicinal_graph)
  install(TARGETS vicinal_graph EXPORT vicinal-graph-targets FILE_SET HEADERS)
  install(EXPORT vicinal-graph-targets NAMESPACE vicinal:: DESTINATION ${package_dir})
endif()
if(VICINAL_BUILD_CLI)
  install(TARGETS vicinal_cli)
endif()

configure_package_config_file(cmake/vicinal-config.cmake.in vicinal-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(vicinal-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/vicinal-config.cmake ${PROJECT_BINARY_DIR}/vicinal-config-version.cmake
        DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
