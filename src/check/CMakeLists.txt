warpsim_library(check USES warpsim::events warpsim::results)
