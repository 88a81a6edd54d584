warpsim_library(base COLD)
