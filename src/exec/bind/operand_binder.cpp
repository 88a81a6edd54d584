#include "exec/bind/operand_binder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "exec/simt/block.hpp"
#include "exec/simt/special_registers.hpp"

namespace warpsim::exec {
namespace {

constexpr std::uint32_t kWideRowBytes = 8 * kWarpSize;

struct Widths {
  std::uint8_t to;
  std::uint8_t from;
  bool is_signed;
};

template <class To, class From>
void copy_lanes(const Step& step, WarpState& warp, LaneMask lanes) {
  auto* to = warp.row<To>(step.slots[0]);
  const auto* from = warp.row<From>(step.slots[1]);
  for (const unsigned lane : EachLane(lanes)) to[lane] = static_cast<To>(from[lane]);
}

Step resize(Slot to, Slot from, Widths widths) {
  Routine routine =
      widths.from == 4 ? copy_lanes<std::uint32_t, std::uint32_t> : copy_lanes<std::uint32_t, std::uint64_t>;
  if (widths.to >= 8 && widths.from >= 8) {
    routine = copy_lanes<std::uint64_t, std::uint64_t>;
  } else if (widths.to >= 8) {
    routine = widths.is_signed ? copy_lanes<std::int64_t, std::int32_t> : copy_lanes<std::uint64_t, std::uint32_t>;
  }
  return {.run = routine, .slots = {to, from}};
}

Step copy_predicate(Slot to, Slot from, bool negated) {
  Step copy{.slots = {to, from}};
  copy.set_mode<LaneMask>(negated ? kAllLanes : 0);
  copy.run = [](const Step& step, WarpState& warp, LaneMask lanes) {
    warp.set_predicate(step.slots[0], warp.predicate(step.slots[1]) ^ step.mode<LaneMask>(), lanes);
  };
  return copy;
}

template <class Lane>
void frame_address(const Step& step, WarpState& warp, LaneMask /*lanes*/) {
  std::fill_n(warp.row<Lane>(step.slots[0]), kWarpSize, warp.frame + step.mode<std::uint64_t>());
}

template <class Lane>
void read_clock(const Step& step, WarpState& warp, LaneMask /*lanes*/) {
  const std::uint64_t value = special_value(step.kept<ir::Operand>(), static_cast<Warp&>(warp), 0);
  std::fill_n(warp.row<Lane>(step.slots[0]), kWarpSize, value);
}

}  // namespace

OperandBinder::OperandBinder(Code& code) : code_(code), carry_(take_registers(sizeof(CacheLine))) {}

void OperandBinder::begin(ir::Pc pc, bool through_scratch) {
  pc_ = pc;
  through_scratch_ = through_scratch;
  scratch_used_ = 0;
  members_.reset();
}

Sequence OperandBinder::finish(Step step) {
  step.pc = pc_;
  sequence_.main = step;
  return std::exchange(sequence_, {});
}

Slot OperandBinder::take_registers(std::uint32_t bytes) {
  return Slot{std::exchange(code_.register_bytes, code_.register_bytes + bytes)};
}

Slot OperandBinder::scratch() {
  if (scratch_used_ == scratch_.size()) scratch_.push_back(take_registers(2 * kWideRowBytes));
  return scratch_[scratch_used_++];
}

Slot OperandBinder::computed(Step step) {
  step.slots[0] = scratch();
  sequence_.before.push_back(step);
  return step.slots[0];
}

Slot OperandBinder::constant(std::uint64_t bits, unsigned lane_bytes) {
  if (lane_bytes <= 4) bits &= UINT32_MAX;
  const auto [entry, is_new] = constants_.try_emplace({bits, lane_bytes});
  if (is_new) {
    const std::size_t first = code_.constants.size();
    code_.constants.resize(first + lane_bytes * kWarpSize / sizeof(CacheLine));
    auto* row = reinterpret_cast<std::byte*>(&code_.constants[first]);
    const unsigned stride = std::min(lane_bytes, 8U);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) std::memcpy(row + lane * stride, &bits, stride);
    entry->second = Slot{static_cast<std::uint32_t>(first * sizeof(CacheLine)) | Slot::Constants};
  }
  return entry->second;
}

Slot OperandBinder::constant_predicate(bool value) { return constant(value ? kAllLanes : 0, 4); }

Slot OperandBinder::special(const ir::Operand& operand, unsigned lane_bytes) {
  const Lifetime lifetime = lifetime_of(operand.special());
  if (lifetime == Lifetime::Instant) {
    return computed(
        {.run = lane_bytes == 4 ? read_clock<std::uint32_t> : read_clock<std::uint64_t>, .data = keep(operand)});
  }
  std::vector<SpecialRow>* rows = &code_.launch_rows;
  if (lifetime != Lifetime::Launch) rows = lifetime == Lifetime::Thread ? &code_.thread_rows : &code_.block_rows;
  for (const SpecialRow& row : *rows) {
    if (row.operand.index == operand.index && row.operand.bits == operand.bits && row.lane_bytes == lane_bytes) {
      return row.slot;
    }
  }

  const std::uint32_t bytes = std::max(lane_bytes, 4U) * kWarpSize;
  const Slot slot = lifetime == Lifetime::Thread
                        ? take_registers(bytes)
                        : Slot{std::exchange(code_.block_wide_bytes, code_.block_wide_bytes + bytes) | Slot::BlockWide};
  rows->push_back({operand, lane_bytes, slot});
  code_.uses_reserved_shared |= names_reserved_shared(operand.special());
  return slot;
}

Slot OperandBinder::variable(const ir::Operand& operand, unsigned lane_bytes) {
  const ir::Variable& variable = code_.kernel.variables[operand.index];
  const std::uint64_t address = code_.variable_addresses[operand.index] + (operand.is_address ? 0 : operand.offset);
  if (variable.space != ir::Space::Local || variable.function == 0) return constant(address, lane_bytes);
  return computed(
      {.run = lane_bytes == 4 ? frame_address<std::uint32_t> : frame_address<std::uint64_t>, .mode_bits = address});
}

Slot OperandBinder::row_in_place(const ir::Operand& operand, unsigned lane_bytes) {
  switch (operand.kind) {
    case ir::OperandKind::Register: {
      const unsigned own = lane_bytes_of(code_.kernel.registers[operand.index].type);
      if (own == lane_bytes || (own > 8 && lane_bytes == 8)) return code_.registers[operand.index];
      if (own == 0 || lane_bytes > 8) refuse("an operand has the wrong size");
      return computed(resize({}, code_.registers[operand.index], {std::uint8_t(lane_bytes), std::uint8_t(own), false}));
    }
    case ir::OperandKind::Immediate:
      return constant(operand.bits, lane_bytes);
    case ir::OperandKind::Special:
      return special(operand, lane_bytes);
    case ir::OperandKind::Variable:
      return variable(operand, lane_bytes);
    case ir::OperandKind::Function:
      return constant(code_.kernel.functions[operand.index].address, lane_bytes);
    case ir::OperandKind::Sink:
      return constant(0, lane_bytes);
    case ir::OperandKind::Label:
      break;
  }
  refuse("a label is no value");
}

Slot OperandBinder::source(const ir::Operand& operand, unsigned lane_bytes) {
  const Slot slot = row_in_place(operand, lane_bytes);
  if (!through_scratch_) return slot;
  return computed(resize({}, slot, {std::uint8_t(lane_bytes), std::uint8_t(lane_bytes), false}));
}

Slot OperandBinder::destination(const ir::Operand& operand, unsigned lane_bytes, bool is_signed) {
  if (!operand.is_register()) return sink();
  const unsigned own = lane_bytes_of(code_.kernel.registers[operand.index].type);
  if (own == lane_bytes && !through_scratch_) return code_.registers[operand.index];
  if (own == 0 || own > 8 || lane_bytes > 8) refuse("an operand has the wrong size");
  const Slot result = scratch();
  sequence_.after.push_back(
      resize(code_.registers[operand.index], result, {std::uint8_t(own), std::uint8_t(lane_bytes), is_signed}));
  return result;
}

Slot OperandBinder::source_predicate(const ir::Operand& operand) {
  Slot slot;
  if (operand.kind == ir::OperandKind::Special) {
    slot = special(operand, 0);
  } else if (operand.is_immediate()) {
    slot = constant_predicate(operand.bits != 0);
  } else if (operand.is_register() && code_.kernel.registers[operand.index].type == ir::Type::Pred) {
    slot = code_.registers[operand.index];
  } else {
    refuse("an operand is no predicate");
  }
  return operand.negated || through_scratch_ ? computed(copy_predicate({}, slot, operand.negated)) : slot;
}

Slot OperandBinder::destination_predicate(const ir::Operand& operand) {
  if (!operand.is_register()) return sink();
  if (code_.kernel.registers[operand.index].type != ir::Type::Pred) refuse("an operand is no predicate");
  if (!through_scratch_) return code_.registers[operand.index];
  const Slot result = scratch();
  sequence_.after.push_back(copy_predicate(code_.registers[operand.index], result, false));
  return result;
}

Address OperandBinder::address(const ir::Operand& operand, ir::Space space) {
  // A variable's name says which space it is in, whatever the instruction says.
  if (operand.kind == ir::OperandKind::Variable && space == ir::Space::Generic) {
    space = code_.kernel.variables[operand.index].space;
  }
  const bool wide = !operand.is_register() || lane_bytes_of(code_.kernel.registers[operand.index].type) == 8;
  return {row_in_place(operand, wide ? 8 : 4), wide, space, operand.is_address ? operand.offset : 0};
}

Error OperandBinder::refusal(std::string_view why) const {
  return Error("{}: `{}` is not supported{}{}", ir::describe_place(instruction(), code_.kernel),
               ir::mnemonic(instruction()), why.empty() ? "" : ": ", why);
}

const void* OperandBinder::hold(std::shared_ptr<const void> data) {
  return code_.kept.emplace_back(std::move(data)).get();
}

}  // namespace warpsim::exec
