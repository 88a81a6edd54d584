# libcuda.so.1 holds the device and both APIs. Everything else here only leads a program to it.
include(entry_points/Generate.cmake)

warpsim_library(api COLD EXCEPT loader cublas USES warpsim::device cuda::headers ${CMAKE_DL_LIBS})
target_include_directories(warpsim_api PRIVATE ${WARPSIM_ENTRY_POINTS})
if(WARPSIM_SANITIZER STREQUAL "undefined") # a caller in C may give an enumeration any value, and gets an error for it
  target_compile_options(warpsim_api PRIVATE -fno-sanitize=enum)
endif()

file(CONFIGURE OUTPUT libcuda.cpp CONTENT "")
add_library(libcuda SHARED ${CMAKE_CURRENT_BINARY_DIR}/libcuda.cpp)
set_target_properties(libcuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                         LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libcuda.map)
target_link_libraries(libcuda PRIVATE -Wl,--whole-archive warpsim::api warpsim::cublas -Wl,--no-whole-archive)
target_link_options(libcuda PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libcuda.map
                                    LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs)

add_subdirectory(cublas)
add_subdirectory(loader)
