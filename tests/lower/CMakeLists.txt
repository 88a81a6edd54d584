warpsim_unit_tests(warpsim::lower)
