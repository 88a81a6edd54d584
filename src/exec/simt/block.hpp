#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "base/dim3.hpp"
#include "exec/launch.hpp"
#include "exec/simt/warp.hpp"
#include "exec/spaces/windows.hpp"
#include "memory/range.hpp"

namespace warpsim::exec {

class Cluster;

/// One bit for each warp of a block.
using WarpMask = std::uint32_t;

/// The warps of one resident block, with their memories and barriers. It is started again for each block that it runs.
class Block : public events::Block {
 public:
  static constexpr unsigned kBarriers = 16;

  Block(Cluster& owner, const Launch& launch, events::Observer* observer);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void start(Dim3 block_position, std::uint32_t on_sm);

  /// The warp's current lanes arrive at the barrier that the step names, and wait there if it says so.
  void arrive(Warp& warp, const Step& step);

  /// The same for `__syncthreads()` in a warp that is all together, with no observer.
  void arrive_together(Warp& warp) {
    Barrier& barrier = barriers_[0];
    warp.current.wait = Wait::Barrier;
    warp.current.awaited = 0;
    ++warp.current.pc;
    barrier.warps |= lane_bit(warp.index);
    if ((living_warps & ~barrier.warps) == 0) complete(0);
  }

  /// The warp's current lanes end.
  void exit(Warp& warp) {
    warp.alive &= ~std::exchange(warp.current.lanes, 0);
    if (warp.alive == 0) living_warps &= ~lane_bit(warp.index);
    if (barriers_in_use_ != 0 || barriers_[0].warps != 0) reconsider_barriers(warp);
  }

  /// The mapped device or host memory around a global address.
  std::optional<memory::Range> mapping_at(std::uint64_t address);

  std::uint32_t program_shared_bytes() const { return program_shared_bytes_; }
  std::uint32_t reserved_shared_start() const { return (program_shared_bytes_ + 15) & ~15U; }

  Windows windows;
  WarpMask living_warps = 0;
  std::vector<Warp> warps;
  Cluster& cluster;
  Dim3 position;
  std::uint32_t sm = 0;
  std::optional<std::uint64_t> cycle;  ///< Set by a caller that keeps time; otherwise clocks follow the host's.

 private:
  struct Barrier {
    WarpMask warps = 0;          ///< Those of which all living lanes have arrived.
    std::uint32_t arrivals = 0;  ///< Of warps: one that does not wait may arrive again.
    std::uint32_t expected = 0;  ///< Threads; 0 for the whole block.
    std::uint32_t voters = 0;
    std::uint32_t votes = 0;
  };

  void count_if_whole(Warp& warp, unsigned number);
  void reconsider_barriers(Warp& warp);
  void complete(unsigned number);
  void give_reduction(Warp& warp, const Group& group, const Barrier& barrier) const;

  const Launch& launch_;
  const Code& code_;
  events::Observer* observer_;
  std::uint32_t program_shared_bytes_;
  std::unique_ptr<std::byte, decltype(&std::free)> storage_{nullptr, std::free};
  std::vector<memory::Range> mappings_;

  std::array<Barrier, kBarriers> barriers_;
  std::uint32_t barriers_in_use_ = 0;  ///< One bit each, for those that `arrive` has touched since they completed.
  std::vector<std::array<LaneMask, kBarriers>> arrived_lanes_;  ///< For each warp that has arrived in part.
};

}  // namespace warpsim::exec
