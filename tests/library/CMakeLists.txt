add_subdirectory(api)

# The library's objects are linked in, which lets a test see its inside and drive its clock.
joules_tests(unit_tests FOLDERS text stats domain source attribute meter region microbench LINKS joules_inside rapidcheck)
target_sources(unit_tests PRIVATE ../support/driven_time.cpp)
target_compile_definitions(unit_tests PRIVATE SIM_POWER_GADGET="$<TARGET_FILE:sim_power_gadget>")
