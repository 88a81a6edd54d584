warpsim_unit_tests(warpsim::advice)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cu)
warpsim_cuda_programs(${examples} ${PROJECT_SOURCE_DIR}/examples/tutorial/transpose.cu causes.cu h100_pairs.cu
                      FLAGS -lineinfo)
warpsim_python_tests()
