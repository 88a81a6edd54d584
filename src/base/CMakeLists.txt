warpsim_library(base COLD USES Threads::Threads PkgConfig::xxhash)
