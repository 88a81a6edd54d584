warpsim_unit_tests(warpsim::gpu)
