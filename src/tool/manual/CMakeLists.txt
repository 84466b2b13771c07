# Runs at build time, and is not installed.
joules_glob(sources *.cpp)
add_executable(joules-manual ${sources})
joules_defaults(joules-manual)
target_link_libraries(joules-manual PRIVATE joules_cli)
target_compile_definitions(joules-manual PRIVATE JOULES_VERSION="${PROJECT_VERSION}")
set_target_properties(joules-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(pages joules.1 joules.bash _joules joules.fish)
add_custom_command(OUTPUT ${pages} COMMAND joules-manual DEPENDS joules-manual)
add_custom_target(joules_manual_pages ALL DEPENDS ${pages})

set(here ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${here}/joules.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/joules.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME joules)
install(FILES ${here}/joules.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh looks in site-functions only below /usr/local, and no other system's looks in vendor-completions.
install(FILES ${here}/_joules DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES ${here}/_joules DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
