pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
warpsim_library(findings COLD USES warpsim::base warpsim::results nlohmann_json::nlohmann_json PkgConfig::libdw)
