# The journal and the findings are libraries of their own, since they go into the user's processes.
add_subdirectory(journal)
add_subdirectory(findings)
warpsim_library(report COLD EXCEPT findings journal
                USES warpsim::advice warpsim::journal nlohmann_json::nlohmann_json)

# The page's packages are installed in the build folder, and only those that the bundle needs.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)
set(page_source ${PROJECT_SOURCE_DIR}/page)
set(page_build ${PROJECT_BINARY_DIR}/page)
set(page_manifests ${page_source}/package.json ${page_source}/package-lock.json ${page_source}/.npmrc)
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS ${page_source}/src/*)
file(MAKE_DIRECTORY ${page_build})

add_custom_command(OUTPUT ${page_build}/installed DEPENDS ${page_manifests} WORKING_DIRECTORY ${page_build} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E copy ${page_manifests} .
                   COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --loglevel=error
                   COMMAND ${CMAKE_COMMAND} -E touch installed
                   COMMENT "Installing the page's packages")
add_custom_command(OUTPUT ${page_build}/page.html WORKING_DIRECTORY ${page_build} VERBATIM
                   DEPENDS ${page_build}/installed ${page_source}/bundle.mjs ${page_files}
                   COMMAND ${NODE} ${page_source}/bundle.mjs page.html
                   COMMENT "Bundling the page")
target_sources(warpsim_report PRIVATE ${page_build}/page.html)
set_source_files_properties(page_template.cpp PROPERTIES OBJECT_DEPENDS ${page_build}/page.html
                            COMPILE_DEFINITIONS WARPSIM_PAGE="${page_build}/page.html" SKIP_PRECOMPILE_HEADERS ON)
