warpsim_library(lower COLD USES warpsim::base warpsim::gpu warpsim::ir)
