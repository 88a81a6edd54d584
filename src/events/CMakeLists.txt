# Headers alone.
add_library(warpsim_events INTERFACE)
add_library(warpsim::events ALIAS warpsim_events)
target_link_libraries(warpsim_events INTERFACE warpsim::base warpsim::ir)
