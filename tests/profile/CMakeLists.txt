# joules profile and joules calibrate.
joules_tests(profile_tests LINKS sim_scenes joules_workflow)
