warpsim_library(memory USES warpsim::base)
