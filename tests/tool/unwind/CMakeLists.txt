# The unwinder on this process's own stacks, so that it also runs under an emulator.
joules_tests(unwind_tests LINKS joules_unwind)
target_sources(unwind_tests PRIVATE chains.cpp)
set(chain_options -O2 -g -fno-optimize-sibling-calls -fno-sanitize=all)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND chain_options -mbranch-protection=standard)
endif()
set_source_files_properties(chains.cpp PROPERTIES COMPILE_OPTIONS "${chain_options}")
