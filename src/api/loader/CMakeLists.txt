# These libraries enter processes that may never use CUDA, so they need libc and nothing else, not even a sanitizer.

function(warpsim_loader_library target)
  add_library(${target} SHARED route.cpp ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${WARPSIM_ENTRY_POINTS})
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:--as-needed LINKER:-z,defs LINKER:-z,nodelete)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endfunction()

warpsim_loader_library(loader audit.cpp compilers.cpp elf_file.cpp static_runtime.cpp)
set_target_properties(loader PROPERTIES OUTPUT_NAME warpsim-loader)

# warpsim_route_library(NAME VERSION ROUTES): libNAME.so.VERSION, whose calls all lead into libcuda.so.1.
function(warpsim_route_library name version routes)
  set(target lib${name}${version})
  warpsim_loader_library(${target} cudart.cpp)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME lib${name} SUFFIX .so.${version})
  target_compile_definitions(${target} PRIVATE WARPSIM_ROUTES="${routes}")
  file(CONFIGURE OUTPUT ${target}.map CONTENT "lib${name}.so.${version} { global: cu*; __cuda*; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
endfunction()

foreach(version 12 13)
  warpsim_route_library(cudart ${version} runtime_${version}.inc)
  warpsim_route_library(cublas ${version} cublas_routes.inc)
endforeach()
