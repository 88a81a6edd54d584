warpsim_unit_tests(warpsim::memory)
