#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jit/frame.hpp"

namespace warpsim::jit {

/// What a region is compiled for.
struct Guess {
  std::vector<Shape> shapes;       ///< Of its inputs.
  std::map<ir::Pc, ir::Pc> joins;  ///< Those of its `joins` at whose branch lanes go both ways.

  bool operator==(const Guess&) const = default;
};

/// The code that a group can reach from one pc with nothing but branches, up to a size that compiles quickly.
class Region {
 public:
  Region(const exec::Code& code, ir::Pc entry, bool whole_warp);

  /// In instructions. If there are none, the region is not worth entering.
  std::size_t size() const { return size_; }

  /// What it takes from the warp on entry.
  const std::vector<InputId>& inputs() const { return inputs_; }

  /// From each branch whose two ways soon meet again, with no loop or barrier between, to where they meet.
  std::map<ir::Pc, ir::Pc> joins() const;

  /// The body of an exec::Accelerator::Entry in LLVM's assembly language.
  std::string emit(const WarpLayout& layout, const Guess& guess) const;

 private:
  std::optional<ir::Pc> join_of(ir::Pc branch) const;

  const exec::Code& code_;
  ir::Pc entry_;
  bool is_whole_;
  std::map<ir::Pc, ir::Pc> stretches_;  ///< From the first pc of each straight stretch to its end.
  std::size_t size_ = 0;
  std::vector<InputId> inputs_;
};

}  // namespace warpsim::jit
