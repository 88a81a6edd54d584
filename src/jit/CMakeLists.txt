warpsim_library(jit COLD EXCEPT llvm USES warpsim::exec ${CMAKE_DL_LIBS})
target_link_options(warpsim_jit INTERFACE "LINKER:-rpath,$ORIGIN")

# LLVM is in a library of its own, loaded when the first kernel has run long enough. It is linked statically, which
# loads several times faster and cannot meet another LLVM in the same program.
find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${LLVM_CONFIG} --link-static --libfiles orcjit passes irreader x86codegen x86asmparser
                OUTPUT_VARIABLE llvm_libraries OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_libraries)
find_package(ZLIB REQUIRED)

add_library(warpsim_llvm MODULE llvm/plugin.cpp)
target_include_directories(warpsim_llvm PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(warpsim_llvm SYSTEM PRIVATE ${llvm_headers} ${llvm_headers}/../../../include/llvm-c-19)
target_link_libraries(warpsim_llvm PRIVATE ${llvm_libraries} ZLIB::ZLIB PkgConfig::zstd)
target_link_options(warpsim_llvm PRIVATE -s LINKER:--exclude-libs,ALL,--gc-sections,--wrap=__cxa_atexit,-z,defs)

# Part of each key of the disk cache.
execute_process(COMMAND ${LLVM_CONFIG} --version OUTPUT_VARIABLE llvm_version OUTPUT_STRIP_TRAILING_WHITESPACE)
set_source_files_properties(compiler.cpp PROPERTIES COMPILE_DEFINITIONS
                            WARPSIM_COMPILER_VERSION="${PROJECT_VERSION}-${llvm_version}")
