#pragma once

#include <string>
#include <vector>

namespace warpsim::ptx {

/// What NVIDIA's assembler gave a kernel, read from the metadata of a cubin.
struct RegisterCount {
  std::string kernel;
  unsigned architecture = 0;  // 90 for sm_90
  unsigned registers = 0;
};

/// The PTX of one translation unit.
struct Unit {
  std::string text;
  std::string name;  // for messages; may be empty
  std::vector<RegisterCount> register_counts;
};

}  // namespace warpsim::ptx
