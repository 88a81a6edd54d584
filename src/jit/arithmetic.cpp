#include "jit/arithmetic.hpp"

#include <algorithm>
#include <cstdlib>

#include "exec/spaces/windows.hpp"

namespace warpsim::jit {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Type;
using Names = Builder::Names;
using Result = std::optional<Value>;

constexpr std::int64_t kNewDoubleNan = -(std::int64_t{1} << 51);
constexpr std::int64_t kQuietBit = std::int64_t{1} << 51;

class Emitter {
 public:
  Emitter(Frame& frame, const ir::Instruction& instruction)
      : frame_(frame),
        out_(frame.out),
        instruction_(instruction),
        bits_(ir::bits_of(instruction.type())),
        is_signed_(ir::is_signed(instruction.type())) {}

  Result emit() {
    const Type type = instruction_.type();
    switch (instruction_.opcode) {
      case Opcode::Mov:
        return sources() == 1 ? Result(frame_.read(instruction_.sources[0], bits_, true)) : std::nullopt;
      case Opcode::Cvta:
        return convert_address();
      case Opcode::Selp:
        return select(source(2, 1), source(0), source(1));
      case Opcode::Setp:
        return compare();
      case Opcode::Cvt:
        return convert();
      default:
        break;
    }
    if (type == Type::F32 || type == Type::F64) return real();
    if (ir::is_float(type) || ir::is_packed(type)) return std::nullopt;
    const Result result = integer();
    return result ? result : logic();
  }

 private:
  std::size_t sources() const { return instruction_.sources.size(); }
  Value source(unsigned n, unsigned bits = 0) { return frame_.read(instruction_.sources[n], bits != 0 ? bits : bits_); }

  bool has_only(std::initializer_list<Modifier> allowed) const {
    return std::size_t(std::ranges::count_if(allowed, [&](Modifier each) { return instruction_.has(each); })) ==
           instruction_.modifiers.count();
  }

  Value binary(std::string_view name, const Value& a, const Value& b) {
    return out_.apply(a.bits, {a, b}, [&](Types t, const Names& x) {
      return out_.let("{} {} {}, {}", name, t.integer(a.bits), x[0], x[1]);
    });
  }

  Value intrinsic(std::string_view name, const std::vector<Value>& operands, std::string_view more = "") {
    const unsigned bits = operands[0].bits;
    return out_.apply(bits, operands, [&](Types t, const Names& x) { return call(name, t.integer(bits), x, more); });
  }

  std::string call(std::string_view name, const std::string& type, const Names& operands, std::string_view more = "") {
    std::string list;
    for (const std::string& operand : operands) list += fmt::format("{}{} {}", list.empty() ? "" : ", ", type, operand);
    return out_.let("call {} @llvm.{}({}{})", type, name, list, more);
  }

  Value test(std::string_view condition, const Value& a, const Value& b) {
    return out_.apply(1, {a, b}, [&](Types t, const Names& x) {
      return out_.let("icmp {} {} {}, {}", condition, t.integer(a.bits), x[0], x[1]);
    });
  }

  Value select(const Value& predicate, const Value& a, const Value& b) {
    return out_.apply(a.bits, {predicate, a, b}, [&](Types t, const Names& x) {
      return out_.let("select {0} {1}, {2} {3}, {2} {4}", t.integer(1), x[0], t.integer(a.bits), x[1], x[2]);
    });
  }

  /// An operation that takes a stride to a stride, and so can be done on the scalars alone.
  Value linear(std::string_view name, Value a, Value b, std::int64_t stride) {
    const bool is_affine = a.shape.kind != Shape::Varying && b.shape.kind != Shape::Varying && a.bits >= 32;
    if (!is_affine || std::abs(stride) > Shape::kLongestStride) return binary(name, a, b);
    a.shape.stride = b.shape.stride = 0;
    Value result = binary(name, a, b);
    result.shape.stride = static_cast<std::int32_t>(stride);
    return result;
  }

  Value add(const Value& a, const Value& b) { return linear("add", a, b, a.shape.stride + b.shape.stride); }
  Value subtract(const Value& a, const Value& b) { return linear("sub", a, b, a.shape.stride - b.shape.stride); }

  Value multiply(const Value& a, const Value& b) {
    const Value& factor = a.constant ? a : b;
    const Value& other = a.constant ? b : a;
    if (!factor.constant || *factor.constant > Shape::kLongestStride || *factor.constant < -Shape::kLongestStride) {
      return binary("mul", a, b);
    }
    return linear("mul", other, factor, other.shape.stride * *factor.constant);
  }

  Value widened(unsigned n) {
    const Value value = source(n);
    if (value.constant && (is_signed_ || *value.constant >= 0)) return immediate(2 * bits_, *value.constant);
    return frame_.resize(value, 2 * bits_, is_signed_);
  }

  Result product() {
    if (instruction_.has(Modifier::Lo)) return multiply(source(0), source(1));
    if (bits_ == 64) return std::nullopt;
    const Value a = widened(0);
    Value wide = multiply(a, widened(1));
    if (instruction_.has(Modifier::Wide)) return wide;
    return frame_.resize(binary("lshr", wide, immediate(2 * bits_, bits_)), bits_, false);
  }

  /// The divisions that can neither trap nor overflow.
  Result divide() {
    const Value divisor = source(1);
    if (!divisor.constant || *divisor.constant <= 0) return std::nullopt;
    const bool divides = instruction_.opcode == Opcode::Div;
    return binary(fmt::format("{}{}", is_signed_ ? 's' : 'u', divides ? "div" : "rem"), source(0), divisor);
  }

  Result integer() {
    if (!has_only({Modifier::Lo, Modifier::Hi, Modifier::Wide})) return std::nullopt;
    switch (instruction_.opcode) {
        // clang-format off
      case Opcode::Add: return add(source(0), source(1));
      case Opcode::Sub: return subtract(source(0), source(1));
      case Opcode::Neg: return subtract(immediate(bits_, 0), source(0));
      case Opcode::Abs: return intrinsic("abs", {source(0)}, ", i1 false");
      case Opcode::Min: return intrinsic(is_signed_ ? "smin" : "umin", {source(0), source(1)});
      case Opcode::Max: return intrinsic(is_signed_ ? "smax" : "umax", {source(0), source(1)});
      case Opcode::Div: case Opcode::Rem: return divide();
      case Opcode::Mul: return product();
        // clang-format on
      case Opcode::Mad: {
        const Result result = product();
        return result ? Result(add(*result, source(2, result->bits))) : std::nullopt;
      }
      default:
        return std::nullopt;
    }
  }

  /// PTX clamps a count where LLVM leaves the result undefined.
  Value shift() {
    const bool is_left = instruction_.opcode == Opcode::Shl;
    const Value value = source(0);
    const Value count = source(1, 32);
    if (is_left && count.constant && *count.constant >= 0 && *count.constant < 15) {
      return multiply(value, immediate(bits_, 1 << *count.constant));
    }
    const Value clamped = frame_.resize(intrinsic("umin", {count, immediate(32, bits_ - 1)}), bits_, false);
    if (!is_left && is_signed_) return binary("ashr", value, clamped);
    return select(test("ult", count, immediate(32, bits_)), binary(is_left ? "shl" : "lshr", value, clamped),
                  immediate(bits_, 0));
  }

  Result logic() {
    switch (instruction_.opcode) {
        // clang-format off
      case Opcode::And: return binary("and", source(0), source(1));
      case Opcode::Or: return binary("or", source(0), source(1));
      case Opcode::Xor: return binary("xor", source(0), source(1));
      case Opcode::Not: return binary("xor", source(0), immediate(bits_, -1));
      case Opcode::Shl: case Opcode::Shr: return shift();
        // clang-format on
      case Opcode::Shf:
        if (!instruction_.has(Modifier::Wrap)) return std::nullopt;
        return intrinsic(instruction_.has(Modifier::Left) ? "fshl" : "fshr", {source(1), source(0), source(2)});
      default:
        return std::nullopt;
    }
  }

  Names as_reals(Types t, const Names& bits, unsigned width) {
    Names reals;
    for (const std::string& each : bits)
      reals.push_back(out_.let("bitcast {} {} to {}", t.integer(width), each, t.real(width)));
    return reals;
  }

  Value real_source(unsigned n) { return frame_.read(instruction_.sources[n], bits_, true); }

  Value compare_reals(std::string_view condition, const Value& a, const Value& b) {
    return out_.apply(1, {a, b}, [&](Types t, const Names& x) {
      const Names reals = as_reals(t, x, a.bits);
      return out_.let("fcmp {} {} {}, {}", condition, t.real(a.bits), reals[0], reals[1]);
    });
  }

  /// `name` is an instruction of LLVM's or, from `llvm.` on, an intrinsic. In double precision a NaN result is the last
  /// NaN among the operands in `nan_order`.
  Value real_operation(std::string_view name, const std::vector<Value>& operands,
                       std::initializer_list<unsigned> nan_order) {
    Value result = out_.apply(bits_, operands, [&](Types t, const Names& x) {
      const Names reals = as_reals(t, x, bits_);
      const std::string real = name.starts_with("llvm.") ? call(name.substr(5), t.real(bits_), reals)
                                                         : out_.let("{} {} {}{}", name, t.real(bits_), reals[0],
                                                                    x.size() > 1 ? ", " + reals[1] : "");
      return out_.let("bitcast {} {} to {}", t.real(bits_), real, t.integer(bits_));
    });
    result.has_host_nans = bits_ == 32;
    if (bits_ == 32) return result;

    Value nan = immediate(64, kNewDoubleNan);
    for (const unsigned n : nan_order) nan = select(compare_reals("uno", operands[n], operands[n]), operands[n], nan);
    return select(compare_reals("uno", result, result), binary("or", nan, immediate(64, kQuietBit)), result);
  }

  Result real() {
    const bool to_nearest = instruction_.rounding == ir::Rounding::None || instruction_.rounding == ir::Rounding::Rn;
    if (!to_nearest || !has_only({})) return std::nullopt;
    const Value one =
        immediate(bits_, bits_ == 32 ? std::bit_cast<std::int32_t>(1.0F) : std::bit_cast<std::int64_t>(1.0));
    switch (instruction_.opcode) {
        // clang-format off
      case Opcode::Add: return real_operation("fadd", {real_source(0), real_source(1)}, {0, 1});
      case Opcode::Sub: return real_operation("fsub", {real_source(0), real_source(1)}, {0, 1});
      case Opcode::Mul: return real_operation("fmul", {real_source(0), real_source(1)}, {0, 1});
      case Opcode::Div: return real_operation("fdiv", {real_source(0), real_source(1)}, {1, 0});
      case Opcode::Rcp: return real_operation("fdiv", {one, real_source(0)}, {1});
      case Opcode::Fma: return real_operation("llvm.fma", {real_source(0), real_source(1), real_source(2)}, {0, 2, 1});
      case Opcode::Sqrt: return real_operation("llvm.sqrt", {real_source(0)}, {0});
      case Opcode::Abs: return real_operation("llvm.fabs", {real_source(0)}, {0});
      case Opcode::Neg: return real_operation("fneg", {real_source(0)}, {0});
      default: return std::nullopt;
        // clang-format on
    }
  }

  Result compare() {
    constexpr std::array kOfReals{"",    "oeq", "one", "olt", "ole", "ogt", "oge", "ueq",
                                  "une", "ult", "ule", "ugt", "uge", "ord", "uno"};
    const Type type = instruction_.type();
    if (sources() != 2 || !has_only({})) return std::nullopt;
    const std::string_view condition = kOfReals[static_cast<unsigned>(instruction_.comparison)];
    if (type == Type::F32 || type == Type::F64) return compare_reals(condition, real_source(0), real_source(1));
    if (ir::is_float(type)) return std::nullopt;
    const char* sign = is_signed_ ? "s" : "u";
    return test(fmt::format("{}{}", instruction_.comparison <= ir::Comparison::Ne ? "" : sign, condition.substr(1)),
                source(0), source(1));
  }

  Result convert() {
    const Type to = instruction_.types[0];
    const Type from = instruction_.types[1];
    const unsigned from_bits = ir::bits_of(from);
    if (!has_only({}) || !ir::is_integer(from) || ir::is_packed(from) || from_bits < 8) return std::nullopt;
    if (ir::is_integer(to) && bits_ >= 8) return frame_.resize(source(0, from_bits), bits_, ir::is_signed(from));
    if ((to != Type::F32 && to != Type::F64) || instruction_.rounding != ir::Rounding::Rn) return std::nullopt;
    return out_.apply(bits_, {source(0, from_bits)}, [&](Types t, const Names& x) {
      const std::string real = out_.let("{} {} {} to {}", ir::is_signed(from) ? "sitofp" : "uitofp",
                                        t.integer(from_bits), x[0], t.real(bits_));
      return out_.let("bitcast {} {} to {}", t.real(bits_), real, t.integer(bits_));
    });
  }

  Result convert_address() {
    const auto base = static_cast<std::int64_t>(exec::generic_base(instruction_.space));
    if (bits_ != 64) return std::nullopt;
    if (base == 0) return source(0);
    if (instruction_.has(Modifier::To)) return subtract(source(0), immediate(64, base));
    return add(frame_.resize(source(0, 32), 64, true), immediate(64, base));
  }

  Frame& frame_;
  Builder& out_;
  const ir::Instruction& instruction_;
  unsigned bits_;
  bool is_signed_;
};

}  // namespace

bool emit_arithmetic(Frame& frame, const ir::Instruction& instruction) {
  const unsigned bits = ir::bits_of(instruction.type());
  if (instruction.destinations.size() != 1 || !input_of(frame.code, instruction.destinations[0]) || bits == 0 ||
      bits > 64)
    return false;
  const Result result = Emitter(frame, instruction).emit();
  if (result) frame.write(instruction.destinations[0], *result, ir::is_signed(instruction.type()));
  return result.has_value();
}

}  // namespace warpsim::jit
