# Through the public headers and the shared libraries only.
joules_tests(library_tests LINKS joules::joules joules::CPP_Joules)

find_package(benchmark CONFIG REQUIRED)
add_executable(sim-gbench gbench_program.cpp)
joules_defaults(sim-gbench)
target_link_libraries(sim-gbench PRIVATE joules::joules sim benchmark::benchmark)
add_dependencies(library_tests sim-gbench)
