#pragma once

// Which bits of an instruction's result are undefined, given those of its sources. The rules for moves and for bit
// operations are exact, so that padding which travels in a register with good data spoils none of it.

#include <cstdint>
#include <optional>
#include <span>

#include "ir/instruction.hpp"

namespace warpsim::check {

/// One source operand in one lane.
struct Bits {
  std::uint64_t value = 0;
  std::uint64_t undefined = 0;
};

struct Outcome {
  std::uint64_t undefined = 0;
  bool is_computed = false;      ///< They come of a use of undefined bits, and are not just those bits moved.
  std::optional<unsigned> from;  ///< The one source that they come from, where a choice was made.
};

constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// For an instruction that works within a lane, and does not touch memory.
Outcome outcome_of(const ir::Instruction& instruction, unsigned destination, std::span<const Bits> sources);

}  // namespace warpsim::check
