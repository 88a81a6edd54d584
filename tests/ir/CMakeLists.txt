warpsim_unit_tests(warpsim::ir)
