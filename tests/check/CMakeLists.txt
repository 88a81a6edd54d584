warpsim_unit_tests(warpsim::check warpsim::findings)
