warpsim_library(settings COLD USES warpsim::base)
