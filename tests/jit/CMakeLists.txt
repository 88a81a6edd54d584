warpsim_unit_tests(warpsim::jit)
set_target_properties(jit_test PROPERTIES BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(jit_test warpsim_llvm)
