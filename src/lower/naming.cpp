#include "lower/naming.hpp"

#include <algorithm>

namespace warpsim::lower {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Type;
using enum OperationClass;

bool is_wide(Type type) { return ir::bits_of(type) == 64; }

Naming name_product(const ir::Instruction& instruction) {
  const Type type = instruction.type();
  const bool adds = instruction.opcode != Opcode::Mul;
  if (ir::bits_of(type) <= 16) return {adds ? "mad.24" : "mul.24", IntegerMultiply};
  if (instruction.has(Modifier::Hi)) {
    if (is_wide(type)) return {"mul.hi.64", WideMultiply};
    return {ir::is_signed(type) ? "mul.hi.s32" : "mul.hi.u32", WideMultiply};
  }
  if (is_wide(type)) return {adds ? "mad.64" : "mul.64", WideMultiply, Form::Multiply64};
  if (instruction.has(Modifier::Wide)) return {adds ? "mad.wide" : "mul.wide", WideMultiply, Form::MultiplyWide};
  return {adds ? "mad.32" : "mul.32", IntegerMultiply, Form::Multiply};
}

Naming name_integer64(const ir::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Add:
    case Opcode::Sub:
      return {"add.64", Integer, Form::Add64};
    case Opcode::Addc:
    case Opcode::Subc:
    case Opcode::Neg:
      return {"add.64"};
    case Opcode::Shl:
      return {"shl.64", Integer, Form::ShiftLeft64};
    case Opcode::Shr:
      return {"shr.64"};
    case Opcode::Div:
      return {"div.64"};
    case Opcode::Rem:
      return {"rem.64"};
    case Opcode::Setp:
      return {"set.64", Integer, Form::Compare64};
    case Opcode::Popc:
    case Opcode::Clz:
    case Opcode::Bfind:
    case Opcode::Brev:
      return {"count.64", BitCount};
    default:
      return {"select.64"};  // a comparison and then a choice of each word, or as much work
  }
}

Naming name_integer(const ir::Instruction& instruction) {
  const bool is_signed = ir::is_signed(instruction.type());
  switch (instruction.opcode) {
    case Opcode::Add:
      return {"add", Integer, Form::Add};
    case Opcode::Sub:
      return {"sub", Integer, Form::Subtract};
    case Opcode::Neg:
      return {"neg", Integer, Form::Modifier};
    case Opcode::Shl:
      return {"shl", Integer, Form::ShiftLeft};
    case Opcode::Shr:
      return {"shr", Integer, Form::ShiftRight};
    case Opcode::Div:
      return {is_signed ? "div.s32" : "div.u32", Integer, Form::Divide};
    case Opcode::Rem:
      return {is_signed ? "rem.s32" : "rem.u32", Integer, Form::Remainder};
    case Opcode::Setp:
      return {"set", Integer, Form::Compare};
    case Opcode::Set:
      return {"set.value"};
    case Opcode::Mul24:
      return {"mul24", IntegerMultiply};
    case Opcode::Mad24:
      return {"mad24", IntegerMultiply};
    case Opcode::Dp2a:
    case Opcode::Dp4a:
      return {"dot", IntegerMultiply};
    case Opcode::Popc:
    case Opcode::Clz:
    case Opcode::Bfind:
    case Opcode::Brev:
      return {ir::name_of(instruction.opcode), BitCount};
    default:
      break;
  }
  if (instruction.opcode >= Opcode::Vadd && instruction.opcode <= Opcode::Vset4) return {"video"};
  return {ir::name_of(instruction.opcode)};
}

/// The three grades of a function of floats: correctly rounded, approximate, and approximate without denormals.
Naming graded(const ir::Instruction& instruction, std::string_view exact, std::string_view approximate,
              std::string_view flushing) {
  if (!instruction.has(Modifier::Approx) && !instruction.has(Modifier::Full)) return {exact, Transcendental};
  return {instruction.has(Modifier::Ftz) ? flushing : approximate, Transcendental};
}

Form if_fusible(const ir::Instruction& instruction, Form form) {
  return instruction.rounding == ir::Rounding::None && !instruction.has(Modifier::Sat) ? form : Form::Other;
}

Naming name_float(const ir::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Add:
    case Opcode::Sub:
      return {"add.f32", FloatAdd, if_fusible(instruction, Form::FloatAdd)};
    case Opcode::Mul:
      return {"mul.f32", FloatMultiply, if_fusible(instruction, Form::FloatMultiply)};
    case Opcode::Fma:
      return {"mad.f32", FloatMultiplyAdd};
    case Opcode::Neg:
    case Opcode::Abs:
      return {"sign.f32", FloatAdd, Form::Modifier};
    case Opcode::Setp:
      return {"set.f32", FloatCompare, Form::Compare};
    case Opcode::Div:
      return graded(instruction, "div.f32", "div.approx", "div.ftz");
    case Opcode::Rcp:
      return graded(instruction, "rcp.f32", "rcp.approx", "rcp");
    case Opcode::Sqrt:
      return graded(instruction, "sqrt.f32", "sqrt.approx", "sqrt");
    case Opcode::Rsqrt:
      return graded(instruction, "rsqrt", "rsqrt.approx", "rsqrt");
    case Opcode::Lg2:
      return graded(instruction, "lg2", "lg2.approx", "lg2");
    case Opcode::Ex2:
      return graded(instruction, "ex2", "ex2.approx", "ex2");
    case Opcode::Sin:
    case Opcode::Cos:
      return {"sin.approx", Transcendental};
    case Opcode::Tanh:
      return {"tanh", Transcendental};
    default:
      return {ir::name_of(instruction.opcode), FloatCompare};
  }
}

Naming name_double(const ir::Instruction& instruction) {
  const bool rough = instruction.has(Modifier::Ftz);  // only the high word is worked out
  switch (instruction.opcode) {
    case Opcode::Add:
    case Opcode::Sub:
      return {"add.f64", Double, if_fusible(instruction, Form::FloatAdd)};
    case Opcode::Mul:
      return {"mul.f64", Double, if_fusible(instruction, Form::FloatMultiply)};
    case Opcode::Fma:
      return {"mad.f64", Double};
    case Opcode::Neg:
    case Opcode::Abs:
      return {"sign.f64", Double, Form::Modifier};
    case Opcode::Setp:
      return {"set.f64", Double, Form::Compare};
    case Opcode::Div:
      return {"div.f64", Double};
    case Opcode::Rcp:
      return {rough ? "rcp" : "rcp.f64", Transcendental};
    case Opcode::Sqrt:
      return {"sqrt.f64", Double};
    case Opcode::Rsqrt:
      return {rough ? "rsqrt" : "rsqrt.f64", Transcendental};
    case Opcode::Copysign:
      return {"copysign"};
    default:
      return {"select.f64", Double};
  }
}

Naming name_half(const ir::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Neg:
    case Opcode::Abs:
      return {"sign.f16", Half, Form::Modifier};
    case Opcode::Ex2:
    case Opcode::Tanh:
      return {ir::name_of(instruction.opcode), Transcendental};
    default:
      return {ir::name_of(instruction.opcode), Half};
  }
}

Naming name_conversion(const ir::Instruction& instruction) {
  const Type to = instruction.types[0];
  const Type from = instruction.types[1];
  if (!ir::is_float(to) && !ir::is_float(from)) return {"clamp"};
  if (is_wide(to) || is_wide(from)) return {"cvt.64", Convert};
  if (!ir::is_float(from)) return {"i2f", Convert};
  if (!ir::is_float(to)) return {"f2i", Convert};
  if (to != from) return {to == Type::F32 ? "unpack.f16" : "pack.f16", Convert};
  if (instruction.rounding != ir::Rounding::None) return {"round", Convert};
  return {"sat.f32", FloatAdd, Form::Saturate};
}

Naming name_arithmetic(const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const Type type = instruction.types[opcode == Opcode::Set ? 1 : 0];
  if (type == Type::F64) return name_double(instruction);
  if (ir::element_of(type) == Type::F32) return name_float(instruction);
  if (ir::is_float(type)) return name_half(instruction);
  if (opcode == Opcode::Mul || opcode == Opcode::Mad || opcode == Opcode::Madc) return name_product(instruction);
  return is_wide(type) ? name_integer64(instruction) : name_integer(instruction);
}

Naming name_atomic(const ir::Instruction& instruction) {
  const bool is_native = !ir::is_float(instruction.type()) || instruction.operation == ir::Operation::Exch;
  return {instruction.space == ir::Space::Shared && !is_native ? "atom.shared.float" : "atom", Atomic};
}

/// Instructions that keep PTX's name, in runs of Opcode.
struct Run {
  Opcode first;
  Opcode last;
  OperationClass kind;
};
constexpr Run kRuns[] = {
    {Opcode::Ld, Opcode::Ld, Load},
    {Opcode::St, Opcode::St, Store},
    {Opcode::StAsync, Opcode::StBulk, Store},
    {Opcode::MultimemLd, Opcode::MultimemLd, Load},
    {Opcode::MultimemSt, Opcode::MultimemRed, Store},
    {Opcode::Fence, Opcode::Fence, Fence},
    {Opcode::CpAsync, Opcode::CpAsync, Load},
    {Opcode::CpAsyncBulk, Opcode::CpReduceAsyncBulk, Load},
    {Opcode::CpAsyncBulkTensor, Opcode::CpAsyncBulkTensor, Load},
    {Opcode::MbarrierInit, Opcode::MbarrierTryWait, Atomic},
    {Opcode::Tex, Opcode::Suq, Texture},
    {Opcode::Shfl, Opcode::Shfl, Shuffle},
    {Opcode::Vote, Opcode::Vote, Vote},
    {Opcode::Match, Opcode::Redux, Shuffle},
    {Opcode::Activemask, Opcode::Elect, Vote},
    {Opcode::WarpSync, Opcode::WarpSync, Convergence},
    {Opcode::BarrierSync, Opcode::ClusterWait, Barrier},
    {Opcode::Ldmatrix, Opcode::Ldmatrix, Load},
    {Opcode::Stmatrix, Opcode::Stmatrix, Store},
    {Opcode::Movmatrix, Opcode::Movmatrix, Shuffle},
    {Opcode::Mma, Opcode::Mma, Tensor},
    {Opcode::WmmaLoad, Opcode::WmmaLoad, Load},
    {Opcode::WmmaStore, Opcode::WmmaStore, Store},
    {Opcode::WmmaMma, Opcode::WgmmaMma, Tensor},
    {Opcode::Bra, Opcode::Ret, Branch},
    {Opcode::Exit, Opcode::Trap, Exit},
};

}  // namespace

Naming name_instruction(const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode <= Opcode::Vset4) return name_arithmetic(instruction);
  if (opcode == Opcode::Cvt) return name_conversion(instruction);
  if (opcode == Opcode::Atom || opcode == Opcode::Red) return name_atomic(instruction);
  if (opcode == Opcode::Fence && instruction.scope == ir::Scope::Cta) return {"fence.block", Convergence};
  for (const Run& run : kRuns) {
    if (opcode >= run.first && opcode <= run.last) return {ir::name_of(opcode), run.kind};
  }
  return {ir::name_of(opcode), instruction.destinations.empty() ? Convergence : Integer};
}

bool is_ordered(const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const auto within = [&](Opcode first, Opcode last) { return opcode >= first && opcode <= last; };
  return instruction.order != ir::Order::Weak || within(Opcode::Atom, Opcode::Red) ||
         within(Opcode::Fence, Opcode::FenceProxy) || within(Opcode::MbarrierInit, Opcode::MbarrierPendingCount) ||
         within(Opcode::BarrierSync, Opcode::ClusterWait) || opcode == Opcode::Sured || opcode == Opcode::Call ||
         opcode == Opcode::Nanosleep;
}

unsigned tensor_operations(const ir::Instruction& instruction) {
  constexpr unsigned kBitProducts = 16 * 8 * 16 * 16;
  const ir::MatrixShape shape = instruction.shape;
  const unsigned rows = instruction.opcode == Opcode::WgmmaMma ? shape.m / 4 : shape.m;  // four warps share it
  const unsigned depth = instruction.has(Modifier::Sparse) ? shape.k / 2 : shape.k;
  return std::max(1U, rows * shape.n * depth * ir::bits_of(instruction.types[1]) / kBitProducts);
}

}  // namespace warpsim::lower
