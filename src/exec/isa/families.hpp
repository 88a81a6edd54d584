#pragma once

// What instructions mean, one file a family. Each binds the instructions that bind.cpp sends it, and refuses a form
// that it does not have. docs/numerics.md lists the results that PTX leaves open and the card settles.

#include <cstdint>
#include <type_traits>

#include "exec/lanewise.hpp"

namespace warpsim::exec::isa {

Step bind_integer(Binder& binder);
Step bind_carry(Binder& binder);
Step bind_bits(Binder& binder);
Step bind_packing(Binder& binder);
Step bind_video(Binder& binder);
Step bind_float(Binder& binder);
Step bind_half(Binder& binder);
Step bind_approximation(Binder& binder);
Step bind_comparison(Binder& binder);
Step bind_conversion(Binder& binder);
Step bind_collective(Binder& binder);
Step bind_atomic(Binder& binder);
Step bind_asynchronous(Binder& binder);
Step bind_mbarrier(Binder& binder);
Step bind_matrix_move(Binder& binder);
Step bind_matrix_product(Binder& binder);
Step bind_texture(Binder& binder);
Step bind_surface(Binder& binder);

using ir::Modifier;
using ir::Opcode;
using ir::Type;

// Host types, under the names of the PTX types that they hold.
using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using U128 = unsigned __int128;
using S8 = std::int8_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;
using S128 = __int128;

template <class T>
inline constexpr unsigned kWidth = 8 * sizeof(T);

constexpr U64 low_bits(unsigned count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

/// The row whose lanes hold `function(lane)`, as one vector loop.
template <class Function>
auto tabulate(Function function) {
  Row<decltype(function(0U))> row;
  WARPSIM_INDEPENDENT_LANES
  for (unsigned lane = 0; lane < kWarpSize; ++lane) row[lane] = function(lane);
  return row;
}

/// An integer type as data, for the forms that are too rare to earn a routine for each type.
struct IntegerType {
  U8 width = 32;
  bool is_signed = false;

  static constexpr IntegerType of(Type type) { return {U8(ir::bits_of(ir::element_of(type))), ir::is_signed(type)}; }

  constexpr S128 lowest() const { return is_signed ? -highest() - 1 : 0; }
  constexpr S128 highest() const { return low_bits(width - (is_signed ? 1 : 0)); }

  /// The number that the low bits stand for.
  constexpr S128 value(U64 bits) const {
    const unsigned spare = 64 - width;
    return is_signed ? S128{S64(bits << spare) >> spare} : S128{bits << spare >> spare};
  }

  constexpr S128 saturate(S128 number) const {
    return number < lowest() ? lowest() : number > highest() ? highest() : number;
  }
};

/// Calls `bind(T{})` with the first of the host types that has the size and kind of `type`. Bits count as unsigned.
template <class T, class... Others, class Bind>
Step for_type(Binder& binder, Type type, Bind bind) {
  const bool same_kind = std::is_floating_point_v<T>
                             ? ir::is_float(type)
                             : !ir::is_float(type) && std::is_signed_v<T> == ir::is_signed(type);
  if (same_kind && ir::bits_of(type) == kWidth<T> && !ir::is_packed(type)) return bind(T{});
  if constexpr (sizeof...(Others) == 0) {
    binder.refuse();
  } else {
    return for_type<Others...>(binder, type, bind);
  }
}

template <class Bind>
Step for_integer_type(Binder& binder, Type type, Bind bind) {
  return for_type<S16, U16, S32, U32, S64, U64>(binder, type, bind);
}

/// For an operation whose low bits depend on neither the sign nor the bits above them: one routine serves all types
/// of up to 32 bits, and one those of 64.
template <auto Narrow, auto Wide>
Step vectorised_by_row(Binder& binder) {
  return ir::bits_of(binder.instruction().type()) > 32 ? vectorised<Wide>(binder) : vectorised<Narrow>(binder);
}

namespace detail {

template <auto Function, auto Mode, class Result, class... Sources>
Result in_mode(Sources... sources) {
  return Function(Mode, sources...);
}

template <auto Function, auto Mode, class Result, class... Sources>
Step vectorised_in_mode(Binder& binder, Result (* /*signature*/)(decltype(Mode), Sources...)) {
  return vectorised<in_mode<Function, Mode, Result, Sources...>>(binder);
}

}  // namespace detail

/// A function that takes its mode as data: a vector loop of its own for each of the `Hot` modes, and otherwise a call
/// for each lane.
template <auto Function, auto... Hot, class Mode>
Step vectorised_for(Binder& binder, Mode mode) {
  Step step;
  const bool is_hot =
      ((mode == Hot && (step = detail::vectorised_in_mode<Function, Mode{Hot}>(binder, Function), true)) || ...);
  return is_hot ? step : lane_by_lane(binder, Function, mode);
}

/// The slot of a destination that may be absent.
inline Slot optional_predicate(Binder& binder, std::size_t destination) {
  const auto& destinations = binder.instruction().destinations;
  return destination < destinations.size() ? binder.destination_predicate(destinations[destination]) : binder.sink();
}

}  // namespace warpsim::exec::isa
