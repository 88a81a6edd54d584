# One static library a folder of src/.

# warpsim_precompile(TARGET HEADER...): a target that holds nothing but a precompiled header, for others to reuse.
function(warpsim_precompile target)
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_precompile_headers(${target} PRIVATE ${ARGN})
endfunction()

set(WARPSIM_COMMON_HEADERS
    <algorithm> <array> <atomic> <bit> <bitset> <chrono> <cmath> <condition_variable> <cstring> <deque> <filesystem>
    <functional> <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span> <stdexcept> <string> <string_view>
    <thread> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)
warpsim_precompile(common_headers ${WARPSIM_COMMON_HEADERS})

# GCC 14 takes a precompiled header only at the level of optimisation that it was made with.
set(WARPSIM_COLD $<$<CONFIG:Release>:-O1>)
warpsim_precompile(cold_headers ${WARPSIM_COMMON_HEADERS})
target_compile_options(cold_headers PRIVATE ${WARPSIM_COLD})

# warpsim_library(NAME [COLD] [EXCEPT SUBFOLDER...] [USES TARGET...]): the target warpsim::NAME, from every .cpp file
# under the current folder. COLD is for code that no launch waits for: it trades speed for a shorter build.
function(warpsim_library name)
  cmake_parse_arguments(ARG "COLD" "" "EXCEPT;USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  foreach(subfolder ${ARG_EXCEPT})
    list(FILTER sources EXCLUDE REGEX "^${subfolder}/")
  endforeach()
  if(NOT sources) # a folder of headers alone
    set(sources ${PROJECT_BINARY_DIR}/common_headers.cpp)
  endif()
  add_library(warpsim_${name} STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(warpsim::${name} ALIAS warpsim_${name})
  target_include_directories(warpsim_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(warpsim_${name} PUBLIC fmt::fmt ${ARG_USES})
  if(ARG_COLD)
    target_compile_options(warpsim_${name} PRIVATE ${WARPSIM_COLD})
    target_precompile_headers(warpsim_${name} REUSE_FROM cold_headers)
  else()
    target_precompile_headers(warpsim_${name} REUSE_FROM common_headers)
  endif()
endfunction()

# warpsim_embed(NAME FUNCTION PATTERN): defines warpsim::NAME::FUNCTION(), declared in NAME/FUNCTION.hpp, which returns
# the text files that match the pattern.
function(warpsim_embed name function pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file ${files})
    cmake_path(GET file FILENAME file_name)
    file(READ ${file} text)
    string(APPEND entries "      {\"${file_name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${function}.cpp @ONLY CONTENT [[
#include "@name@/@function@.hpp"

std::span<const warpsim::EmbeddedFile> warpsim::@name@::@function@() {
  static constexpr EmbeddedFile kFiles[] = {
@entries@  };
  return kFiles;
}
]])
  target_sources(warpsim_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()
