warpsim_unit_tests(warpsim::timing)
set(measured ${PROJECT_SOURCE_DIR}/validation/h100)
warpsim_cuda_programs(${measured}/fitting/start.cu ${measured}/reference/chase.cu ${measured}/development/arithmetic.cu
                      FLAGS -O3 -arch=sm_90)
warpsim_python_tests()
