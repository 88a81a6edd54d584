set(recorded launches.cu memory.cu processes.cu streams.cu)

warpsim_cuda_programs(${recorded})
warpsim_cuda_programs(simulated.cu)
warpsim_output_tests(run ${recorded} UNDER run)
warpsim_python_tests()
