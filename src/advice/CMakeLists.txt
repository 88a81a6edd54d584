warpsim_library(advice COLD USES warpsim::gpu warpsim::results)
