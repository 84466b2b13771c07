# The report's pages in a browser, and its exports in the programs that they are for.
add_executable(planted-profile planted_profile.cpp ../../sim/planted_job.cpp)
target_include_directories(planted-profile PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(planted-profile PRIVATE joules_workflow)
joules_defaults(planted-profile)
add_dependencies(tool_tests planted-profile)

function(joules_viewer_test name)
  add_test(NAME Viewers.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(Viewers.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

joules_viewer_test(ThePagesWorkInChromium pages chromium)
joules_viewer_test(ThePagesWorkInFirefox pages firefox-esr)
joules_viewer_test(AReaderFindsWhatToFixInChromium reading chromium)
joules_viewer_test(AReaderFindsWhatToFixInFirefox reading firefox-esr)
joules_viewer_test(SpeedscopeReadsTheExports speedscope chromium)
joules_viewer_test(PprofReadsItsExport pprof go)
joules_viewer_test(CallgrindAnnotateReadsItsExport callgrind callgrind_annotate)
