# Every form at the host's best CPU level. tests/isa compares the other levels with it.
foreach(engine interpreter jit)
  warpsim_test(${engine} ${WARPSIM} run --engine ${engine} ${Python3_EXECUTABLE}
               ${CMAKE_CURRENT_SOURCE_DIR}/conformance.py check ${CMAKE_CURRENT_SOURCE_DIR}/h100.answers --timeout 120)
endforeach()
