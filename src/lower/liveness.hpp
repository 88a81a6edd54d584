#pragma once

#include <cstdint>
#include <vector>

#include "lower/code.hpp"

namespace warpsim::lower {

/// The positions [begin, end) at which a value holds its register. Nodes are numbered through the kernel: node n reads
/// at position 2n and writes at 2n + 1.
struct Interval {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// Where each value is live, and so how many general registers each point needs. Functions are taken one by one.
class Liveness {
 public:
  explicit Liveness(const Code& code);

  const std::vector<Interval>& intervals(ValueId value) const { return intervals_[value]; }
  bool is_live_at(ValueId value, std::uint32_t position) const;

  /// The position at which the block's first node reads. One past the last block is allowed.
  std::uint32_t start_of(ir::BlockId block) const { return starts_[block]; }

  const std::vector<std::uint32_t>& pressure() const { return pressure_; }
  std::uint32_t peak(ir::BlockId first, ir::BlockId end) const;

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::vector<Interval>> intervals_;  // in ascending order
  std::vector<std::uint32_t> pressure_;           // at each position
};

}  // namespace warpsim::lower
