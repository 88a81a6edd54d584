#include "exec/simt/cluster.hpp"

#include "exec/access.hpp"

namespace warpsim::exec {

Cluster::Cluster(const Launch& launch, events::Observer* observer, std::uint32_t first_slot)
    : launch_(launch),
      observer_(observer),
      clusters_{launch.grid.x / launch.cluster.x, launch.grid.y / launch.cluster.y, launch.grid.z / launch.cluster.z} {
  for (std::uint32_t rank = 0; rank < launch.cluster.count(); ++rank) {
    Block& block = *blocks.emplace_back(std::make_unique<Block>(*this, launch, observer));
    block.rank = rank;
    block.slot = first_slot + rank;
  }
}

void Cluster::start(std::uint64_t index, std::uint32_t sm) {
  // Most clusters follow the last along x, and short ones would spend much of their time on the divisions.
  if (index == index_ + 1 && position_.x + 1 < clusters_.x) {
    ++position_.x;
  } else {
    position_ = clusters_.position_of(index);
  }
  index_ = index;
  living_blocks_ = blocks.size();
  watch.stop();

  const Dim3 size = launch_.cluster;
  for (const std::unique_ptr<Block>& block : blocks) {
    const Dim3 inside = block->rank == 0 ? Dim3{0, 0, 0} : size.position_of(block->rank);
    block->start({position_.x * size.x + inside.x, position_.y * size.y + inside.y, position_.z * size.z + inside.z},
                 sm + block->rank);
  }
}

void Cluster::arrive(Warp& warp, const Step& step) {
  if (observer_ != nullptr) observer_->on_cluster_arrive(site_of(step, warp, warp.current.lanes));
  ++warp.current.pc;
  warp.at_cluster_barrier |= warp.current.lanes;
  barrier_in_use_ = true;
  complete_if_all_arrived();
}

void Cluster::wait(Warp& warp, const Step& step) {
  ++warp.current.pc;
  if ((warp.at_cluster_barrier & warp.current.lanes) != 0) {
    warp.current.wait = Wait::ClusterBarrier;
  } else if (observer_ != nullptr) {
    observer_->on_cluster_wait_done(site_of(step, warp, warp.current.lanes));
  }
}

void Cluster::complete_if_all_arrived() {
  for (const std::unique_ptr<Block>& block : blocks) {
    for (const Warp& warp : block->warps) {
      if ((warp.alive & ~warp.at_cluster_barrier) != 0) return;
    }
  }
  barrier_in_use_ = false;
  if (observer_ != nullptr) observer_->on_cluster_complete(*blocks.front());
  for (const std::unique_ptr<Block>& block : blocks) {
    for (Warp& warp : block->warps) {
      warp.at_cluster_barrier = 0;
      warp.for_each_group([&](const Group& group) {
        if (observer_ == nullptr || group.wait != Wait::ClusterBarrier) return;
        observer_->on_cluster_wait_done({&warp, group.pc - 1, group.lanes});
      });
      warp.release(Wait::ClusterBarrier, 0);
    }
  }
}

void Cluster::end(const Block& block) {
  --living_blocks_;
  if (observer_ != nullptr) observer_->on_block_end(block);
}

}  // namespace warpsim::exec
