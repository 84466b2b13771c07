find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

joules_glob(support_sources support/support*.cpp support/sandbox*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC sim_support GTest::gmock)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR}/src/library)
joules_unoptimised(test_support)

set(test_main GTest::gmock_main)
if(JOULES_SYSTEM STREQUAL linux)
  set(test_main test_main)
  add_library(test_main STATIC support/main_linux.cpp)
  target_link_libraries(test_main PRIVATE sim GTest::gmock)
  joules_unoptimised(test_main)
endif()

# All of the library, with its inside in reach.
add_library(joules_inside INTERFACE)
target_link_libraries(joules_inside INTERFACE joules_api joules_region joules_microbench)

# The GoogleTest cases of this folder, and of those after FOLDERS, as one program.
# The stand-in NVML is linked in, so that no test reaches a real GPU.
function(joules_tests name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;LINKS" ${ARGN})
  list(TRANSFORM ARG_FOLDERS APPEND /*_test.cpp)
  joules_glob(sources *_test.cpp *_test.c ${ARG_FOLDERS})
  add_executable(${name} ${sources})
  joules_unoptimised(${name})
  target_link_libraries(${name} PRIVATE test_support ${ARG_LINKS} ${test_main})
  if(JOULES_SYSTEM STREQUAL linux)
    target_link_libraries(${name} PRIVATE -Wl,--push-state,--no-as-needed sim_nvml -Wl,--pop-state)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${name} ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_subdirectory(portable)
if(NOT JOULES_SYSTEM STREQUAL linux)
  return()
endif()

find_package(rapidcheck CONFIG REQUIRED)
add_subdirectory(library)
if(JOULES_BUILD_TOOL AND JOULES_HAS_PROFILER)
  add_subdirectory(tool)
endif()
if(JOULES_INSTALL AND BUILD_SHARED_LIBS AND NOT JOULES_SANITIZE)
  add_test(NAME Install.ProgramsBuildAgainstAMovedInstallation
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check ${PROJECT_BINARY_DIR})
endif()
