warpsim_cuda_programs(cases.cu plugin.cu machine_code_only.cu)
warpsim_python_tests()

add_custom_target(slurm_test USES_TERMINAL VERBATIM
                  COMMAND ${CMAKE_COMMAND} -E env ${WARPSIM_TEST_ENVIRONMENT} ${CMAKE_CURRENT_SOURCE_DIR}/with-slurm
                          ${Python3_EXECUTABLE} -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR} -p slurm_sweep.py)
add_dependencies(slurm_test cli.cases)
