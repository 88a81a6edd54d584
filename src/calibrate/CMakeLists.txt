warpsim_library(calibrate COLD USES warpsim::base warpsim::gpu)

# The microbenchmarks travel as source, and are built for whichever card they find.
file(GLOB files CONFIGURE_DEPENDS microbenchmarks/*)
add_custom_command(OUTPUT microbenchmarks.cpp DEPENDS ${files} embed.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
                   COMMENT "Embedding the microbenchmarks")
target_sources(warpsim_calibrate PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/microbenchmarks.cpp)
