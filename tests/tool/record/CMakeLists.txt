# joules profile and joules calibrate.
joules_tests(profile_tests LINKS sim_scenes joules_workflow)

file(GLOB namesakes ../../sim/namesakes/*)
foreach(name sim-namesakes sim-namesakes-without-dwarf)
  add_executable(${name} ${namesakes})
  joules_warnings(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_compile_options(${name} PRIVATE -O2 $<IF:$<STREQUAL:${name},sim-namesakes>,-g,-g0>)
  add_dependencies(profile_tests ${name})
endforeach()

add_executable(sim-twins ../../sim/twins.cpp)
joules_warnings(sim-twins)
target_compile_options(sim-twins PRIVATE -O2 -g)
target_link_options(sim-twins PRIVATE -Wl,--build-id)
add_dependencies(profile_tests sim-kernels sim-twins)
target_compile_definitions(profile_tests PRIVATE TWINS_SOURCE="${PROJECT_SOURCE_DIR}/tests/sim/twins.cpp"
                                                 COMPILER="${CMAKE_CXX_COMPILER}")
target_compile_definitions(profile_tests PRIVATE OWN_FILES="${CMAKE_INSTALL_LIBDIR}/joules")
