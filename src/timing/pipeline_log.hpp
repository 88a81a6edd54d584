#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gpu/card.hpp"
#include "gpu/timing.hpp"
#include "results/profile.hpp"
#include "timing/simulate.hpp"
#include "timing/wait.hpp"

namespace warpsim::timing {

struct Warp;

/// Listens to one SM, and keeps what it issued over a window of cycles and why its other warps waited.
class PipelineLog {
 public:
  struct Issue {
    Cycles cycle;
    OperationId operation = 0;
    LaneMask lanes = 0;
    gpu::Pipe pipe = gpu::Pipe::None;
    Cycles hold;
  };

  PipelineLog(const Window& window, const gpu::Card& card, Dim3 grid, Dim3 cluster, std::uint32_t warps_per_block);

  std::uint32_t sm() const { return window_.sm; }

  void start_warp(const Warp& warp);
  /// `route_busy` is what the warp waited for in any cycle in which it was ready and its pipe free, yet nothing issued.
  void add(const Warp& warp, const Issue& issue, Stall route_busy);

  results::PipelineWindow finish(Cycles launch_end);

 private:
  struct Seat {
    results::PipelineWindow::Warp identity;
    std::optional<std::uint32_t> listed;  ///< Its place in the window's `warps`, once it has one.
    Cycles free_from;                     ///< The cycle after its last issue.
  };

  /// What one front end did in one of its cycles.
  struct Slot {
    bool issued = false;
    std::uint8_t held_pipes = 0;
  };

  void add_wait(std::uint32_t warp, OperationId operation, Cycles begin, Cycles end, Stall why);
  Slot& slot_at(std::uint32_t front_end, Cycles cycle);

  Window window_;
  Cycles period_;
  std::uint32_t front_ends_;
  Dim3 grid_;
  Dim3 cluster_;
  std::uint32_t warps_per_block_;
  std::optional<Cycles> begin_;
  Cycles end_;
  std::vector<Seat> seats_;
  std::vector<Slot> slots_;
  results::PipelineWindow result_;
};

}  // namespace warpsim::timing
