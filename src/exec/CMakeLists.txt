warpsim_library(exec USES warpsim::events warpsim::memory)

# The loops over lanes are written to be vectorised, which -O2 alone does only where it is free. GCC gives a function
# with a `target` attribute the options of the precompiled header, so the engine needs a header of its own.
warpsim_precompile(exec_headers ${WARPSIM_COMMON_HEADERS} <immintrin.h>)
set_target_properties(warpsim_exec PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM exec_headers)
add_dependencies(warpsim_exec exec_headers)
foreach(target warpsim_exec exec_headers)
  target_compile_options(${target} PRIVATE -ftree-vectorize -fno-trapping-math -Wno-psabi
                         $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
endforeach()
set_source_files_properties(simt/warp.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize SKIP_PRECOMPILE_HEADERS ON) # see Warp::split

# Kernels poll, and race, as they please: their loads and stores are no business of ThreadSanitizer's.
if(WARPSIM_SANITIZER STREQUAL "thread")
  set_source_files_properties(spaces/load_store.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                                                               SKIP_PRECOMPILE_HEADERS ON)
endif()
