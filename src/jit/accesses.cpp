#include "jit/accesses.hpp"

#include <algorithm>
#include <cstddef>

#include "exec/spaces/load_store.hpp"
#include "exec/spaces/windows.hpp"

namespace warpsim::jit {
namespace {

using ir::Opcode;
using ir::Space;

bool is_plain_access(const ir::Instruction& instruction) {
  return (instruction.opcode == Opcode::Ld || instruction.opcode == Opcode::St) &&
         instruction.order == ir::Order::Weak && !instruction.guard && ir::bits_of(instruction.type()) <= 64 &&
         instruction.vector_width <= 4 && instruction.space != Space::Local &&
         instruction.space != Space::SharedCluster;
}

exec::AccessMode mode_at(const exec::Code& code, ir::Pc pc) { return code.steps[pc].mode<exec::AccessMode>(); }

}  // namespace

bool Accesses::emit(const ir::Instruction& instruction) {
  const auto can_hold = [&](const ir::Operand& result) { return input_of(frame_.code, result).has_value(); };
  if (!is_plain_access(instruction) || !std::ranges::all_of(instruction.destinations, can_hold)) return false;
  if (load_parameter(instruction)) return true;

  const exec::AccessMode mode = mode_at(frame_.code, frame_.pc);
  if (mode.space == Space::Local) return false;
  const Value base = frame_.read(instruction.sources[0], mode.wide ? 64 : 32);
  const bool loads = instruction.opcode == Opcode::Ld;
  const bool is_consecutive = base.shape == Shape{Shape::Affine, static_cast<std::int32_t>(instruction.access_bytes())};
  if (!is_consecutive && !(loads && base.shape.is_flat())) return false;

  Pointers pointers = check(instruction, base).pointers;
  for (std::string& pointer : pointers) {
    pointer = frame_.field(pointer, mode.offset);
    if (frame_.is_parted()) {  // with no lanes nothing was checked, and the warp itself is safe to read
      const std::string is_idle = frame_.out.let("icmp eq i32 {}, 0", frame_.active.bits);
      pointer = frame_.out.let("select i1 {}, ptr %warp, ptr {}", is_idle, pointer);
    }
  }
  if (!is_consecutive) {
    load_flat(instruction, pointers, base.shape);
  } else if (loads) {
    load_consecutive(instruction, pointers);
  } else {
    store_consecutive(instruction, pointers);
  }
  return true;
}

bool Accesses::load_parameter(const ir::Instruction& instruction) {
  const std::optional<std::uint32_t> offset = exec::parameter_offset(frame_.code, instruction);
  if (!offset) return false;
  const std::string parameter =
      frame_.field(frame_.window_field(exec::Windows::kParam, offsetof(exec::Window, host), "ptr"), *offset);
  load_flat(instruction, {parameter, parameter}, Shape());
  return true;
}

/// This access and the later ones that differ from it only by a multiple of its size.
std::vector<ir::Pc> Accesses::companions(const ir::Instruction& instruction) const {
  const ir::Operand& base = instruction.sources[0];
  std::vector<ir::Pc> members;
  for (ir::Pc pc = frame_.pc; pc < end_; ++pc) {
    const ir::Instruction& other = frame_.code.kernel.instructions[pc];
    if (is_plain_access(other) && other.space == instruction.space &&
        other.access_bytes() == instruction.access_bytes()) {
      const ir::Operand& address = other.sources[0];
      const bool same_base = address.kind == base.kind && address.index == base.index && address.bits == base.bits;
      if (same_base && (address.offset - base.offset) % instruction.access_bytes() == 0) members.push_back(pc);
    }
    const auto is_base = [&](const ir::Operand& result) {
      return result.is_register() && base.is_register() && result.index == base.index;
    };
    if (std::ranges::any_of(other.destinations, is_base)) break;
  }
  return members;
}

const Accesses::Checked& Accesses::check(const ir::Instruction& instruction, const Value& base) {
  for (const Checked& checked : checked_) {
    if (std::ranges::binary_search(checked.members, frame_.pc)) return checked;
  }
  Checked checked{companions(instruction)};
  const auto offset_of = [&](ir::Pc pc) { return frame_.code.kernel.instructions[pc].sources[0].offset; };
  const std::int64_t lowest = offset_of(std::ranges::min(checked.members, {}, offset_of));
  const std::int64_t reach =
      offset_of(std::ranges::max(checked.members, {}, offset_of)) - lowest + instruction.access_bytes();

  Builder& out = frame_.out;
  const exec::AccessMode mode = mode_at(frame_.code, frame_.pc);
  const bool is_fixed = mode.window < exec::Windows::kFirstGlobal;
  const std::string begin = is_fixed ? "0" : frame_.window_field(mode.window, offsetof(exec::Window, begin), "i64");
  const std::string size = frame_.window_field(mode.window, offsetof(exec::Window, size), "i64");
  const std::string host = frame_.window_field(mode.window, offsetof(exec::Window, host), "ptr");
  std::string holds = "true";
  if (mode.space == Space::Generic) {
    holds =
        out.let("icmp eq i64 {}, 0", frame_.window_field(mode.window, offsetof(exec::Window, thread_stride), "i64"));
  }

  for (unsigned n = 0; n < 2; ++n) {
    const Frame::Half half = base.shape.kind == Shape::Uniform ? Frame::Half() : frame_.active.halves[n];
    const std::string to_first =
        out.let("add i64 {}, {}", lowest, out.let("mul i64 {}, {}", half.first, base.shape.stride));
    const std::string address =
        mode.wide ? out.let("add i64 {}, {}", base.names[n], to_first)
                  : out.let("zext i32 {} to i64",
                            out.let("add i32 {}, {}", base.names[n], out.let("trunc i64 {} to i32", to_first)));
    const std::string start = out.let("sub i64 {}, {}", address, begin);
    const std::string length =
        out.let("mul i64 {}, {}", out.let("sub i64 {}, {}", half.last, half.first), base.shape.stride);
    const std::string end = out.let("add i64 {}, {}", start, out.let("add i64 {}, {}", length, reach));
    const std::string inside = out.let("and i1 {}, {}", out.let("icmp ult i64 {}, {}", start, size),
                                       out.let("icmp ule i64 {}, {}", end, size));
    const std::string aligned =
        out.let("icmp eq i64 {}, 0", out.let("and i64 {}, {}", address, instruction.access_bytes() - 1));
    holds = out.let("and i1 {}, {}", holds,
                    out.let("or i1 {}, {}", half.is_idle, out.let("and i1 {}, {}", inside, aligned)));
    checked.pointers[n] = out.let("getelementptr i8, ptr {}, i64 {}", host, out.let("sub i64 {}, {}", start, to_first));
  }
  frame_.require(holds);

  // An idle half goes where the other does, which is safe to read and quick to leave alone.
  const Pointers own = checked.pointers;
  for (unsigned n = 0; n < 2; ++n) {
    checked.pointers[n] = out.let("select i1 {}, ptr {}, ptr {}", frame_.active.halves[n].is_idle, own[1 - n], own[n]);
  }
  return checked_.emplace_back(std::move(checked));
}

void Accesses::load_flat(const ir::Instruction& instruction, const Pointers& pointers, Shape shape) {
  const unsigned bits = ir::bits_of(instruction.type());
  for (unsigned element = 0; element < instruction.vector_width; ++element) {
    const auto load = [&](unsigned half) {
      return frame_.out.let("load i{}, ptr {}, align 1", bits, frame_.field(pointers[half], element * bits / 8));
    };
    const Value value = shape == Shape() ? uniform(bits, load(0)) : Value{shape, bits, {load(0), load(1)}};
    frame_.write(instruction.destinations[element], value, ir::is_signed(instruction.type()));
  }
}

/// The mask of a half-warp, with each lane's bit `count` times over.
std::string Accesses::mask_of(unsigned half, unsigned count) {
  return frame_.out.let("shufflevector <32 x i1> {}, <32 x i1> poison, {}", frame_.active.mask,
                        vector_constant(16 * count, "i32", [&](unsigned n) { return 16 * half + n / count; }));
}

void Accesses::load_consecutive(const ir::Instruction& instruction, const Pointers& pointers) {
  Builder& out = frame_.out;
  const unsigned bits = ir::bits_of(instruction.type());
  const unsigned count = instruction.vector_width;
  const std::string type = fmt::format("<{} x i{}>", 16 * count, bits);
  std::array<std::string, 2> halves;
  for (unsigned n = 0; n < 2; ++n) {
    halves[n] = frame_.active.is_whole
                    ? out.let("load {}, ptr {}, align 1", type, pointers[n])
                    : out.let("call {0} @llvm.masked.load(ptr {1}, i32 1, <{2} x i1> {3}, {0} zeroinitializer)", type,
                              pointers[n], 16 * count, mask_of(n, count));
  }
  for (unsigned element = 0; element < count; ++element) {
    const std::string lanes =
        out.let("shufflevector {0} {1}, {0} {2}, {3}", type, halves[0], halves[1],
                vector_constant(32, "i32", [&](unsigned lane) { return lane * count + element; }));
    frame_.write(instruction.destinations[element], varying(bits, lanes), ir::is_signed(instruction.type()));
  }
}

void Accesses::store_consecutive(const ir::Instruction& instruction, const Pointers& pointers) {
  Builder& out = frame_.out;
  const unsigned bits = ir::bits_of(instruction.type());
  const unsigned count = instruction.vector_width;
  std::vector<std::string> rows(count);
  for (unsigned n = 0; n < count; ++n) rows[n] = out.spread(frame_.read(instruction.sources[n + 1], bits));

  // All elements in two vectors, from which one shuffle takes what a half-warp stores.
  unsigned length = 32;
  if (count == 4) {
    const std::string in_order = vector_constant(64, "i32", [](unsigned n) { return n; });
    const auto pair = [&](unsigned n) {
      return out.let("shufflevector <32 x i{0}> {1}, <32 x i{0}> {2}, {3}", bits, rows[n], rows[n + 1], in_order);
    };
    rows = {pair(0), pair(2)};
    length = 64;
  }
  const std::string type = fmt::format("<{} x i{}>", 16 * count, bits);
  for (unsigned half = 0; half < 2; ++half) {
    const std::string order =
        vector_constant(16 * count, "i32", [&](unsigned n) { return n % count * 32 + 16 * half + n / count; });
    const std::string data = out.let("shufflevector <{0} x i{1}> {2}, <{0} x i{1}> {3}, {4}", length, bits,
                                     rows.front(), rows.back(), order);
    if (frame_.active.is_whole) {
      out.line("store {} {}, ptr {}, align 1", type, data, pointers[half]);
    } else {
      out.line("call void @llvm.masked.store({} {}, ptr {}, i32 1, <{} x i1> {})", type, data, pointers[half],
               16 * count, mask_of(half, count));
    }
  }
}

}  // namespace warpsim::jit
