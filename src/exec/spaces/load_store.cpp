// `ld` and `st`. The common cases are inline: a half-warp at one address or at consecutive ones, inside the window
// where the instruction went last time. Then comes a loop over the lanes, and for whatever is left, `locate`.

#include "exec/spaces/load_store.hpp"

#include "exec/simt/block.hpp"
#include "exec/spaces/half_warps.hpp"
#include "exec/spaces/scattered.hpp"

namespace warpsim::exec {
namespace {

using events::AccessKind;
using Shape = events::HalfWarp::Shape;

/// How the bytes of one lane lie among the registers.
struct Layout {
  AccessKind kind = AccessKind::Load;
  std::uint8_t element_bytes = 4;  ///< A 128-bit element is two of 8.
  std::uint8_t count = 1;
  bool is_signed = false;
  std::uint8_t skipped = 0;  ///< One bit for each element that a store leaves out.
  std::array<Slot, 8> values{};

  std::uint32_t bytes() const { return element_bytes * count; }
};

template <class Element>
using RegisterOf = std::conditional_t<sizeof(Element) == 8, std::uint64_t, std::uint32_t>;

template <AccessKind Kind, class Element>
void move_element(std::byte* memory, RegisterOf<Element>& value) {
  if constexpr (Kind == AccessKind::Load) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a signed load extends its sign
    value = static_cast<RegisterOf<Element>>(*reinterpret_cast<const Element*>(memory));
  } else {
    *reinterpret_cast<Element*>(memory) = static_cast<Element>(value);
  }
}

void move_lane(const Layout& layout, const WarpState& warp, unsigned lane, std::byte* memory) {
  for (unsigned n = 0; n < layout.count; ++n, memory += layout.element_bytes) {
    std::byte* value = warp.bytes(layout.values[n]) + lane * std::max<unsigned>(layout.element_bytes, 4);
    if (layout.kind == AccessKind::Store) {
      if (!has_lane(layout.skipped, n)) std::memcpy(memory, value, layout.element_bytes);
      continue;
    }
    const bool is_negative = layout.is_signed && memory[layout.element_bytes - 1] >= std::byte{0x80};
    std::memset(value, is_negative ? 0xff : 0, 4);
    std::memcpy(value, memory, layout.element_bytes);
  }
}

/// Makes the instruction's window the memory around an address that has just been accepted.
void remember(Block& block, AccessMode mode, std::uint64_t address) {
  if (mode.window < Windows::kFirstGlobal) return;
  Window& window = block.windows.all[mode.window];
  if (const ir::Space space = space_of(address); space != ir::Space::Global) {
    // A store must not find the parameters in a window that it shares with a load.
    if (space == ir::Space::Param) return;
    window = block.windows.all[Windows::index_for(space, 0)];
    window.begin = generic_base(space);
  } else if (const std::optional<memory::Range> mapping = block.mapping_at(address)) {
    window = {mapping->begin, mapping->size, memory::host_pointer(mapping->begin)};
  }
}

void give_zeros(const Step& step, const WarpState& warp, LaneMask lanes) {
  const auto& layout = step.kept<Layout>();
  std::array<std::byte, 64> zeros{};
  if (layout.kind != AccessKind::Load) return;
  for (const unsigned lane : EachLane(lanes)) move_lane(layout, warp, lane, zeros.data());
}

[[gnu::noinline]] void move_located(const Step& step, Warp& warp, LaneMask lanes, bool told) {
  const auto mode = step.mode<AccessMode>();
  const auto& layout = step.kept<Layout>();
  const AddressRow addresses = evaluate({step.slots[0], mode.wide, mode.space, mode.offset}, warp);
  const Located located = locate(step, warp, lanes, addresses, {layout.kind, mode.space, layout.bytes(), 0, told});
  for (const unsigned lane : EachLane(located.lanes)) move_lane(layout, warp, lane, located.bytes[lane]);
  give_zeros(step, warp, lanes & ~located.lanes);
  if (located.lanes != 0) remember(*warp.home, mode, addresses[first_lane(located.lanes)]);
}

/// Tells the observer of an access that is not generic. Returns the lanes that go ahead.
template <class Cpu>
LaneMask tell(const Step& step, const Warp& warp, LaneMask lanes) {
  const auto mode = step.mode<AccessMode>();
  const auto& layout = step.kept<Layout>();
  Row<std::uint64_t> addresses;
  if (mode.wide) {
    const auto* base = warp.row<std::uint64_t>(step.slots[0]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = base[lane] + mode.offset;
  } else {
    const auto* base = warp.row<std::uint32_t>(step.slots[0]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = std::uint32_t(base[lane] + mode.offset);
  }
  const events::Access access{site_of(step, warp, lanes),
                              layout.kind,
                              mode.space,
                              layout.bytes(),
                              warp.home,
                              addresses.lanes,
                              {shape_of<Cpu>(addresses.lanes, lanes & kWholeHalf, layout.bytes()),
                               shape_of<Cpu>(addresses.lanes + kHalf, lanes >> kHalf, layout.bytes())}};
  return warp.observer->on_access(access) & lanes;
}

[[WARPSIM_AVX512, gnu::flatten, gnu::noinline]] LaneMask tell_avx512(const Step& step, const Warp& warp,
                                                                     LaneMask lanes) {
  return tell<Avx512>(step, warp, lanes);
}

[[WARPSIM_AVX2, gnu::flatten, gnu::noinline]] LaneMask tell_avx2(const Step& step, const Warp& warp, LaneMask lanes) {
  return tell<Avx2>(step, warp, lanes);
}

/// For a warp that is scrutinised. Returns the lanes that are still to be moved, with nothing more to tell.
[[gnu::noinline]] LaneMask scrutinise(const Step& step, Warp& warp, LaneMask lanes) {
  const ir::Space space = step.mode<AccessMode>().space;
  if (warp.watch != nullptr || space == ir::Space::Generic || space == ir::Space::SharedCluster) {
    move_located(step, warp, lanes, true);
    return 0;
  }
  if (space == ir::Space::Param) return lanes;
  constexpr std::array kTellers{tell<Baseline>, tell_avx2, tell_avx512};
  const LaneMask allowed = kTellers[static_cast<unsigned>(warp.code->level)](step, warp, lanes);
  if (allowed != lanes) give_zeros(step, warp, lanes & ~allowed);
  return allowed;
}

template <AccessKind Kind, class Element, unsigned Count, class Base>
[[gnu::noinline]] void move_lanes(const Step& step, Warp& warp, LaneMask lanes) {
  constexpr std::uint64_t kBytes = sizeof(Element) * Count;
  const auto mode = step.mode<AccessMode>();
  const Window window = warp.home->windows.all[mode.window];
  if (window.size < kBytes) return move_located(step, warp, lanes, false);
  std::byte* const host = window.host + warp.index * kWarpSize * window.thread_stride;
  const auto* base = warp.row<Base>(step.slots[0]);
  std::array<RegisterOf<Element>*, Count> values;
  for (unsigned n = 0; n < Count; ++n) values[n] = warp.row<RegisterOf<Element>>(step.slots[n + 1]);

  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = first_lane(lanes);
    const std::uint64_t address = Base(base[lane] + mode.offset);
    if (address - window.begin > window.size - kBytes || address % kBytes != 0) [[unlikely]] {
      return move_located(step, warp, lanes, false);
    }
    std::byte* memory = host + (address - window.begin) + lane * window.thread_stride;
#pragma GCC unroll 4
    for (unsigned n = 0; n < Count; ++n) move_element<Kind, Element>(memory + n * sizeof(Element), values[n][lane]);
  }
}

template <AccessKind Kind, class Element, unsigned Count, class Base>
void by_lanes(const Step& step, WarpState& state, LaneMask lanes) {
  auto& warp = static_cast<Warp&>(state);
  if (warp.scrutinised) [[unlikely]]
    lanes = scrutinise(step, warp, lanes);
  if (lanes != 0) move_lanes<Kind, Element, Count, Base>(step, warp, lanes);
}

/// One word of 32 or 64 bits for each lane.
template <AccessKind Kind, class Word, class Base>
struct ByHalves {
  template <class Cpu>
  static void run(const Step& step, WarpState& state, LaneMask lanes) {
    auto& warp = static_cast<Warp&>(state);
    if (warp.scrutinised) [[unlikely]]
      lanes = scrutinise(step, warp, lanes);
    const auto mode = step.mode<AccessMode>();
    const Window& window = warp.home->windows.all[mode.window];
    if (window.thread_stride == 0) {
      const auto* base = warp.row<Base>(step.slots[0]);
      auto* values = warp.row<Word>(step.slots[1]);
      if (move_half<Cpu>(window, base, mode.offset, values, lanes & kWholeHalf)) lanes &= ~kWholeHalf;
      if (move_half<Cpu>(window, base + kHalf, mode.offset, values + kHalf, lanes >> kHalf)) lanes &= kWholeHalf;
      if (Row<Base> distances;
          lanes != 0 && (lanes & find_in_window<Cpu, Word>(window, base, mode.offset, distances)) == 0) {
        return move_each(lanes, [&, host = window.host](unsigned lane) {
          move_element<Kind, Word>(host + distances[lane], values[lane]);
        });
      }
    }
    if (lanes != 0) move_lanes<Kind, Word, 1, Base>(step, warp, lanes);
  }

  template <class Cpu>
  static bool move_half(const Window& window, const Base* base, std::int32_t offset, Word* values, LaneMask lanes) {
    if (lanes == 0) return true;
    const unsigned first = first_lane(lanes);
    const std::uint64_t address = Base(base[first] + offset);
    if (address % sizeof(Word) != 0) return false;
    // As a number, since the address is not yet known to be in the window.
    auto* words = memory::host_pointer<Word>(memory::address_of(window.host) + (address - window.begin));

    if ((lanes & ~HalfWarps<Cpu>::matching(base, Base(base[first] - first * sizeof(Word)), sizeof(Word))) == 0) {
      if (!window.holds(address, (std::bit_width(lanes) - first) * sizeof(Word))) return false;
      Kind == AccessKind::Load ? HalfWarps<Cpu>::copy(values, words - first, lanes)
                               : HalfWarps<Cpu>::copy(words - first, values, lanes);
      return true;
    }
    if ((lanes & ~HalfWarps<Cpu>::matching(base, base[first], 0)) != 0 || !window.holds(address, sizeof(Word)))
      return false;
    if constexpr (Kind == AccessKind::Load) {
      HalfWarps<Cpu>::fill(values, *words, lanes);
    } else {
      *words = values[std::bit_width(lanes) - 1];
    }
    return true;
  }
};

template <class Word>
struct LoadParameter {
  template <class Cpu>
  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    Word value;
    std::memcpy(&value, static_cast<Warp&>(warp).home->windows.all[Windows::kParam].host + step.mode_bits,
                sizeof value);
    HalfWarps<Cpu>::fill(warp.row<Word>(step.slots[0]), value, lanes & kWholeHalf);
    HalfWarps<Cpu>::fill(warp.row<Word>(step.slots[0]) + kHalf, value, lanes >> kHalf);
  }
};

void by_locating(const Step& step, WarpState& warp, LaneMask lanes) {
  move_located(step, static_cast<Warp&>(warp), lanes, true);
}

template <AccessKind Kind, class Element, class Base>
Routine routine_by_count(const Layout& layout, CpuLevel level) {
  if (layout.count == 2) return by_lanes<Kind, Element, 2, Base>;
  if (layout.count == 4) return by_lanes<Kind, Element, 4, Base>;
  if constexpr (sizeof(Element) >= 4) return routine_for<ByHalves<Kind, Element, Base>>(level);
  return by_lanes<Kind, Element, 1, Base>;
}

template <AccessKind Kind, class Base>
Routine routine_by_element(const Layout& layout, CpuLevel level) {
  if constexpr (Kind == AccessKind::Load) {
    if (layout.is_signed && layout.element_bytes == 1) return routine_by_count<Kind, std::int8_t, Base>(layout, level);
    if (layout.is_signed && layout.element_bytes == 2) return routine_by_count<Kind, std::int16_t, Base>(layout, level);
  }
  if (layout.element_bytes == 1) return routine_by_count<Kind, std::uint8_t, Base>(layout, level);
  if (layout.element_bytes == 2) return routine_by_count<Kind, std::uint16_t, Base>(layout, level);
  if (layout.element_bytes == 4) return routine_by_count<Kind, std::uint32_t, Base>(layout, level);
  return routine_by_count<Kind, std::uint64_t, Base>(layout, level);
}

Routine choose_routine(const Layout& layout, bool wide, CpuLevel level) {
  if (layout.count > 4 || layout.skipped != 0) return by_locating;
  if (layout.kind == AccessKind::Load) {
    return wide ? routine_by_element<AccessKind::Load, std::uint64_t>(layout, level)
                : routine_by_element<AccessKind::Load, std::uint32_t>(layout, level);
  }
  return wide ? routine_by_element<AccessKind::Store, std::uint64_t>(layout, level)
              : routine_by_element<AccessKind::Store, std::uint32_t>(layout, level);
}

Layout bind_values(OperandBinder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const bool loads = instruction.opcode == ir::Opcode::Ld;
  const unsigned lane_bytes = lane_bytes_of(instruction.type());
  if (instruction.access_bytes() > 32 || lane_bytes == 0) binder.refuse();
  Layout layout{.kind = loads ? AccessKind::Load : AccessKind::Store,
                .element_bytes = static_cast<std::uint8_t>(std::min(ir::bytes_of(instruction.type()), 8U)),
                .count = 0,
                .is_signed = ir::is_signed(instruction.type())};
  for (unsigned n = 0; n < instruction.vector_width; ++n) {
    const ir::Operand& operand = loads ? instruction.destinations[n] : instruction.sources[n + 1];
    const Slot slot =
        loads ? binder.destination(operand, lane_bytes, layout.is_signed) : binder.source(operand, lane_bytes);
    for (unsigned part = 0; part < lane_bytes; part += 8) {
      if (!loads && operand.kind == ir::OperandKind::Sink) layout.skipped |= lane_bit(layout.count);
      layout.values[layout.count++] = slot.after(part * kWarpSize);
    }
  }
  return layout;
}

}  // namespace

std::optional<std::uint32_t> parameter_offset(const Code& code, const ir::Instruction& instruction) {
  const ir::Operand& address = instruction.sources[0];
  if (instruction.opcode != ir::Opcode::Ld || instruction.space != ir::Space::Param ||
      address.kind != ir::OperandKind::Variable) {
    return std::nullopt;
  }
  const std::uint64_t offset = code.variable_addresses[address.index] + address.offset;
  if (!memory::Range{0, code.kernel.parameter_bytes}.contains(offset, instruction.access_bytes())) return std::nullopt;
  return offset;
}

Step bind_load_store(OperandBinder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const Layout layout = bind_values(binder);
  const std::optional<std::uint32_t> parameter = parameter_offset(binder.code(), instruction);
  if (parameter && layout.count == 1 && layout.element_bytes >= 4) {
    return {.run = layout.element_bytes == 4 ? routine_for<LoadParameter<std::uint32_t>>(binder.level())
                                             : routine_for<LoadParameter<std::uint64_t>>(binder.level()),
            .slots = {layout.values[0]},
            .mode_bits = *parameter};
  }

  const Address address = binder.address(instruction.sources[0], instruction.space);
  if (!std::in_range<std::int32_t>(address.offset)) binder.refuse("its offset needs more than 32 bits");
  Step step{.run = choose_routine(layout, address.wide, binder.level()),
            .slots = {address.base, layout.values[0], layout.values[1], layout.values[2], layout.values[3]},
            .data = binder.keep(layout)};
  step.set_mode(AccessMode{static_cast<std::int32_t>(address.offset),
                           static_cast<std::uint8_t>(Windows::index_for(address.space, binder.next_access())),
                           address.space, address.wide});
  return step;
}

}  // namespace warpsim::exec
