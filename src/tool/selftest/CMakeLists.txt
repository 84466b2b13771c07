# Its symbols are exported, so that a stripped package keeps the kernels' names. It is optimised in every build.
function(joules_kernels_program name kernels_source)
  add_executable(${name} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels_main.cpp ${kernels_source})
  joules_warnings(${name})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_compile_options(${name} PRIVATE -O2 -ffp-contract=fast -fno-math-errno)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src/tool ${PROJECT_SOURCE_DIR}/src/library)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON UNITY_BUILD OFF)
endfunction()

joules_kernels_program(joules-kernels kernels.cpp)
set_target_properties(joules-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/joules)
