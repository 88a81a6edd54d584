#include "jit/frame.hpp"

#include <algorithm>

#include "exec/simt/block.hpp"

namespace warpsim::jit {
namespace {

std::ptrdiff_t distance(const void* from, const void* to) {
  return static_cast<const std::byte*>(to) - static_cast<const std::byte*>(from);
}

const exec::SpecialRow* find_row(const std::vector<exec::SpecialRow>& rows, const ir::Operand& operand) {
  const auto row = std::ranges::find_if(rows, [&](const exec::SpecialRow& each) {
    return each.operand.index == operand.index && each.operand.bits == operand.bits &&
           each.lane_bytes == exec::lane_bytes_of(operand.type) && each.lane_bytes != 0;
  });
  return row != rows.end() ? &*row : nullptr;
}

const exec::SpecialRow* find_uniform_row(const exec::Code& code, const ir::Operand& operand) {
  const exec::SpecialRow* row = find_row(code.block_rows, operand);
  return row != nullptr ? row : find_row(code.launch_rows, operand);
}

}  // namespace

Home home_of(const exec::Code& code, InputId id) {
  if (id < code.registers.size()) return {code.registers[id], ir::bits_of(code.kernel.registers[id].type)};
  const exec::SpecialRow& row = code.thread_rows[id - code.registers.size()];
  return {row.slot, row.lane_bytes * 8};
}

std::optional<InputId> input_of(const exec::Code& code, const ir::Operand& operand) {
  if (operand.is_register() && home_of(code, operand.index).bits <= 64) return operand.index;
  const exec::SpecialRow* row =
      operand.kind == ir::OperandKind::Special ? find_row(code.thread_rows, operand) : nullptr;
  if (row == nullptr) return std::nullopt;
  return code.registers.size() + (row - code.thread_rows.data());
}

WarpLayout::WarpLayout(const exec::Warp& warp)
    : banks(distance(&warp, &warp.banks)),
      lanes(distance(&warp, &warp.current.lanes)),
      meeting(distance(&warp, &warp.meeting)),
      fuel(distance(&warp, &warp.fuel)),
      block(distance(&warp, &warp.home)),
      windows(distance(warp.home, &warp.home->windows.all)) {}

Frame::Frame(const exec::Code& of, const WarpLayout& layout, bool whole_warp, bool frugal)
    : code(of), warp(layout), is_frugal(frugal) {
  out.line("%registers = load ptr, ptr {}", field("%warp", warp.banks + exec::Slot::Registers * sizeof(void*)));
  out.line("%block_wide = load ptr, ptr {}", field("%warp", warp.banks + exec::Slot::BlockWide * sizeof(void*)));
  out.line("%block = load ptr, ptr {}", field("%warp", warp.block));
  if (!whole_warp) active = group = lanes_of(out.let("load i32, ptr {}", field("%warp", warp.lanes)));
}

Frame::Lanes Frame::lanes_of(const std::string& bits) {
  const std::string wide = out.let("zext i32 {} to i64", bits);
  Lanes lanes{false, bits, out.let("bitcast i32 {} to <32 x i1>", bits),
              out.let("call i64 @llvm.cttz(i64 {}, i1 true)", wide)};
  for (unsigned n = 0; n < 2; ++n) {
    Half& half = lanes.halves[n];
    const std::string own = out.let("and i64 {}, 65535", out.let("lshr i64 {}, {}", wide, 16 * n));
    half.is_idle = out.let("icmp eq i64 {}, 0", own);
    const std::string some = out.let("select i1 {}, i64 1, i64 {}", half.is_idle, own);
    half.first = out.let("call i64 @llvm.cttz(i64 {}, i1 true)", some);
    half.last = out.let("sub i64 63, {}", out.let("call i64 @llvm.ctlz(i64 {}, i1 true)", some));
  }
  return lanes;
}

void Frame::send_ahead(const Value& predicate, ir::Pc target) {
  const std::string going =
      out.let("and i32 {}, {}", active.bits, out.let("bitcast <32 x i1> {} to i32", out.spread(predicate)));
  std::string& there = waiting_.try_emplace(target, "0").first->second;
  there = out.let("or i32 {}, {}", there, going);
  active = lanes_of(out.let("xor i32 {}, {}", active.bits, going));
}

void Frame::take_in_waiting_lanes() {
  const auto here = waiting_.extract(pc);
  if (here) active = is_parted() ? lanes_of(out.let("or i32 {}, {}", active.bits, here.mapped())) : group;
}

/// Whether a waiting lane may yet read the register.
bool Frame::is_awaited(ir::RegisterId id) const {
  return std::ranges::any_of(
      waiting_, [&](const auto& lanes) { return code.liveness.is_live_in(code.kernel.block_of[lanes.first], id); });
}

std::string Frame::field(std::string_view object, std::ptrdiff_t offset) {
  return out.let("getelementptr i8, ptr {}, i64 {}", object, offset);
}

std::string Frame::window_field(std::uint32_t window, std::size_t offset, std::string_view type) {
  return out.let("load {}, ptr {}", type, field("%block", warp.windows + window * sizeof(exec::Window) + offset));
}

std::string Frame::row(exec::Slot slot) {
  const bool is_own = (slot.bits & exec::Slot::kBankBits) == exec::Slot::Registers;
  return field(is_own ? "%registers" : "%block_wide", slot.bits & ~exec::Slot::kBankBits);
}

bool Frame::can_read(const ir::Operand& operand) const {
  if (operand.selector.count != 0) return false;
  switch (operand.kind) {
    case ir::OperandKind::Register:
    case ir::OperandKind::Special:
      if (const std::optional<InputId> id = input_of(code, operand)) return held.contains(*id);
      return !operand.is_register() && find_uniform_row(code, operand) != nullptr;
    case ir::OperandKind::Variable: {
      const ir::Variable& variable = code.kernel.variables[operand.index];
      return variable.space != ir::Space::Local || variable.function == 0;
    }
    default:
      return operand.is_immediate();
  }
}

Value Frame::read_special(const ir::Operand& operand) {
  const exec::SpecialRow& special = *find_uniform_row(code, operand);
  return uniform(special.lane_bytes * 8, out.let("load i{}, ptr {}", special.lane_bytes * 8, row(special.slot)));
}

Value Frame::read(const ir::Operand& operand, unsigned bits, bool keeps_host_nans) {
  Value value;
  if (const std::optional<InputId> id = input_of(code, operand)) {
    value = held.at(*id).value.names[0].empty() ? load(*id) : held.at(*id).value;
    if (!keeps_host_nans) value = out.settle(value);
  } else if (operand.kind == ir::OperandKind::Special) {
    value = read_special(operand);
  } else if (operand.kind == ir::OperandKind::Variable) {
    value = immediate(bits, code.variable_addresses[operand.index] + (operand.is_address ? 0 : operand.offset));
  } else {
    value = immediate(bits, operand.bits);
  }
  if (!operand.negated) return resize(value, bits, false);
  return out.apply(1, {value}, [&](Types types, const Builder::Names& names) {
    return out.let("xor {} {}, {}", types.integer(1), names[0], types.constant(1, 1));
  });
}

void Frame::write(const ir::Operand& operand, Value value, bool is_signed) {
  if (!operand.is_register()) return;
  const unsigned bits = home_of(code, operand.index).bits;
  if (bits != value.bits) value = resize(out.settle(value), bits, is_signed);
  if (is_awaited(operand.index)) {
    const auto before = held.find(operand.index);
    const bool is_in_row = before == held.end() || before->second.value.names[0].empty();
    const std::string old = out.spread(is_in_row ? load(operand.index) : out.settle(before->second.value));
    value = varying(bits, out.let("select <32 x i1> {0}, <32 x i{1}> {2}, <32 x i{1}> {3}", active.mask, bits,
                                  out.spread(out.settle(value)), old));
  }
  held[operand.index] = {std::move(value), true};
}

Value Frame::resize(const Value& value, unsigned bits, bool is_signed) {
  if (bits == value.bits) return value;
  const char* extend = is_signed ? "sext" : "zext";
  const auto convert = [&](Types types, const Builder::Names& names) {
    return out.let("{} {} {} to {}", bits < value.bits ? "trunc" : extend, types.integer(value.bits), names[0],
                   types.integer(bits));
  };
  if (value.shape.stride == 0 || bits < 32) return out.apply(bits, {value}, convert);

  Value result{value.shape, bits};
  std::string is_exact = "true";
  for (unsigned n = 0; n < 2; ++n) {
    if (bits == 32) {
      result.names[n] = convert({}, {value.names[n]});
      continue;
    }
    const auto base_seen_from = [&](const std::string& lane) {
      const std::string distance = out.let("mul i64 {}, {}", lane, value.shape.stride);
      const std::string narrow = out.let("add i32 {}, {}", value.names[n], out.let("trunc i64 {} to i32", distance));
      return out.let("sub i64 {}, {}", convert({}, {narrow}), distance);
    };
    result.names[n] = base_seen_from(active.halves[n].first);
    const std::string agrees = out.let("icmp eq i64 {}, {}", result.names[n], base_seen_from(active.halves[n].last));
    is_exact = out.let("and i1 {}, {}", is_exact, agrees);
  }
  if (bits == 64) require(is_exact);
  return result;
}

Value Frame::load(InputId id) {
  const auto [slot, bits] = home_of(code, id);
  Value value;
  if (bits == 1) {
    value = varying(1, out.let("bitcast i32 {} to <32 x i1>", out.let("load i32, ptr {}", row(slot))));
  } else {
    const unsigned stored = std::max(bits, 32U);
    value = resize(varying(stored, out.let("load <32 x i{}>, ptr {}, align 64", stored, row(slot))), bits, false);
  }
  held[id] = {value};
  return value;
}

std::string Frame::load_as(InputId id, Shape shape) {
  if (shape == kVarying) {
    is_frugal ? leave_in_row(id) : void(load(id));
    return "true";
  }
  const Value whole = load(id);
  const Home home = home_of(code, id);
  const auto lane_value = [&](const std::string& lane) {
    return out.let("load i{}, ptr {}", home.bits,
                   out.let("getelementptr i{}, ptr {}, i64 {}", std::max(home.bits, 32U), row(home.slot), lane));
  };

  Value value{shape, home.bits};
  if (shape.kind == Shape::Uniform) {
    value = uniform(home.bits, home.bits == 1 ? any(whole) : lane_value(active.first));
  } else {
    for (unsigned n = 0; n < 2; ++n) {
      const Value distance =
          resize(uniform(64, out.let("mul i64 {}, {}", active.halves[n].first, shape.stride)), home.bits, false);
      const std::string first = lane_value(out.let("add i64 {}, {}", active.halves[n].first, 16 * n));
      value.names[n] = out.let("sub i{} {}, {}", home.bits, first, distance.names[0]);
    }
  }
  held[id] = {value};
  const std::string differs = out.let("icmp ne <32 x i{}> {}, {}", home.bits, whole.names[0], out.spread(value));
  return out.let("xor i1 {}, true", any(varying(1, differs)));
}

void Frame::store(InputId id) {
  const auto entry = held.find(id);
  if (entry == held.end() || !entry->second.is_dirty) return;
  entry->second.is_dirty = false;
  const auto [slot, bits] = home_of(code, id);
  const Value value = out.settle(entry->second.value);
  const std::string address = row(slot);

  if (bits == 1) {
    std::string set = value.shape == Shape() ? out.let("sext i1 {} to i32", value.names[0])
                                             : out.let("bitcast <32 x i1> {} to i32", value.names[0]);
    if (!group.is_whole) {
      const std::string old = out.let("load i32, ptr {}", address);
      set = out.let("xor i32 {}, {}", old, out.let("and i32 {}, {}", group.bits, out.let("xor i32 {}, {}", old, set)));
    }
    return out.line("store i32 {}, ptr {}", set, address);
  }
  const unsigned stored = std::max(bits, 32U);
  std::string lanes = out.spread(resize(value, stored, false));
  if (!group.is_whole) {  // a blend, since a masked store would hold up the next load of the row
    const std::string old = out.let("load <32 x i{}>, ptr {}, align 64", stored, address);
    lanes = out.let("select <32 x i1> {0}, <32 x i{1}> {2}, <32 x i{1}> {3}", group.mask, stored, lanes, old);
  }
  out.line("store <32 x i{}> {}, ptr {}, align 64", stored, lanes, address);
}

std::string Frame::any(const Value& predicate) {
  if (predicate.shape == Shape()) return predicate.names[0];
  const std::string set = out.let("bitcast <32 x i1> {} to i32", predicate.names[0]);
  return out.let("icmp ne i32 {}, 0", out.let("and i32 {}, {}", set, active.bits));
}

void Frame::flush(ir::Pc at) {
  for (const ir::RegisterId id : code.liveness.live_before(at)) store(id);
}

void Frame::leave(ir::Pc at, std::uint32_t flags) {
  const std::map<InputId, Held> before = held;
  flush(at);
  for (const auto& [target, lanes] : waiting_) {
    flush(target);
    out.line("call void %part(ptr %warp, i32 {}, i32 {})", lanes, target);
  }
  out.line("ret i32 {}", static_cast<std::int32_t>(at | flags));
  held = before;
}

void Frame::require(std::string condition) {
  if (is_parted()) condition = out.let("or i1 {}, {}", condition, out.let("icmp eq i32 {}, 0", active.bits));
  if (is_frugal) flush(pc);
  const std::string holds = out.fresh("holds");
  const std::string fails = out.fresh("fails");
  out.line("br i1 {}, label %{}, label %{}, !prof !0\n{}:", condition, holds, fails, fails);
  leave(pc);
  out.line("{}:", holds);
}

}  // namespace warpsim::jit
