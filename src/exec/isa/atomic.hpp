#pragma once

#include <cstddef>

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {

/// What an atomic instruction does to one element.
struct AtomicUpdate {
  ir::Operation operation;
  Type type;

  /// Combines `bytes` bytes of operands with those at `target`, an element at a time. Global memory is shared with
  /// other host threads, and has arithmetic of its own.
  void apply(std::byte* target, const std::byte* operands, std::size_t bytes, bool global) const;
};

}  // namespace warpsim::exec::isa
