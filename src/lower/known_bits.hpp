#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "lower/code.hpp"

namespace warpsim::lower {

/// The least and the greatest that a word can be, read as a signed number.
struct Range {
  std::int64_t least = std::numeric_limits<std::int32_t>::min();
  std::int64_t most = std::numeric_limits<std::int32_t>::max();

  bool fits_unsigned(unsigned bits) const { return least >= 0 && most < std::int64_t{1} << bits; }
  bool fits_signed(unsigned bits) const {
    return least >= -(std::int64_t{1} << (bits - 1)) && most < std::int64_t{1} << (bits - 1);
  }
};

/// The range of each value that has one definition, from the card's limits on indices and the arithmetic on them.
class Ranges {
 public:
  Ranges(Code& code, const Uses& uses);
  Range of(const Source& source) const;

 private:
  Range of_result(const Code& code, const Node& node) const;

  std::vector<Range> ranges_;
};

/// A word is `remainder` more than a multiple of `modulus`, a power of two.
struct Congruence {
  std::uint32_t modulus = 1;
  std::uint32_t remainder = 0;

  bool operator==(const Congruence&) const = default;
};

/// What is known of each value's lowest four bits, through loops too.
class Alignments {
 public:
  explicit Alignments(Code& code);
  Congruence of(const Source& source) const;

 private:
  Congruence of_result(const Node& node) const;

  std::vector<std::optional<Congruence>> known_;  // nothing until a definition has been seen
};

}  // namespace warpsim::lower
