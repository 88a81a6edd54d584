warpsim_unit_tests(warpsim::jit)
set_target_properties(jit_test PROPERTIES BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
# An RPATH, not a RUNPATH, which would not apply when a sanitizer calls dlopen for us.
target_link_options(jit_test PRIVATE LINKER:--disable-new-dtags)
add_dependencies(jit_test warpsim_llvm)
