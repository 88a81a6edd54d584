warpsim_python_tests()
