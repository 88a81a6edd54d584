#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

namespace warpsim::device {

/// The value that steers a conditional node. Its address is the handle that kernels are given.
struct Condition {
  std::optional<unsigned> initial;  ///< What each launch starts it at.
  std::atomic<unsigned> value = 0;
  bool has_node = false;
};

/// cudaGraphSetConditional, from a kernel. Throws a Failure for a handle that is none.
void set_graph_condition(std::uint64_t handle, unsigned value);

}  // namespace warpsim::device
