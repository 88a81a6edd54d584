#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "check/detectors/taint.hpp"
#include "check/scene.hpp"
#include "check/shadow/footprint.hpp"

namespace warpsim::check {

/// Finds uses of memory that nothing has written. To read such bytes, or to copy them elsewhere, is no finding: a load
/// taints its registers, and a store of tainted registers leaves its bytes unwritten.
class UninitialisedDetector {
 public:
  explicit UninitialisedDetector(const Scene& scene) : scene_(scene) {}

  void on_block_start(const events::Block& block);

  /// For the `lanes` of the access that fall in `target`, which is not local memory.
  void on_access(const events::Access& access, LaneMask lanes, const Target& target, std::span<const Piece> pieces) {
    const bool is_followed = target.region == nullptr || target.region->all_writes_seen;
    ByteMask unwritten = 0;
    if (is_followed && access.kind != events::AccessKind::Store) {
      for (const Piece& piece : pieces) unwritten |= piece.bytes & ~target.shadow->line_at(piece.line).written;
      if (unwritten != 0) [[unlikely]]
        read_unwritten(access, lanes, target);
    }
    if (access.kind == events::AccessKind::Load) return;
    if (is_followed) {
      for (const Piece& piece : pieces) target.shadow->line_at(piece.line).written |= piece.bytes;
    }
    if (access.site.warp->traced || unwritten_copies_ != 0) [[unlikely]]
      write_tainted(access, lanes, target);
  }

  void on_local_access(const events::Access& access, const AccessFacts& facts, LaneMask lanes);

  void on_instruction(const events::Site& site) { state_of(*site.warp).taint.on_instruction(site); }

  void on_warp_sync(std::span<const events::Site> sites) {
    const events::Site& first = sites.front();
    if (first.warp->traced || first.lanes != kAllLanes) state_of(*first.warp).taint.on_warp_sync(sites);
  }

 private:
  struct WarpState {
    WarpTaint taint;
    std::vector<LaneMask> local_written;  ///< For each byte of local memory.
  };

  struct BlockState {
    std::vector<WarpState> warps;
    std::unordered_map<std::uint64_t, Cause> causes;  ///< Of the words of shared and local memory that hold taint.
  };

  WarpState& state_of(const events::Warp& warp);
  ByteMask unwritten_bytes(const events::Access& access, unsigned lane, const Target& target);
  void mark_unwritten(const events::Access& access, unsigned lane, const Target& target, unsigned byte);
  void read_unwritten(const events::Access& access, LaneMask lanes, const Target& target);
  void taint_destinations(const events::Access& access, unsigned lane, ByteMask unwritten);
  void write_tainted(const events::Access& access, LaneMask lanes, const Target& target);
  void store_taint(const events::Access& access, unsigned lane, const Target& target, unsigned element,
                   const Taint& taint);
  Cause cause_of(const events::Access& access, unsigned lane, unsigned byte);

  const Scene& scene_;
  std::vector<BlockState> blocks_;  ///< By slot.
  LaneMask unwritten_copies_ = 0;   ///< The lanes of the `cp.async` in hand that have read nothing written.
};

}  // namespace warpsim::check
