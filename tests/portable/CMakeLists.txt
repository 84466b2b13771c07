# What must hold on Linux, Windows and macOS alike. The public interface comes from the shared libraries.
joules_tests(portable_tests LINKS joules::joules joules::CPP_Joules joules_os)
# Linking all of `source` would define the public classes a second time.
set(source_folder ${PROJECT_SOURCE_DIR}/src/library/source)
target_sources(portable_tests PRIVATE ${source_folder}/cpu/cpu_time.cpp ${source_folder}/settings.cpp)

joules_glob(actor_sources actor*.cpp)
add_executable(sim-actor ${actor_sources})
joules_unoptimised(sim-actor)
target_link_libraries(sim-actor PRIVATE joules::joules joules_os sim_support)
add_dependencies(portable_tests sim-actor)

if(JOULES_BUILD_TOOL)
  add_dependencies(portable_tests joules_tool)
else()
  joules_glob(tool_tests tool*_test.cpp)
  set_source_files_properties(${tool_tests} PROPERTIES HEADER_FILE_ONLY ON)
endif()
