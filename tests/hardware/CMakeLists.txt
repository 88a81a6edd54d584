# Each .out file is what its program printed on an H200, which has the chip of the H100.
file(GLOB programs CONFIGURE_DEPENDS *.cu)
warpsim_cuda_programs(${programs})
warpsim_output_tests(run ${programs} UNDER run)
warpsim_output_tests(profile ${programs} UNDER profile --gpu h100)
