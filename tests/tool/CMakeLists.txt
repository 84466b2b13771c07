# The joules command as a user runs it, and the folders that only it uses.
joules_tests(tool_tests FOLDERS compare store import workflow LINKS joules_workflow joules_inside)
target_sources(tool_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/library/api/energy_tracker.cpp)
add_dependencies(tool_tests joules_tool)
target_compile_definitions(tool_tests PRIVATE TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")

foreach(folder record cluster languages report unwind)
  add_subdirectory(${folder})
endforeach()

add_executable(sim-snippet ../sim/snippet.cpp)
target_include_directories(sim-snippet PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sim-snippet PRIVATE joules::joules joules::CPP_Joules)
joules_defaults(sim-snippet)
add_dependencies(tool_tests sim-snippet)

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME Layers.AWrongArrowIsRefused COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/layers_test.py)
endif()
if(Python3_FOUND AND JOULES_BUILD_EXAMPLES AND BUILD_SHARED_LIBS AND NOT JOULES_SANITIZE)
  add_test(NAME Paper.TheExperimentEndsInATableAndAChart
           COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/examples/paper/experiment_test.py ${PROJECT_BINARY_DIR})
endif()
