warpsim_unit_tests(warpsim::device)
