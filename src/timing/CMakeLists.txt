warpsim_library(timing USES warpsim::base warpsim::gpu warpsim::ir warpsim::lower warpsim::exec warpsim::results)
