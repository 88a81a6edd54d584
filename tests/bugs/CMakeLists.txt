file(GLOB cases CONFIGURE_DEPENDS cases/*.cu)
file(GLOB planted CONFIGURE_DEPENDS planted/*.cu)
warpsim_cuda_programs(${cases} ${planted} unlined.cu)
warpsim_python_tests()
