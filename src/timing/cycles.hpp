#pragma once

#include <cmath>
#include <compare>
#include <cstdint>

namespace warpsim::timing {

/// A length of time, or a moment counted from the start of the launch, in parts of a shader cycle.
template <std::int64_t kPartsPerCycle>
class Time {
 public:
  constexpr Time() = default;
  constexpr explicit Time(std::int64_t count) : count_(count) {}

  /// A coarser time converts by itself, since nothing is lost; for the other way see `whole_cycles`.
  template <std::int64_t kCoarser>
    requires(kCoarser < kPartsPerCycle)
  constexpr Time(Time<kCoarser> time) : count_(time.count() * (kPartsPerCycle / kCoarser)) {}

  constexpr std::int64_t count() const { return count_; }
  constexpr double in_cycles() const { return static_cast<double>(count_) / kPartsPerCycle; }

  constexpr Time& operator+=(Time other) { return *this = *this + other; }
  friend constexpr Time operator+(Time a, Time b) { return Time(a.count_ + b.count_); }
  friend constexpr Time operator-(Time a, Time b) { return Time(a.count_ - b.count_); }
  friend constexpr Time operator*(Time a, std::int64_t times) { return Time(a.count_ * times); }
  friend constexpr auto operator<=>(Time, Time) = default;

 private:
  std::int64_t count_ = 0;
};

/// The back end's cycles, in which an SM counts.
using Cycles = Time<1>;

/// For the parts that run on other clocks, whose cycles are no whole number of the back end's.
inline constexpr std::int64_t kTicksPerCycle = 1024;
using Ticks = Time<kTicksPerCycle>;

inline constexpr Cycles kNever{std::int64_t{1} << 50};

/// The first cycle that is not before `time`.
constexpr Cycles whole_cycles(Ticks time) { return Cycles((time.count() + kTicksPerCycle - 1) / kTicksPerCycle); }

inline Ticks ticks_of(double cycles) { return Ticks(std::llround(cycles * kTicksPerCycle)); }

/// A clock other than the back end's.
class Clock {
 public:
  Clock(double mhz, double shader_mhz) : period_(shader_mhz / mhz) {}

  /// How long that many of its cycles last.
  Ticks operator()(double count) const { return ticks_of(count * period_); }

 private:
  double period_;
};

}  // namespace warpsim::timing
