#pragma once

#include <algorithm>
#include <array>

#include "gpu/card.hpp"
#include "gpu/timing.hpp"
#include "timing/code.hpp"

namespace warpsim::timing {

/// Statements 2 and 5 to 7: the units that compute. All the units of a kind work on one warp at a time, as one pipe:
/// the 8 SPs take its 32 threads in 4 cycles, and the 2 SFUs in 16. The pipes work side by side (statement 10).
class BackEnd {
 public:
  /// The last operation that a pipe took.
  struct Holder {
    OperationId operation = 0;
    Cycles replays_from;  ///< From here on it is repeated because of conflicts.
    Cycles until;
  };

  /// With `endless_sfus`, the SFUs' work is counted but keeps nobody waiting.
  BackEnd(const gpu::Card& card, bool endless_sfus)
      : sfu_multiply_hold_(hold_of(card, gpu::Pipe::Sfu, card.timing->front_end.sfu_multiply_cycles)),
        endless_sfus_(endless_sfus) {}

  const Holder& holder(gpu::Pipe pipe) const { return holders_[static_cast<std::size_t>(pipe)]; }
  Cycles busy(gpu::Pipe pipe) const { return busy_[static_cast<std::size_t>(pipe)]; }

  Cycles free_for(const Operation& operation) const {
    const Cycles own = holder(operation.pipe).until;
    return operation.may_use_sfu && !endless_sfus_ ? std::min(own, holder(gpu::Pipe::Sfu).until) : own;
  }

  /// Where an operation goes that is issued now.
  gpu::Pipe pipe_for(const Operation& operation, Cycles now) const {
    return holder(operation.pipe).until <= now ? operation.pipe : gpu::Pipe::Sfu;
  }

  Cycles hold_on(const Operation& operation, gpu::Pipe pipe) const {
    return pipe == operation.pipe ? operation.hold : sfu_multiply_hold_;
  }

  void take(gpu::Pipe pipe, OperationId operation, Cycles now, Cycles hold, Cycles replays) {
    busy_[static_cast<std::size_t>(pipe)] += hold + replays;
    if (pipe == gpu::Pipe::None || (pipe == gpu::Pipe::Sfu && endless_sfus_)) return;
    holders_[static_cast<std::size_t>(pipe)] = {operation, now + hold, now + hold + replays};
  }

 private:
  std::array<Holder, gpu::kPipes> holders_{};
  std::array<Cycles, gpu::kPipes> busy_{};
  Cycles sfu_multiply_hold_;
  bool endless_sfus_;
};

constexpr Stall busy_stall(gpu::Pipe pipe) {
  using enum Stall;
  constexpr Stall kOfPipe[gpu::kPipes] = {SpBusy,  SpBusy,     IntegerBusy, DoubleBusy,
                                          SfuBusy, TensorBusy, MemoryBusy,  NotPicked};
  return kOfPipe[static_cast<std::size_t>(pipe)];
}

}  // namespace warpsim::timing
