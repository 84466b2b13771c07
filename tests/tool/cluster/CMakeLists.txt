# Jobs: planted ranks, launchers' environments, and real Open MPI on the loopback interface.
joules_tests(mpi_tests LINKS joules_workflow joules_inside)
target_sources(mpi_tests PRIVATE ../../sim/planted_job.cpp)

add_library(sim-host-name MODULE host_name.cpp)
set_target_properties(sim-host-name PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
joules_warnings(sim-host-name)
add_dependencies(mpi_tests joules_tool sim-host-name)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_executable(sim-mpi mpi_program.cpp)
  target_include_directories(sim-mpi PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(sim-mpi PRIVATE joules::joules MPI::MPI_CXX)
  target_compile_options(sim-mpi PRIVATE -O2 -g)
  joules_defaults(sim-mpi)
  add_dependencies(mpi_tests sim-mpi)
endif()
