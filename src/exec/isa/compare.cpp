// Comparison and selection.

#include "exec/isa/compare.hpp"

#include <optional>
#include <utility>

#include "exec/isa/float_format.hpp"

namespace warpsim::exec::isa {
namespace {

using ir::Comparison;

template <Comparison Wanted, class T, bool Flushes>
bool compare(T a, T b) {
  if constexpr (Flushes) a = flush(a), b = flush(b);
  return holds(Wanted, a, b);
}

/// The vector routine for one of these comparisons, or for the one that is the same with its operands exchanged.
template <class T, bool Flushes, Comparison Wanted, Comparison... Others>
std::optional<Step> bind_among(Binder& binder, Comparison comparison) {
  using enum Comparison;
  constexpr Comparison kMirrored = Wanted == Lt    ? Gt
                                   : Wanted == Le  ? Ge
                                   : Wanted == Ltu ? Gtu
                                   : Wanted == Leu ? Geu
                                                   : None;
  if (comparison == Wanted || comparison == kMirrored) {
    Step step = vectorised<compare<Wanted, T, Flushes>>(binder);
    if (comparison == kMirrored) std::swap(step.slots[1], step.slots[2]);
    return step;
  }
  if constexpr (sizeof...(Others) > 0) return bind_among<T, Flushes, Others...>(binder, comparison);
  return std::nullopt;
}

template <class T>
std::optional<Step> bind_integers(Binder& binder, Comparison comparison) {
  using enum Comparison;
  // Between integers, `neu` is `ne` with one comparison where that has two.
  if (comparison == Eq || comparison == Ne) return bind_among<T, false, Eq, Neu>(binder, comparison == Eq ? Eq : Neu);
  if (!ir::is_signed(binder.instruction().type())) return bind_among<T, false, Lt, Le>(binder, comparison);
  return bind_among<std::make_signed_t<T>, false, Lt, Le>(binder, comparison);
}

template <class Float, bool Flushes>
std::optional<Step> bind_floats(Binder& binder, Comparison comparison) {
  using enum Comparison;
  return bind_among<Float, Flushes, Eq, Neu, Lt, Le, Ltu, Leu, Nan>(binder, comparison);
}

/// A `setp` with one result and nothing to join, which is nearly all that compilers emit.
std::optional<Step> bind_plain(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.opcode != Opcode::Setp || instruction.destinations.size() > 1 || instruction.sources.size() > 2) {
    return std::nullopt;
  }
  const Type type = instruction.type();
  const Comparison comparison = instruction.comparison;
  if (type == Type::F64) return bind_floats<double, false>(binder, comparison);
  if (type == Type::F32 && instruction.has(Modifier::Ftz)) return bind_floats<float, true>(binder, comparison);
  if (type == Type::F32) return bind_floats<float, false>(binder, comparison);
  if (ir::is_float(type)) return std::nullopt;
  if (ir::bits_of(type) == 16) return bind_integers<U16>(binder, comparison);
  return ir::bits_of(type) == 32 ? bind_integers<U32>(binder, comparison) : bind_integers<U64>(binder, comparison);
}

/// Any `set` or `setp`. It has two outcomes: those of a pair's halves, or else that of the values and its opposite.
struct GeneralComparison {
  enum SlotOf : U8 { First, Second, A, B, Joined };

  Type type;
  Comparison comparison;
  ir::Operation join;
  bool flushes;
  U32 truth;  ///< What `set` writes where an outcome holds. Of a pair, in each half.

  bool test(U64 a, U64 b) const {
    if (type == Type::F64) return holds(comparison, std::bit_cast<double>(a), std::bit_cast<double>(b));
    if (!ir::is_float(type)) return holds(comparison, IntegerType::of(type).value(a), IntegerType::of(type).value(b));
    const FloatFormat format = format_of(type);
    const auto value = [&](U64 bits) { return widen(format, flushes ? flush(format, U32(bits)) : U32(bits)); };
    return holds(comparison, value(a), value(b));
  }

  std::pair<LaneMask, LaneMask> outcomes(const Step& step, const WarpState& warp, LaneMask lanes) const {
    const auto where_true = [&](unsigned shift) {
      const Input<U64> a(warp, step.slots[A]);
      const Input<U64> b(warp, step.slots[B]);
      LaneMask mask = 0;
      for (const unsigned lane : EachLane(lanes)) mask |= test(a[lane] >> shift, b[lane] >> shift) ? lane_bit(lane) : 0;
      return mask;
    };
    const auto joined = [&, other = warp.predicate(step.slots[Joined])](LaneMask mask) {
      return join == ir::Operation::Or ? mask | other : join == ir::Operation::Xor ? mask ^ other : mask & other;
    };
    const LaneMask first = where_true(0);
    return {joined(first), joined(ir::is_packed(type) ? where_true(16) : ~first)};
  }

  static void set_predicates(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto [first, second] = step.mode<GeneralComparison>().outcomes(step, warp, lanes);
    warp.set_predicate(step.slots[First], first, lanes);
    warp.set_predicate(step.slots[Second], second, lanes);
  }

  static void set_value(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto self = step.mode<GeneralComparison>();
    const auto [first, second] = self.outcomes(step, warp, lanes);
    for (const unsigned lane : EachLane(lanes)) {
      const U32 low = has_lane(first, lane) ? self.truth : 0;
      const U32 high = has_lane(second, lane) ? self.truth : 0;
      warp.row<U32>(step.slots[First])[lane] = ir::is_packed(self.type) ? (low & 0xffff) | high << 16 : low;
    }
  }
};

Step bind_general(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const bool sets_value = instruction.opcode == Opcode::Set;
  const ir::Operand& result = instruction.destinations[0];
  Step step{.run = sets_value ? GeneralComparison::set_value : GeneralComparison::set_predicates,
            .slots = {sets_value ? bind_destination<U32>(binder, result) : binder.destination_predicate(result),
                      optional_predicate(binder, 1), bind_source<U64>(binder, instruction.sources[0]),
                      bind_source<U64>(binder, instruction.sources[1]),
                      instruction.sources.size() > 2 ? binder.source_predicate(instruction.sources[2])
                                                     : binder.constant_predicate(true)}};
  step.set_mode(GeneralComparison{instruction.types[sets_value ? 1 : 0], instruction.comparison, instruction.operation,
                                  instruction.has(Modifier::Ftz),
                                  ir::is_float(instruction.type()) ? format_of(instruction.type()).one() : ~0U});
  return step;
}

template <class T>
T select(T a, T b, bool first) {
  return first ? a : b;
}

struct SignMode {
  bool is_float;
  bool flushes;
};

U64 select_by_sign(SignMode mode, U64 a, U64 b, U32 c) {
  const auto as_float = std::bit_cast<float>(c);
  return (mode.is_float ? (mode.flushes ? flush(as_float) : as_float) >= 0 : S32(c) >= 0) ? a : b;
}

}  // namespace

Step bind_comparison(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.opcode == Opcode::Selp) return vectorised_by_row<select<U32>, select<U64>>(binder);
  if (instruction.opcode == Opcode::Slct) {
    return lane_by_lane(binder, select_by_sign,
                        SignMode{ir::is_float(instruction.types[1]), instruction.has(Modifier::Ftz)});
  }
  const std::optional<Step> plain = bind_plain(binder);
  return plain ? *plain : bind_general(binder);
}

}  // namespace warpsim::exec::isa
