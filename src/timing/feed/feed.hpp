#pragma once

// How the model learns what to issue. A warp executes ahead, on the engine, to the end of a stretch of basic blocks or
// to the next instruction whose result depends on time; the feed listens, and writes the machine operations that this
// stands for into the warp's trace. A timed instruction is executed only at the cycle when its operation issues.

#include <cstdint>
#include <optional>
#include <utility>

#include "events/observer.hpp"
#include "exec/stepper.hpp"
#include "timing/code.hpp"
#include "timing/feed/access_recorder.hpp"
#include "timing/feed/trace.hpp"

namespace warpsim::timing {

/// One warp, as the feed knows it.
struct Stream {
  /// Starts it afresh, as warp `index` of the stepper.
  void start(exec::Stepper& its_stepper, unsigned its_index, unsigned its_threads, ReadWords* its_block_reads);

  Trace trace;
  exec::Stepper* stepper = nullptr;
  unsigned index = 0;
  std::uint32_t warp_on_chip = 0;
  ReadWords* block_reads = nullptr;
  exec::Pause pause = exec::Pause::Budget;

  // Where its last run was.
  ir::BlockId finished_block = ir::kNoBlock;  ///< None while it is inside a block.
  LaneMask lanes = 0;

  // For a launch that is timed without divergence.
  unsigned threads = 0;
  unsigned lanes_owed = 0;
  bool regrouped_away = false;
};

class Feed final : public events::Observer {
 public:
  Feed(const gpu::Card& card, const Code& code, std::optional<results::Cause> without, std::uint64_t first_cycle,
       results::LaunchProfile& profile);

  /// Moves the warp on to its next operation. False if it has exited, or waits for other warps.
  bool step(Stream& stream, Cycles now) { return stream.trace.step() || refill(stream, now); }

  /// Executes the timed operation that is being issued, and what follows it. Returns how many nanoseconds it sleeps.
  std::uint64_t execute_timed(Stream& stream, Cycles now);

  /// Whether a barrier has opened since the last call, so that waiting warps may be free.
  bool take_release() { return std::exchange(released_, false); }

  void on_path(const events::Site& site, std::uint32_t end) override;
  void on_instruction(const events::Site& site) override;
  LaneMask on_access(const events::Access& access) override;
  void on_texels(const events::Access& access) override;
  void on_barrier_complete(const events::Block& /*block*/, unsigned /*barrier*/) override { released_ = true; }
  void on_cluster_complete(const events::Block& /*first*/) override { released_ = true; }

 private:
  bool refill(Stream& stream, Cycles now);
  void advance(Stream& stream, Cycles now);
  void add_lead_up();
  bool enter(ir::BlockId block, LaneMask lanes);
  void add_run(ir::BlockId block, Range operations, LaneMask lanes, bool ends_timed);
  void add_regrouped(const Run& run, bool predicated);
  AccessRecorder::Owner owner() const { return {stream_->trace, stream_->warp_on_chip, stream_->block_reads}; }

  const Code& code_;
  results::LaunchProfile& profile_;
  AccessRecorder recorder_;
  std::uint64_t first_cycle_;
  bool regroups_;
  bool sleeps_;

  Stream* stream_ = nullptr;  ///< The warp that the engine is running.
  bool released_ = false;
  std::uint64_t sleep_nanoseconds_ = 0;
};

}  // namespace warpsim::timing
