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

foreach(version 12 13)
  warpsim_loader_library(libcudart${version} cudart.cpp)
  set_target_properties(libcudart${version} PROPERTIES PREFIX "" OUTPUT_NAME libcudart SUFFIX .so.${version})
  target_compile_definitions(libcudart${version} PRIVATE WARPSIM_ROUTES="runtime_${version}.inc")
  file(CONFIGURE OUTPUT libcudart${version}.map CONTENT "libcudart.so.${version} { global: cuda*; __cuda*; local: *; };\n")
  target_link_options(libcudart${version} PRIVATE
                      LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/libcudart${version}.map)
endforeach()
