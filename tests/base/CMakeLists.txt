warpsim_unit_tests(warpsim::base)
