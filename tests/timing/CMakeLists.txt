warpsim_unit_tests(warpsim::timing)
