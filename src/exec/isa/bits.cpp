// Logic, shifts, bit fields and byte permutation.

#include <algorithm>
#include <array>
#include <bit>

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {
namespace {

// clang-format off
template <class T> T both(T a, T b) { return a & b; }
template <class T> T either(T a, T b) { return a | b; }
template <class T> T differ(T a, T b) { return a ^ b; }
template <class T> T invert(T a) { return ~a; }
template <class T> U32 count_ones(T a) { return std::popcount(a); }
template <class T> U32 count_leading_zeros(T a) { return std::countl_zero(a); }
// clang-format on

U64 is_zero(IntegerType type, U64 a) { return type.value(a) == 0 ? 1 : 0; }

/// Predicates are lane masks, so one operation does the whole warp.
template <LaneMask (*Function)(LaneMask, LaneMask)>
void combine_predicates(const Step& step, WarpState& warp, LaneMask lanes) {
  warp.set_predicate(step.slots[0], Function(warp.predicate(step.slots[1]), warp.predicate(step.slots[2])), lanes);
}

Step bind_predicate_logic(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const Routine routine = instruction.opcode == Opcode::And  ? combine_predicates<both<LaneMask>>
                          : instruction.opcode == Opcode::Or ? combine_predicates<either<LaneMask>>
                                                             : combine_predicates<differ<LaneMask>>;
  return {.run = routine,
          .slots = {binder.destination_predicate(instruction.destinations[0]),
                    binder.source_predicate(instruction.sources[0]),
                    instruction.opcode == Opcode::Not ? binder.constant_predicate(true)
                                                      : binder.source_predicate(instruction.sources[1])}};
}

U32 look_up(U32 a, U32 b, U32 c, U32 table) {
  const auto choose = [](U32 selector, U32 if_set, U32 if_clear) {
    return (selector & if_set) | (~selector & if_clear);
  };
  const auto entry = [&](unsigned index) { return 0 - (table >> index & 1); };
  const auto by_c = [&](unsigned index) { return choose(c, entry(index + 1), entry(index)); };
  return choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)));
}

/// `lop3.and` and `lop3.or` also tell whether the result is not zero, joined with a predicate.
struct LookUpAndTest {
  Step look_up;
  Slot result;
  Slot joined;
  bool needs_both;

  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<LookUpAndTest>();
    self.look_up.run(self.look_up, warp, lanes);
    LaneMask not_zero = 0;
    for (const unsigned lane : EachLane(lanes)) {
      if (warp.row<U32>(self.look_up.slots[0])[lane] != 0) not_zero |= lane_bit(lane);
    }
    const LaneMask joined = warp.predicate(self.joined);
    warp.set_predicate(self.result, self.needs_both ? not_zero & joined : not_zero | joined, lanes);
  }
};

Step bind_look_up(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const Step plain = vectorised<look_up>(binder);
  if (instruction.operation == ir::Operation::None) return plain;
  return {.run = LookUpAndTest::run,
          .data = binder.keep(LookUpAndTest{plain, binder.destination_predicate(instruction.destinations[1]),
                                            binder.source_predicate(instruction.sources[4]),
                                            instruction.operation == ir::Operation::And})};
}

template <class T>
T shift_left(T a, U32 count) {
  const T places = count;
  return places < kWidth<T> ? a << (places % kWidth<T>) : 0;
}

template <class T>
T shift_right(T a, U32 count) {
  using Lane = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<LaneOf<T>>, LaneOf<T>>;
  const LaneOf<T> places = count;
  const Lane shifted = Lane{a} >> std::min<LaneOf<T>>(places, kWidth<Lane> - 1);
  return T(std::is_signed_v<T> || places < kWidth<Lane> ? shifted : 0);
}

struct FunnelMode {
  bool left = false;
  bool clamps = false;

  constexpr bool operator==(const FunnelMode&) const = default;
};

U32 funnel_shift(FunnelMode mode, U32 low, U32 high, U32 count) {
  count = mode.clamps ? std::min(count, 32U) : count % 32;
  const U32 rightwards = mode.left ? 32 - count : count;
  return shift_right(low, rightwards) | shift_left(high, 32 - rightwards);
}

template <class T>
T reverse(T a) {
  a = (a >> 1 & T(0x5555'5555'5555'5555)) | (a & T(0x5555'5555'5555'5555)) << 1;
  a = (a >> 2 & T(0x3333'3333'3333'3333)) | (a & T(0x3333'3333'3333'3333)) << 2;
  a = (a >> 4 & T(0x0f0f'0f0f'0f0f'0f0f)) | (a & T(0x0f0f'0f0f'0f0f'0f0f)) << 4;
  return sizeof(T) == 8 ? T(__builtin_bswap64(a)) : T(__builtin_bswap32(U32(a)));
}

constexpr U32 kNoBit = ~U32{0};

struct FindMode {
  IntegerType type;
  bool as_shift;
};

U32 find_top_bit(FindMode mode, U64 a) {
  const S128 value = mode.type.value(a);
  const unsigned length = std::bit_width(U64(value < 0 ? ~value : value));
  return length == 0 ? kNoBit : mode.as_shift ? mode.type.width - length : length - 1;
}

U32 find_nth_bit(U32 mask, U32 base, S32 offset) {
  if (offset == 0) return base < 32 && has_lane(mask, base) ? base : kNoBit;
  const S32 direction = offset > 0 ? 1 : -1;
  for (U32 position = base; position < 32; position += direction) {
    if (has_lane(mask, position)) offset -= direction;
    if (offset == 0) return position;
  }
  return kNoBit;
}

template <class T>
T field_mask(U32 length) {
  return ~shift_left(~T{0}, length);
}

template <class T>
T extract_field(T a, U32 position, U32 length) {
  using Bits = std::make_unsigned_t<T>;
  position %= 256, length %= 256;
  const Bits mask = field_mask<Bits>(length);
  const Bits field = shift_right(a, position);
  const bool negative = std::is_signed_v<T> && (field & mask & ~(mask >> 1)) != 0;
  return T(negative ? field | ~mask : field & mask);
}

template <class T>
T insert_field(T field, T base, U32 position, U32 length) {
  const T mask = shift_left(field_mask<T>(length % 256), position % 256);
  return (base & ~mask) | (shift_left(field, position % 256) & mask);
}

struct FieldMode {
  bool clamps;
  bool is_signed;

  U32 bound(U32 count) const { return clamps ? std::min(count, 32U) : count % 32; }
};

U32 extend_field(FieldMode mode, U32 a, U32 length) {
  return mode.is_signed ? U32(extract_field(S32(a), 0, mode.bound(length))) : extract_field(a, 0, mode.bound(length));
}

U32 make_mask(FieldMode mode, U32 position, U32 length) {
  return shift_left(field_mask<U32>(mode.bound(length)), mode.bound(position));
}

/// Each nibble of the selector picks one of eight bytes, or with its top bit that byte's sign.
U32 permute(U32 a, U32 b, U32 selector) {
  U32 result = 0;
#pragma GCC unroll 4
  for (unsigned place = 0; place < 4; ++place) {
    const U32 nibble = selector >> 4 * place;
    const U32 byte = ((nibble & 4) != 0 ? b : a) >> 8 * (nibble & 3);
    result |= (((nibble & 8) != 0 ? 0 - (byte >> 7 & 1) : byte) & 0xff) << 8 * place;
  }
  return result;
}

using Selectors = std::array<U16, 4>;

U32 permute_by_pattern(Selectors selectors, U32 a, U32 b, U32 choice) { return permute(a, b, selectors[choice % 4]); }

Step bind_permutation(Binder& binder) {
  static constexpr std::pair<Modifier, Selectors> kPatterns[] = {
      {Modifier::F4e, {0x3210, 0x4321, 0x5432, 0x6543}}, {Modifier::B4e, {0x5670, 0x6701, 0x7012, 0x0123}},
      {Modifier::Rc8, {0x0000, 0x1111, 0x2222, 0x3333}}, {Modifier::Ecl, {0x3210, 0x3211, 0x3222, 0x3333}},
      {Modifier::Ecr, {0x0000, 0x1110, 0x2210, 0x3210}}, {Modifier::Rc16, {0x1010, 0x3232, 0x1010, 0x3232}},
  };
  for (const auto& [modifier, selectors] : kPatterns) {
    if (binder.instruction().has(modifier)) return lane_by_lane(binder, permute_by_pattern, selectors);
  }
  return vectorised<permute>(binder);
}

}  // namespace

Step bind_bits(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const Type type = instruction.type();
  if (type == Type::Pred) return bind_predicate_logic(binder);
  const FieldMode field_mode{instruction.has(Modifier::Clamp), ir::is_signed(type)};
  using enum Opcode;
  switch (instruction.opcode) {
      // clang-format off
    case And: return vectorised_by_row<both<U32>, both<U64>>(binder);
    case Or: return vectorised_by_row<either<U32>, either<U64>>(binder);
    case Xor: return vectorised_by_row<differ<U32>, differ<U64>>(binder);
    case Not: return vectorised_by_row<invert<U32>, invert<U64>>(binder);
    case Cnot: return lane_by_lane(binder, is_zero, IntegerType::of(type));
    case Lop3: return bind_look_up(binder);
    case Shl: return vectorised_by_row<shift_left<U32>, shift_left<U64>>(binder);
    case Shr: return for_integer_type(binder, type, [&]<class T>(T) { return vectorised<shift_right<T>>(binder); });
    case Popc: return vectorised_by_row<count_ones<U32>, count_ones<U64>>(binder);
    case Clz: return vectorised_by_row<count_leading_zeros<U32>, count_leading_zeros<U64>>(binder);
    case Brev: return vectorised_by_row<reverse<U32>, reverse<U64>>(binder);
    case Bfi: return vectorised_by_row<insert_field<U32>, insert_field<U64>>(binder);
    case Fns: return vectorised<find_nth_bit>(binder);
    case Szext: return lane_by_lane(binder, extend_field, field_mode);
    case Bmsk: return lane_by_lane(binder, make_mask, field_mode);
    case Prmt: return bind_permutation(binder);
      // clang-format on
    case Bfind:
      return lane_by_lane(binder, find_top_bit, FindMode{IntegerType::of(type), instruction.has(Modifier::Shiftamt)});
    case Bfe:
      return for_type<S32, U32, S64, U64>(binder, type,
                                          [&]<class T>(T) { return vectorised<extract_field<T>>(binder); });
    case Shf:
      return vectorised_for<funnel_shift, FunnelMode{}, FunnelMode{.left = true}>(
          binder, FunnelMode{instruction.has(Modifier::Left), field_mode.clamps});
    default:
      binder.refuse();
  }
}

}  // namespace warpsim::exec::isa
