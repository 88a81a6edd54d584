warpsim_library(check USES warpsim::base warpsim::ir warpsim::results)
