#pragma once

// Makes a step of a scalar function: `float add(float, float)` becomes one masked loop over 32 lanes. The function's
// types say how each operand is held: `bool` is a predicate, and any other value of up to 8 bytes is a row.

#include <bit>
#include <tuple>
#include <utility>

#include "exec/binder.hpp"
#include "exec/vectors.hpp"

namespace warpsim::exec {

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, std::uint8_t, std::conditional_t<sizeof(T) == 2, std::uint16_t, LaneOf<T>>>;

template <class T>
constexpr T from_lane(LaneOf<T> lane) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(lane));
}

template <class T>
constexpr LaneOf<T> to_lane(T value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? ~0U : 0U;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<LaneOf<T>>(value);
  } else {
    return std::bit_cast<BitsOf<T>>(value);
  }
}

/// A source, lane by lane.
template <class T>
struct Input {
  Input(const WarpState& warp, Slot slot) : row(warp.row<LaneOf<T>>(slot)) {}
  T operator[](unsigned lane) const { return from_lane<T>(row[lane]); }
  const LaneOf<T>* row;
};

/// As a table, since GCC does not vectorise a test of `mask >> lane`.
inline constexpr auto kLaneBits = [] {
  Row<LaneMask> bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits.lanes[lane] = lane_bit(lane);
  return bits;
}();

template <>
struct Input<bool> {
  Input(const WarpState& warp, Slot slot) : mask(warp.predicate(slot)) {}
  bool operator[](unsigned lane) const { return (mask & kLaneBits[lane]) != 0; }
  LaneMask mask;
};

/// Writes the active lanes of a result made with `to_lane`.
template <class Cpu, class T>
void commit(const WarpState& warp, Slot slot, const Row<LaneOf<T>>& result, LaneMask lanes) {
  if constexpr (std::is_same_v<T, bool>) {
    warp.set_predicate(slot, Cpu::top_bits(result), lanes);
  } else {
    Cpu::copy(warp.row<LaneOf<T>>(slot), result.lanes, lanes);
  }
}

template <class T>
Slot bind_source(Binder& binder, const ir::Operand& operand) {
  return std::is_same_v<T, bool> ? binder.source_predicate(operand) : binder.source(operand, sizeof(LaneOf<T>));
}

template <class T>
Slot bind_destination(Binder& binder, const ir::Operand& operand) {
  if constexpr (std::is_same_v<T, bool>) return binder.destination_predicate(operand);
  return binder.destination(operand, sizeof(LaneOf<T>), std::is_integral_v<T> && std::is_signed_v<T>);
}

namespace detail {

/// The first destination and the leading sources, in the instruction's order.
template <class Result, class... Sources>
Step bind_operands(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.destinations.empty() || instruction.sources.size() < sizeof...(Sources)) binder.refuse();
  [[maybe_unused]] std::size_t next = 0;
  return {.slots = {bind_destination<Result>(binder, instruction.destinations[0]),
                    bind_source<Sources>(binder, instruction.sources[next++])...}};
}

template <auto Function, class Result, class... Sources>
struct EveryLane {
  template <class Cpu>
  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      [&](const Input<Sources>... inputs) {
        Row<LaneOf<Result>> result;
        WARPSIM_INDEPENDENT_LANES
        for (unsigned lane = 0; lane < kWarpSize; ++lane) result[lane] = to_lane<Result>(Function(inputs[lane]...));
        commit<Cpu, Result>(warp, step.slots[0], result, lanes);
      }(Input<Sources>(warp, step.slots[Index + 1])...);
    }(std::index_sequence_for<Sources...>());
  }
};

/// Takes its function as data, so that all functions of one signature share this loop.
template <class Result, class Mode, class... Sources>
void active_lanes(const Step& step, WarpState& warp, LaneMask lanes) {
  const auto function = reinterpret_cast<Result (*)(Mode, Sources...)>(const_cast<void*>(step.data));
  const auto mode = step.mode<Mode>();
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    Row<LaneOf<Result>> result{};
    for (const unsigned lane : EachLane(lanes)) {
      result[lane] = to_lane<Result>(function(mode, Input<Sources>(warp, step.slots[Index + 1])[lane]...));
    }
    commit<Baseline, Result>(warp, step.slots[0], result, lanes);
  }(std::index_sequence_for<Sources...>());
}

template <auto Function, class Result, class... Sources>
Step vectorised(Binder& binder, Result (* /*signature*/)(Sources...)) {
  Step step = bind_operands<Result, Sources...>(binder);
  step.run = routine_for<EveryLane<Function, Result, Sources...>>(binder.level());
  return step;
}

}  // namespace detail

/// For what is hot: a vector loop for each CPU level. The function also sees what idle lanes hold, so it must not trap.
template <auto Function>
Step vectorised(Binder& binder) {
  return detail::vectorised<Function>(binder, Function);
}

/// For the rest: a call for each active lane, with a first argument of up to 8 bytes that decoding fixed.
template <class Result, class Mode, class... Sources>
Step lane_by_lane(Binder& binder, Result (*function)(Mode, Sources...), Mode mode) {
  Step step = detail::bind_operands<Result, Sources...>(binder);
  step.run = &detail::active_lanes<Result, Mode, Sources...>;
  step.data = reinterpret_cast<const void*>(function);
  step.set_mode(mode);
  return step;
}

}  // namespace warpsim::exec
