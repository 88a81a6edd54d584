// Extended precision: sums that read or write the thread's carry flag. The card subtracts by adding the complement,
// so after `sub.cc` the flag is set where nothing was borrowed.

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {
namespace {

enum SlotOf : U8 { Result, CarryOut, A, B, C, CarryIn };

template <class T>
struct Addends {
  T first;
  T second;
};

template <class T>
Addends<T> of_sum(T a, T b, T /*c*/) {
  return {a, b};
}

template <class T>
Addends<T> of_difference(T a, T b, T /*c*/) {
  return {a, ~b};
}

template <class T>
Addends<T> of_low_product(T a, T b, T c) {
  return {a * b, c};
}

template <class T, bool Signed>
Addends<T> of_high_product(T a, T b, T c) {
  using Twice = std::conditional_t<sizeof(T) == 4, U64, U128>;
  const auto extend = [](T factor) { return Signed ? Twice(std::make_signed_t<T>(factor)) : Twice{factor}; };
  return {T(extend(a) * extend(b) >> kWidth<T>), c};
}

template <class T, auto AddendsOf>
struct AddWithCarry {
  template <class Cpu>
  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const Input<T> a(warp, step.slots[A]);
    const Input<T> b(warp, step.slots[B]);
    const Input<T> c(warp, step.slots[C]);
    const LaneMask carries_in = warp.predicate(step.slots[CarryIn]);
    Row<T> sums;
    Row<U32> carries;
    WARPSIM_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto [first, second] = AddendsOf(a[lane], b[lane], c[lane]);
      sums[lane] = first + second + (carries_in >> lane & 1);
      const T carried = (first & second) | ((first | second) & ~sums[lane]);
      carries[lane] = U32(carried >> (kWidth<T> - 32));
    }
    commit<Cpu, T>(warp, step.slots[Result], sums, lanes);
    commit<Cpu, bool>(warp, step.slots[CarryOut], carries, lanes);
  }
};

template <class T>
Routine routine_of(const ir::Instruction& instruction, bool subtracts, CpuLevel level) {
  if (subtracts) return routine_for<AddWithCarry<T, of_difference<T>>>(level);
  if (instruction.sources.size() == 2) return routine_for<AddWithCarry<T, of_sum<T>>>(level);
  if (!instruction.has(Modifier::Hi)) return routine_for<AddWithCarry<T, of_low_product<T>>>(level);
  if (ir::is_signed(instruction.type())) return &Baseline::routine<AddWithCarry<T, of_high_product<T, true>>>;
  return routine_for<AddWithCarry<T, of_high_product<T, false>>>(level);
}

}  // namespace

Step bind_carry(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const unsigned bytes = ir::bytes_of(instruction.type());
  const bool subtracts = instruction.opcode == Opcode::Sub || instruction.opcode == Opcode::Subc;
  const bool reads_flag = instruction.opcode >= Opcode::Addc && instruction.opcode <= Opcode::Madc;
  const auto source = [&](std::size_t index) {
    return index < instruction.sources.size() ? binder.source(instruction.sources[index], bytes)
                                              : binder.constant(0, bytes);
  };
  return {.run = (bytes == 8 ? routine_of<U64> : routine_of<U32>)(instruction, subtracts, binder.level()),
          .slots = {binder.destination(instruction.destinations[0], bytes, false),
                    instruction.has(Modifier::Cc) ? binder.carry() : binder.sink(), source(0), source(1), source(2),
                    reads_flag ? binder.carry() : binder.constant_predicate(subtracts)}};
}

}  // namespace warpsim::exec::isa
