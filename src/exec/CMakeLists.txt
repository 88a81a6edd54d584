warpsim_library(exec USES warpsim::base warpsim::ir warpsim::memory Threads::Threads)
# The loops over lanes are written to be vectorised, which -O2 alone does only where it is free.
target_compile_options(warpsim_exec PRIVATE -ftree-vectorize -fno-trapping-math -Wno-psabi
                       $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
