# The routines live in libcuda.so.1, beside the streams that they run on; libcublas.so only leads there.
find_package(Eigen3 REQUIRED NO_MODULE)
warpsim_library(cublas COLD USES warpsim::device cuda::headers Eigen3::Eigen)
target_compile_definitions(warpsim_cublas PRIVATE EIGEN_NO_DEBUG)
# Only the arithmetic is hot.
set_source_files_properties(matrix.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_PRECOMPILE_HEADERS ON)
