add_library(warpsim_results INTERFACE)
add_library(warpsim::results ALIAS warpsim_results)
target_link_libraries(warpsim_results INTERFACE warpsim::base)
