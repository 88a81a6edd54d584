cmake_minimum_required(VERSION 3.22)
project(warpsim VERSION 0.1.0 DESCRIPTION "A CUDA GPU in software" LANGUAGES C CXX)

include(cmake/Compiler.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

add_subdirectory(src)
add_subdirectory(packaging)
add_subdirectory(bench)

enable_testing()
include(cmake/Testing.cmake)
add_subdirectory(tests)
