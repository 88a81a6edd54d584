warpsim_library(gpu COLD USES warpsim::base)
target_link_libraries(warpsim_gpu PRIVATE tomlplusplus::tomlplusplus)

file(GLOB cards CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/gpus/*.toml)
add_custom_command(OUTPUT built_in_cards.cpp DEPENDS ${cards} embed_cards.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DCARDS=${cards}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_cards.cmake
                   COMMENT "Embedding the built-in cards")
target_sources(warpsim_gpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in_cards.cpp)
