#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jit/frame.hpp"

namespace warpsim::jit {

/// What a region is compiled for.
struct Guess {
  std::vector<Shape> shapes;     ///< Of its inputs.
  std::vector<ir::Pc> partings;  ///< Those of its `branches_that_join` at which lanes go both ways.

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

  /// The branches whose two ways soon meet again, with no loop or barrier between.
  std::vector<ir::Pc> branches_that_join() const;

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
