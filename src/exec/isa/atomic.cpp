// `atom` and `red`. Blocks run on many host threads, so global memory is changed with the host's own atomics, whose
// ordering is the strongest that PTX can ask for. All users of a shared memory are on one host thread.

#include "exec/isa/atomic.hpp"

#include <vector>

#include "exec/isa/float_format.hpp"

namespace warpsim::exec::isa {
namespace {

using ir::Operation;

U32 update_half(AtomicUpdate update, U32 old, U32 operand) {
  const FloatFormat format = format_of(update.type);
  const float a = widen(format, old);
  const float b = widen(format, operand);
  return narrow(format,
                update.operation == Operation::Add ? a + b : extremum({update.operation == Operation::Max}, a, b));
}

/// The adders beside global memory flush floats, and do not quiet a double's NaN.
template <class Word>
Word update_float(AtomicUpdate update, Word old, Word operand, bool global) {
  if constexpr (sizeof(Word) == 8) {
    const auto a = std::bit_cast<double>(old);
    const auto b = std::bit_cast<double>(operand);
    if (global && (std::isnan(a) || std::isnan(b))) return std::isnan(b) ? operand : old;
    return to_lane(with_card_nan(a + b, b, a));
  } else if (update.type == Type::F32) {
    const auto a = from_lane<float>(old);
    const auto b = from_lane<float>(operand);
    return Word(to_lane(with_card_nan(global ? flush(flush(a) + flush(b)) : a + b)));
  } else {
    const U32 high = sizeof(Word) == 4 ? update_half(update, U32{old} >> 16, U32{operand} >> 16) : 0;
    return Word(high << 16 | update_half(update, old, operand));
  }
}

template <class Word>
[[gnu::always_inline]] inline Word updated(AtomicUpdate update, Word old, Word operand, Word desired, bool global) {
  if (update.operation == Operation::Exch) return operand;
  if (update.operation == Operation::Cas) return old == operand ? desired : old;
  if constexpr (sizeof(Word) < 16) {
    if (ir::is_float(update.type)) return update_float(update, old, operand, global);
  }
  const auto less = [&] {
    const Word bias = ir::is_signed(update.type) ? Word{1} << (kWidth<Word> - 1) : 0;
    return (old ^ bias) < (operand ^ bias);
  };
  switch (update.operation) {
      // clang-format off
    case Operation::Add: return old + operand;
    case Operation::And: return old & operand;
    case Operation::Or: return old | operand;
    case Operation::Xor: return old ^ operand;
    case Operation::Min: return less() ? old : operand;
    case Operation::Max: return less() ? operand : old;
    case Operation::Inc: return old >= operand ? 0 : old + 1;
    default: return old == 0 || old > operand ? operand : old - 1;
      // clang-format on
  }
}

template <class Word>
Word compare_and_swap(Word* place, Word expected, Word desired) {
  return __sync_val_compare_and_swap(place, expected, desired);
}

[[gnu::target("cx16")]] U128 compare_and_swap(U128* place, U128 expected, U128 desired) {
  return __sync_val_compare_and_swap(place, expected, desired);
}

/// Replaces a word with `change(word)` in one step. `change` may be called several times; the last one counts.
template <class Word, class Change>
void modify(std::byte* bytes, bool global, Change change) {
  auto* place = reinterpret_cast<Word*>(bytes);
  if (!global) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    word = change(word);
    return void(std::memcpy(bytes, &word, sizeof word));
  }
  Word seen;
  if constexpr (sizeof(Word) == 16) {
    seen = compare_and_swap(place, Word{0}, Word{0});
  } else {
    seen = __atomic_load_n(place, __ATOMIC_ACQUIRE);
  }
  for (Word changed = change(seen); changed != seen; changed = change(seen)) {
    const Word expected = seen;
    seen = compare_and_swap(place, expected, changed);
    if (seen == expected) return;
  }
}

struct QuadInput {
  Input<U64> low;
  Input<U64> high;

  U128 operator[](unsigned lane) const { return U128{high[lane]} << 64 | low[lane]; }
};

template <class Word>
auto read(const WarpState& warp, Slot slot) {
  if constexpr (sizeof(Word) == 16) {
    return QuadInput{{warp, slot}, {warp, slot.after(sizeof(Row<U64>))}};
  } else {
    return Input<Word>(warp, slot);
  }
}

template <class Word>
void write(const WarpState& warp, Slot slot, unsigned lane, Word value) {
  if constexpr (sizeof(Word) == 16) {
    write(warp, slot, lane, U64(value));
    write(warp, slot.after(sizeof(Row<U64>)), lane, U64(value >> 64));
  } else {
    warp.row<LaneOf<Word>>(slot)[lane] = value;
  }
}

/// Takes from `rest` its first lane, and those after it that have the same address.
LaneMask take_run(const Located& located, LaneMask& rest) {
  const LaneMask before = rest;
  do {
    rest &= rest - 1;
  } while (rest != 0 && located.bytes[first_lane(rest)] == located.bytes[first_lane(before)]);
  return before & ~rest;
}

/// Sums are nearly all that programs use, and have routines of their own.
enum class Kind : U8 { IntegerSum, FloatSum, Other };

struct Atomic {
  struct Element {
    Slot result;
    Slot operand;
  };

  AtomicUpdate update;
  Address address;
  std::vector<Element> elements;
  Slot desired;

  /// Neighbouring lanes with one address take their turns inside a single host atomic.
  template <class Word, Kind Is>
  void exchange(const WarpState& warp, const Located& located, unsigned element, Row<Word>& olds) const {
    const AtomicUpdate how =
        Is == Kind::Other ? update : AtomicUpdate{Operation::Add, Is == Kind::FloatSum ? Type::F32 : Type::U64};
    const auto operands = read<Word>(warp, elements[element].operand);
    const auto desires = read<Word>(warp, desired);
    for (LaneMask rest = located.lanes; rest != 0;) {
      const bool global = has_lane(located.global, first_lane(rest));
      std::byte* place = located.bytes[first_lane(rest)];
      const LaneMask run = take_run(located, rest);
      const auto take_turns = [&](Word word) {
        for (const unsigned lane : EachLane(run)) {
          olds[lane] = word;
          word = updated(how, word, operands[lane], desires[lane], global);
        }
        return word;
      };
      if constexpr (Is == Kind::IntegerSum) {
        if (global) {
          take_turns(__atomic_fetch_add(reinterpret_cast<Word*>(place), take_turns(0), __ATOMIC_SEQ_CST));
          continue;
        }
      }
      modify<Word>(place + element * sizeof(Word), global, take_turns);
    }
  }

  template <class Word, Kind Is = Kind::Other>
  [[gnu::flatten]] static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<Atomic>();
    const auto count = unsigned(self.elements.size());
    const Located located = locate(step, warp, lanes, evaluate(self.address, warp),
                                   {events::AccessKind::Atomic, self.address.space, U32(count * sizeof(Word))});
    std::array<Row<Word>, 16 / sizeof(Word)> olds;
    for (unsigned element = 0; element < count; ++element) {
      self.exchange<Word, Is>(warp, located, element, olds[element]);
    }

    if (warp.observer != nullptr) {
      LaneMask written = located.lanes;
      for (const unsigned lane : EachLane(self.update.operation == Operation::Cas ? located.lanes : 0)) {
        if (olds[0][lane] != read<Word>(warp, self.elements[0].operand)[lane]) written &= ~lane_bit(lane);
      }
      warp.observer->on_atomic_done(site_of(step, warp, lanes), written);
    }
    for (unsigned element = 0; element < count; ++element) {
      for (const unsigned lane : EachLane(lanes)) {
        write<Word>(warp, self.elements[element].result, lane, has_lane(located.lanes, lane) ? olds[element][lane] : 0);
      }
    }
  }
};

Routine routine_of(AtomicUpdate update) {
  const unsigned bytes = ir::bytes_of(update.type);
  if (update.operation == Operation::Add && update.type == Type::F32) return Atomic::run<U32, Kind::FloatSum>;
  if (update.operation == Operation::Add && !ir::is_float(update.type)) {
    return bytes == 4 ? Atomic::run<U32, Kind::IntegerSum> : Atomic::run<U64, Kind::IntegerSum>;
  }
  if (bytes == 16) return Atomic::run<U128>;
  return bytes == 2 ? Atomic::run<U16> : bytes == 4 ? Atomic::run<U32> : Atomic::run<U64>;
}

template <class Word>
void apply_to_each(AtomicUpdate update, std::byte* target, const std::byte* operands, std::size_t bytes, bool global) {
  for (std::size_t offset = 0; offset < bytes; offset += sizeof(Word)) {
    Word operand;
    std::memcpy(&operand, operands + offset, sizeof operand);
    modify<Word>(target + offset, global, [&](Word old) { return updated<Word>(update, old, operand, 0, global); });
  }
}

}  // namespace

void AtomicUpdate::apply(std::byte* target, const std::byte* operands, std::size_t bytes, bool global) const {
  const unsigned bits = ir::bits_of(type);
  (bits == 16   ? apply_to_each<U16>
   : bits == 32 ? apply_to_each<U32>
                : apply_to_each<U64>)(*this, target, operands, bytes, global);
}

Step bind_atomic(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const unsigned bytes = ir::bytes_of(instruction.type());
  const unsigned lane_bytes = std::max(bytes, 4U);
  if (instruction.access_bytes() > 16) binder.refuse();

  Atomic atomic{{instruction.operation, instruction.type()}, binder.address(instruction.sources[0], instruction.space)};
  for (unsigned element = 0; element < instruction.vector_width; ++element) {
    const ir::Operand result = instruction.opcode == Opcode::Atom ? instruction.destinations[element] : ir::Operand{};
    atomic.elements.push_back({binder.destination(result, lane_bytes, ir::is_signed(instruction.type())),
                               binder.source(instruction.sources[1 + element], lane_bytes)});
  }
  atomic.desired = instruction.operation == Operation::Cas ? binder.source(instruction.sources[2], lane_bytes)
                                                           : atomic.elements[0].operand;
  return {.run = routine_of(atomic.update), .data = binder.keep(std::move(atomic))};
}

}  // namespace warpsim::exec::isa
