file(GLOB programs CONFIGURE_DEPENDS *.cu)
file(GLOB basic_programs CONFIGURE_DEPENDS basic_*.cu)

warpsim_cuda_programs(${programs})
warpsim_output_tests(run ${programs} UNDER run)
warpsim_output_tests(check ${programs} UNDER check)
warpsim_output_tests(profile ${basic_programs} UNDER profile)

list(FILTER programs EXCLUDE REGEX "thrust|cub") # compiling all of their kernels takes half a minute each
warpsim_output_tests(jit ${programs} UNDER run --engine jit)
