#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::ptx {

/// One DWARF line program, as NVIDIA's assembler writes it: version 2, with an opcode of its own for inlining.
struct LineTable {
  struct Row {
    std::uint64_t address = 0;
    std::uint32_t file = 1;  // counts from 1
    std::uint32_t line = 1;
    std::uint32_t caller = 0;  // the row, counting from 1, into which this one was inlined; 0 for none
  };

  /// The rows of one function, by address.
  using Sequence = std::vector<Row>;

  /// Reads the section's first program. Throws an Error if it is malformed.
  explicit LineTable(std::string_view section);

  std::vector<std::string> files;
  std::vector<Sequence> sequences;
};

}  // namespace warpsim::ptx
