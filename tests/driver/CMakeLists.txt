# Each module calls the libraries through ctypes, so it runs under warpsim itself.
foreach(module driver_calls cublas_calls)
  warpsim_test(${module} ${WARPSIM} run ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${module}.py)
endforeach()
warpsim_test(error_codes sh ${PROJECT_SOURCE_DIR}/tests/support/expect-output ${CMAKE_CURRENT_SOURCE_DIR}/error_codes.out
             ${WARPSIM} run ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/error_codes.py)
warpsim_python_tests()
