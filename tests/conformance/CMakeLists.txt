# Every form at the host's best CPU level. tests/isa compares the other levels with it.
warpsim_test(h100 ${WARPSIM} run ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/conformance.py check
             ${CMAKE_CURRENT_SOURCE_DIR}/h100.answers --timeout 120)

# Compiling every form takes minutes, so these are the ones that the JIT writes inline.
warpsim_test(jit ${WARPSIM} run --engine jit ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/conformance.py check
             ${CMAKE_CURRENT_SOURCE_DIR}/h100.answers --timeout 120
             --only "^(add|sub|mul|mad|fma|div|sqrt|rcp|neg|abs|min|max|shl|shr|selp)(\\.(rn|lo|hi|wide))?\\.[bsuf][0-9]+$")
