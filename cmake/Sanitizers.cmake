# The presets asan, ubsan and tsan.

set(WARPSIM_SANITIZER "" CACHE STRING "address, undefined or thread")
if(NOT WARPSIM_SANITIZER)
  return()
endif()

add_compile_options(-fsanitize=${WARPSIM_SANITIZER} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
add_link_options(-fsanitize=${WARPSIM_SANITIZER})

# The programs under test are not instrumented, and these two runtimes must be in a process from its start:
# the command preloads them.
set(runtime_of_address libasan.so)
set(runtime_of_thread libtsan.so)
if(runtime_of_${WARPSIM_SANITIZER})
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime_of_${WARPSIM_SANITIZER}}
                  OUTPUT_VARIABLE WARPSIM_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
