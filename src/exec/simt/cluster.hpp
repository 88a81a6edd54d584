#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "exec/simt/block.hpp"
#include "exec/simt/watch.hpp"

namespace warpsim::exec {

/// The blocks that are resident together and can reach each other's shared memory. In most launches that is one.
class Cluster {
 public:
  Cluster(const Launch& launch, events::Observer* observer, std::uint32_t first_slot);

  /// Starts one of the launch's clusters, once the last has finished.
  void start(std::uint64_t index, std::uint32_t sm);

  bool finished() const { return living_blocks_ == 0; }

  /// The two halves of `barrier.cluster`, for the warp's current lanes.
  void arrive(Warp& warp, const Step& step);
  void wait(Warp& warp, const Step& step);

  /// After some of the warp's lanes have exited.
  void note_exit(Warp& warp) {
    if (barrier_in_use_) complete_if_all_arrived();
    if (warp.home->living_warps == 0) end(*warp.home);
  }

  std::vector<std::unique_ptr<Block>> blocks;
  std::uint64_t spins = 0;  ///< How often its warps have yielded.
  Watch watch{*this};

 private:
  void complete_if_all_arrived();
  void end(const Block& block);

  const Launch& launch_;
  events::Observer* observer_;
  Dim3 clusters_;  ///< The grid, in clusters.
  std::uint64_t index_ = 0;
  Dim3 position_{0, 0, 0};
  std::size_t living_blocks_ = 0;
  bool barrier_in_use_ = false;
};

}  // namespace warpsim::exec
