warpsim_python_tests()
add_dependencies(install_tests cli.cases)
