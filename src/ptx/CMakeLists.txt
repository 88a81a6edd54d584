warpsim_library(ptx USES warpsim::base PkgConfig::zstd PkgConfig::lz4)
