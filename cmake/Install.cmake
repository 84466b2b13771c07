include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/joules)
install(TARGETS joules CPP_Joules EXPORT joules-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(EXPORT joules-targets NAMESPACE joules:: DESTINATION ${config_dir})
write_basic_package_version_file(joules-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/joules-config.cmake ${PROJECT_BINARY_DIR}/joules-config-version.cmake
        DESTINATION ${config_dir})

# CPPJoules calls itself 0.0.1, which has to be accepted whatever Joules' major version is.
write_basic_package_version_file(cpp_joules-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/cpp_joules-config.cmake ${PROJECT_BINARY_DIR}/cpp_joules-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/CPP_Joules)

# Paths relative to the .pc file keep the installed tree relocatable.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_private_linux "-lstdc++ -lm -ldl -pthread")
set(pc_private_macos "-lc++")
set(pc_private_windows "-lstdc++ -lcfgmgr32 -pthread")
set(pc_private_libraries ${pc_private_${JOULES_SYSTEM}})
configure_file(${PROJECT_SOURCE_DIR}/cmake/joules.pc.in joules.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/joules.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(JOULES_BUILD_TOOL)
  install(TARGETS joules_tool)
endif()
if(TARGET joules_preload)
  install(TARGETS joules_preload joules_cuda_tracer joules-kernels DESTINATION ${CMAKE_INSTALL_LIBDIR}/joules)
endif()
if(JOULES_BUILD_TOOL AND UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(src/tool/manual)
endif()

if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md LICENSE TYPE DOC)
  install(DIRECTORY docs TYPE DOC)
  include(cmake/Package.cmake)
endif()
