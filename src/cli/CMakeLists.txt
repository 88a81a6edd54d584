warpsim_library(cli COLD USES warpsim::gpu warpsim::calibrate warpsim::settings warpsim::report warpsim::findings
                nlohmann_json::nlohmann_json CLI11::CLI11 ${CMAKE_DL_LIBS})
target_compile_definitions(warpsim_cli PRIVATE WARPSIM_VERSION="${PROJECT_VERSION}")
set_source_files_properties(simulation.cpp PROPERTIES
                            COMPILE_DEFINITIONS WARPSIM_SANITIZER_RUNTIME="${WARPSIM_SANITIZER_RUNTIME}")

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(warpsim ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(warpsim PRIVATE warpsim::cli)
