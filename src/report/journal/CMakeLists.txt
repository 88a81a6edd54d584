warpsim_library(journal USES warpsim::results)
