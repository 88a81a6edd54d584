warpsim_unit_tests(warpsim::exec)
