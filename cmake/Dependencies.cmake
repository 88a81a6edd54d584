# Libraries and tools from outside the project. scripts/setup installs them.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# `nvcc` may be a link or a wrapper script, so its own path says nothing of where the headers are: ask it.
find_program(NVCC nvcc REQUIRED)
execute_process(COMMAND ${NVCC} --dryrun -E -x cu /dev/null ERROR_VARIABLE nvcc_plan OUTPUT_QUIET)
if(NOT nvcc_plan MATCHES "INCLUDES=\"-I([^\"]+)\"")
  message(FATAL_ERROR "${NVCC} does not say where its headers are:\n${nvcc_plan}")
endif()
file(REAL_PATH "${CMAKE_MATCH_1}" CUDA_INCLUDE_DIR)
add_library(cuda::headers INTERFACE IMPORTED)
target_include_directories(cuda::headers INTERFACE ${CUDA_INCLUDE_DIR})
