# `make bench`. Nothing here is part of the product's build.

add_custom_command(OUTPUT cuda DEPENDS cuda.cu kernels.inc workloads.hpp VERBATIM
                   COMMAND ${NVCC} -O2 -lineinfo ${CMAKE_CURRENT_SOURCE_DIR}/cuda.cu -o cuda)

add_executable(bench_opencl EXCLUDE_FROM_ALL opencl.cpp)
set_target_properties(bench_opencl PROPERTIES OUTPUT_NAME opencl RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bench_opencl PRIVATE OpenCL)

add_custom_target(bench_programs DEPENDS cuda bench_opencl)
