# The inside of the library.
joules_tests(unit_tests LINKS joules_api rapidcheck)
target_compile_definitions(unit_tests PRIVATE SIM_POWER_GADGET="$<TARGET_FILE:sim_power_gadget>")
