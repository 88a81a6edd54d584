# Each module calls the libraries through ctypes, so it runs under warpsim itself.
foreach(module driver_calls cublas_calls)
  warpsim_test(${module} ${WARPSIM} run ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${module}.py)
endforeach()
warpsim_python_tests()
