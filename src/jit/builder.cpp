#include "jit/builder.hpp"

#include <algorithm>

namespace warpsim::jit {
namespace {

constexpr std::int64_t kCardNan = 0x7fffffff;

std::int64_t wrapped(unsigned bits, std::int64_t value) {
  return bits == 1 ? value & 1
                   : static_cast<std::int64_t>(static_cast<std::uint64_t>(value) << (64 - bits)) >> (64 - bits);
}

}  // namespace

std::string Types::of(std::string_view element) const {
  return is_vector ? fmt::format("<32 x {}>", element) : std::string(element);
}

std::string Types::constant(unsigned bits, std::int64_t value) const {
  return is_vector ? fmt::format("splat (i{} {})", bits, wrapped(bits, value)) : std::to_string(wrapped(bits, value));
}

Value uniform(unsigned bits, const std::string& name) { return {{}, bits, {name, name}}; }

Value varying(unsigned bits, const std::string& name) { return {kVarying, bits, {name, name}}; }

Value immediate(unsigned bits, std::int64_t value) {
  Value result = uniform(bits, Types().constant(bits, value));
  result.constant = wrapped(bits, value);
  return result;
}

std::string vector_constant(unsigned count, std::string_view type,
                            const std::function<std::int64_t(unsigned)>& element) {
  std::string text = fmt::format("<{} x {}> <", count, type);
  for (unsigned n = 0; n < count; ++n) text += fmt::format("{} {}{}", type, element(n), n + 1 < count ? ", " : ">");
  return text;
}

Value Builder::apply(unsigned result_bits, const std::vector<Value>& operands, const Operation& operation) {
  const auto on = [&](Types types, const auto& name_of) {
    Names names;
    for (const Value& operand : operands) names.push_back(name_of(operand));
    return operation(types, names);
  };
  const auto on_half = [&](unsigned half) { return on({}, [&](const Value& operand) { return operand.names[half]; }); };

  if (std::ranges::all_of(operands, [](const Value& operand) { return operand.shape == Shape(); })) {
    return uniform(result_bits, on_half(0));
  }
  if (result_bits > 1 && std::ranges::all_of(operands, [](const Value& operand) { return operand.shape.is_flat(); })) {
    return {{Shape::Affine}, result_bits, {on_half(0), on_half(1)}};
  }
  return varying(result_bits, on({true}, [&](const Value& operand) { return spread(operand); }));
}

std::string Builder::splat(unsigned lanes, std::string_view type, std::string_view scalar) {
  const std::string first = let("insertelement <{0} x {1}> poison, {1} {2}, i32 0", lanes, type, scalar);
  return let("shufflevector <{0} x {1}> {2}, <{0} x {1}> poison, <{0} x i32> zeroinitializer", lanes, type, first);
}

std::string Builder::spread(const Value& value) {
  const std::string type = Types().integer(value.bits);
  if (value.shape.kind == Shape::Varying) return value.names[0];
  if (value.constant) return Types{true}.constant(value.bits, *value.constant);
  if (value.shape.kind == Shape::Uniform) return splat(32, type, value.names[0]);

  std::array<std::string, 2> halves{splat(16, type, value.names[0]), splat(16, type, value.names[1])};
  if (value.shape.stride != 0) {
    const std::string steps =
        vector_constant(16, type, [&](unsigned lane) { return std::int64_t{value.shape.stride} * lane; });
    for (std::string& half : halves) half = let("add {}, {}", steps, half);
  }
  return let("shufflevector <16 x {0}> {1}, <16 x {0}> {2}, {3}", type, halves[0], halves[1],
             vector_constant(32, "i32", [](unsigned lane) { return lane; }));
}

Value Builder::reshape(const Value& value, Shape shape) {
  if (shape.kind == Shape::Varying) return varying(value.bits, spread(value));
  return {shape, value.bits, value.names};
}

Value Builder::settle(const Value& value) {
  if (!value.has_host_nans) return value;
  return apply(32, {value}, [&](Types types, const Names& bits) {
    const std::string real = let("bitcast {} {} to {}", types.integer(32), bits[0], types.real(32));
    const std::string is_nan = let("fcmp uno {0} {1}, {1}", types.real(32), real);
    return let("select {0} {1}, {2} {3}, {2} {4}", types.integer(1), is_nan, types.integer(32),
               types.constant(32, kCardNan), bits[0]);
  });
}

}  // namespace warpsim::jit
