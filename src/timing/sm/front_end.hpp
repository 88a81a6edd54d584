#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "gpu/timing.hpp"
#include "timing/sm/warp.hpp"

namespace warpsim::timing {

/// Statements 8 and 9: the front end runs on a slower clock than the back end, and in each of its cycles it picks one
/// ready warp, whose next operation is issued. It is stepped only in the cycles in which it may find one.
class FrontEnd {
 public:
  static constexpr unsigned kSeats = 64;

  explicit FrontEnd(const gpu::FrontEndTiming& timing)
      : shift_(std::countr_zero(timing.clock_divider)),
        scheduling_(timing.scheduling),
        now_(-std::int64_t{timing.clock_divider}) {}

  Cycles period() const { return Cycles(std::int64_t{1} << shift_); }

  /// The first of its cycles that is not before `time`, and how many it has before that one.
  std::int64_t slots_before(Cycles time) const { return (time.count() + period().count() - 1) >> shift_; }
  Cycles edge_at(Cycles time) const { return Cycles(slots_before(time) << shift_); }

  /// The next cycle in which it may issue; kNever while it has no warp to wait for.
  Cycles next_cycle() const { return next_; }

  /// The warp has a next operation, and will be ready when its wait is over.
  void enqueue(Warp& warp) {
    const Warps bit = Warps{1} << warp.seat;
    const Cycles ready = std::max(edge_at(warp.wait.until), now_ + period());
    seats_[warp.seat] = {&warp, need_of(warp)};
    alike_[need_of(warp)] |= bit;
    next_ = std::min(next_, ready);
    if (ready - now_ < period() * kWheelSize) {
      wheel_[spoke_of(ready)] |= bit;
      spokes_in_use_ |= std::uint64_t{1} << spoke_of(ready);
    } else {
      far_ |= bit;
      first_far_ = std::min(first_far_, ready);
    }
  }

  /// Moves on to `next_cycle()`, and picks a ready warp whose units are free, as `free_at(warp)` says. If there is
  /// none, `next_cycle()` becomes the first in which there can be.
  template <class FreeAt>
  Warp* pick(FreeAt&& free_at) {
    wake();
    Cycles soonest = kNever;
    for (Warps candidates = ready_; candidates != 0;) {
      const Seat& seat = seats_[choose(candidates)];
      const Cycles free = free_at(*seat.warp);
      if (free <= now_) return seat.warp;
      soonest = std::min(soonest, free);
      candidates &= ~alike_[seat.need];
    }
    next_ = std::min(edge_at(soonest), next_wake());
    return nullptr;
  }

  /// The picked warp issues, which uses up the cycle.
  void issue(const Warp& warp) {
    const Warps bit = Warps{1} << warp.seat;
    ready_ &= ~bit;
    alike_[seats_[warp.seat].need] &= ~bit;
    last_seat_ = warp.seat;
    idle_since_ = now_ + period();
    next_ = ready_ != 0 ? idle_since_ : next_wake();
  }

  /// The first cycle after its last issue.
  Cycles idle_since() const { return idle_since_; }

 private:
  using Warps = std::uint64_t;  ///< A bit for each seat.
  static constexpr unsigned kWheelSize = 64;
  static constexpr unsigned kPipeChoices = gpu::kPipes + 1;

  struct Seat {
    Warp* warp = nullptr;
    unsigned need = 0;
  };

  /// Warps with equal needs find their units free at the same time.
  static unsigned need_of(const Warp& warp) {
    const unsigned pipe = warp.operation->may_use_sfu ? gpu::kPipes : static_cast<unsigned>(warp.operation->pipe);
    return static_cast<unsigned>(warp.route) * kPipeChoices + pipe;
  }

  unsigned spoke_of(Cycles time) const { return (time.count() >> shift_) & (kWheelSize - 1); }

  void wake() {
    now_ = next_;
    ready_ |= std::exchange(wheel_[spoke_of(now_)], 0);
    spokes_in_use_ &= ~(std::uint64_t{1} << spoke_of(now_));
    if (first_far_ <= now_) wake_far();
  }

  Cycles next_wake() const {
    if (spokes_in_use_ == 0) return first_far_;
    const int ahead = std::countr_zero(std::rotr(spokes_in_use_, static_cast<int>(spoke_of(now_))));
    return std::min(first_far_, now_ + period() * ahead);
  }

  unsigned choose(Warps candidates) const {
    if (scheduling_ == gpu::Scheduling::Greedy) return choose_greedily(candidates);
    const unsigned first = (last_seat_ + 1) % kSeats;
    return (first + std::countr_zero(std::rotr(candidates, static_cast<int>(first)))) % kSeats;
  }

  void wake_far();
  unsigned choose_greedily(Warps candidates) const;

  unsigned shift_;
  gpu::Scheduling scheduling_;
  unsigned last_seat_ = kSeats - 1;
  Cycles now_;
  Cycles next_ = kNever;
  Cycles idle_since_;

  // A warp that has a next operation is ready, or on the wheel at the cycle when it will be, or too far off for that.
  Warps ready_ = 0;
  Warps far_ = 0;
  Cycles first_far_ = kNever;
  std::uint64_t spokes_in_use_ = 0;
  std::array<Warps, kWheelSize> wheel_{};

  std::array<Warps, kRoutes * kPipeChoices> alike_{};  ///< By need.
  std::array<Seat, kSeats> seats_{};
};

}  // namespace warpsim::timing
