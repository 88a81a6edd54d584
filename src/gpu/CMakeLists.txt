warpsim_library(gpu COLD USES warpsim::base)
target_link_libraries(warpsim_gpu PRIVATE tomlplusplus::tomlplusplus)
warpsim_embed(gpu built_in_cards ${PROJECT_SOURCE_DIR}/gpus/*.toml)
