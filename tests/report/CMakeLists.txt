warpsim_unit_tests(warpsim::report)
warpsim_cuda_programs(streams.cu FLAGS -lineinfo)
warpsim_python_tests()
