warpsim_library(ir USES warpsim::base warpsim::ptx)
