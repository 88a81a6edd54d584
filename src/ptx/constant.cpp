#include "ptx/constant.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <compare>
#include <optional>

#include "base/lanes.hpp"
#include "ptx/limits.hpp"

namespace warpsim::ptx {
namespace {

using enum Constant::Kind;

struct BinaryOperator {
  std::string_view symbol;
  int precedence;
};

constexpr int kSumPrecedence = 9;
constexpr std::array<BinaryOperator, 18> kBinaryOperators = {{
    // clang-format off
    {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7}, {">", 7}, {"<=", 7}, {">=", 7},
    {"<<", 8}, {">>", 8}, {"+", kSumPrecedence}, {"-", kSumPrecedence}, {"*", 10}, {"/", 10}, {"%", 10},
    // clang-format on
}};

int precedence_of(const Token& token) {
  if (token.kind != TokenKind::Symbol || token.text == "," || token.text == ";") return 0;
  for (const auto& [symbol, precedence] : kBinaryOperators) {
    if (symbol == token.text) return precedence;
  }
  return 0;
}

Constant truth(bool value) { return {Signed, static_cast<std::uint64_t>(value)}; }
Constant real(double value) { return {Double, std::bit_cast<std::uint64_t>(value)}; }

template <class T, class... Base>
std::optional<T> read_whole(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<Constant> read_literal(std::string_view text) {
  const int radix = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  if (radix == 'f' || radix == 'd') {
    const auto bits = read_whole<std::uint64_t>(text.substr(2), 16);
    if (!bits || text.size() != (radix == 'f' ? 10U : 18U)) return std::nullopt;
    return Constant{radix == 'f' ? Single : Double, *bits};
  }
  if (radix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    const auto value = read_whole<double>(text);
    return value ? std::optional(real(*value)) : std::nullopt;
  }
  const bool marked_unsigned = text.ends_with('U');
  if (marked_unsigned) text.remove_suffix(1);
  const auto bits = radix == 'x'   ? read_whole<std::uint64_t>(text.substr(2), 16)
                    : radix == 'b' ? read_whole<std::uint64_t>(text.substr(2), 2)
                                   : read_whole<std::uint64_t>(text, text[0] == '0' ? 8 : 10);
  if (!bits) return std::nullopt;
  return Constant{marked_unsigned || *bits > INT64_MAX ? Unsigned : Signed, *bits};
}

Constant parse_literal(Lexer& lexer) {
  const std::optional<Constant> value = lexer.at(TokenKind::Number) ? read_literal(lexer.peek().text) : std::nullopt;
  if (!value) lexer.fail_expecting("a number of at most 64 bits");
  lexer.take();
  return *value;
}

std::optional<Constant> compare(std::string_view symbol, std::partial_ordering order) {
  if (symbol == "==") return truth(std::is_eq(order));
  if (symbol == "!=") return truth(std::is_neq(order));
  if (symbol == "<") return truth(std::is_lt(order));
  if (symbol == ">") return truth(std::is_gt(order));
  if (symbol == "<=") return truth(std::is_lteq(order));
  if (symbol == ">=") return truth(std::is_gteq(order));
  return std::nullopt;
}

Constant apply_to_floats(const Token& operation, double a, double b) {
  if (const auto result = compare(operation.text, a <=> b)) return *result;
  if (operation.text == "+") return real(a + b);
  if (operation.text == "-") return real(a - b);
  if (operation.text == "*") return real(a * b);
  if (operation.text == "/") return real(a / b);
  throw LineError(operation.line, "`{}` takes integers", operation.text);
}

Constant apply_to_integers(const Token& operation, Constant left, Constant right) {
  const std::string_view symbol = operation.text;
  const Constant::Kind kind = left.kind == Signed && right.kind == Signed ? Signed : Unsigned;
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  if (const auto result = compare(symbol, kind == Signed ? signed_a <=> signed_b : a <=> b)) return *result;
  if (symbol == "||") return truth(a != 0 || b != 0);
  if (symbol == "&&") return truth(a != 0 && b != 0);
  if (symbol == "|") return {Unsigned, a | b};
  if (symbol == "^") return {Unsigned, a ^ b};
  if (symbol == "&") return {Unsigned, a & b};
  if (symbol == "<<") return {left.kind, a << b % 64};
  if (symbol == ">>") return {left.kind, left.kind == Signed ? signed_a >> b % 64 : a >> b % 64};
  if (symbol == "+") return {kind, a + b};
  if (symbol == "-") return {kind, a - b};
  if (symbol == "*") return {kind, a * b};
  if (b == 0) throw LineError(operation.line, "a constant is divided by zero");
  if (symbol == "%") return {Signed, a % b};
  if (kind == Unsigned) return {kind, a / b};
  return {kind, signed_b == -1 ? -a : static_cast<std::uint64_t>(signed_a / signed_b)};
}

class ExpressionParser {
 public:
  explicit ExpressionParser(Lexer& lexer) : lexer_(lexer) {}

  Constant conditional(unsigned depth) {
    const Constant condition = binary(1, depth);
    if (!lexer_.accept("?")) return condition;
    const Constant if_true = conditional(depth + 1);
    lexer_.expect(":");
    const Constant if_false = conditional(depth + 1);
    return condition.bits != 0 ? if_true : if_false;
  }

  Constant binary(int lowest, unsigned depth) {
    Constant left = unary(depth);
    for (int precedence = 0; (precedence = precedence_of(lexer_.peek())) >= lowest;) {
      const Token operation = lexer_.take();
      const Constant right = binary(precedence + 1, depth + 1);
      left = left.is_integer() && right.is_integer() ? apply_to_integers(operation, left, right)
                                                     : apply_to_floats(operation, left.as_double(), right.as_double());
    }
    return left;
  }

 private:
  Constant unary(unsigned depth) {
    if (depth > kMaxNesting) throw LineError(lexer_.peek().line, "an expression nests more than {} deep", kMaxNesting);
    if (lexer_.at(TokenKind::Number)) return parse_literal(lexer_);
    if (lexer_.accept("WARP_SZ")) return {Signed, kWarpSize};
    if (lexer_.accept("+")) return unary(depth + 1);
    if (lexer_.accept("!")) return truth(unary(depth + 1).bits == 0);
    if (lexer_.accept("~")) return {Unsigned, ~unary(depth + 1).bits};
    if (lexer_.accept("-")) return negate(unary(depth + 1));
    if (!lexer_.accept("(")) lexer_.fail_expecting("a value");
    if (lexer_.at(".s64") || lexer_.at(".u64")) {
      const Constant::Kind kind = lexer_.take().text == ".s64" ? Signed : Unsigned;
      lexer_.expect(")");
      return {kind, unary(depth + 1).bits};
    }
    const Constant value = conditional(depth + 1);
    lexer_.expect(")");
    return value;
  }

  static Constant negate(Constant value) {
    if (value.is_integer()) return {value.kind, -value.bits};
    return {value.kind, value.bits ^ std::uint64_t{1} << (value.kind == Single ? 31 : 63)};
  }

  Lexer& lexer_;
};

}  // namespace

double Constant::as_double() const {
  if (kind == Single) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (kind == Double) return std::bit_cast<double>(bits);
  return kind == Signed ? static_cast<double>(static_cast<std::int64_t>(bits)) : static_cast<double>(bits);
}

Constant parse_constant(Lexer& lexer) { return ExpressionParser(lexer).conditional(0); }

Constant parse_sum(Lexer& lexer) { return ExpressionParser(lexer).binary(kSumPrecedence, 0); }

std::uint64_t parse_count(Lexer& lexer, std::string_view what, std::uint64_t limit) {
  const std::optional<Constant> value = lexer.at(TokenKind::Number) ? read_literal(lexer.peek().text) : std::nullopt;
  if (!value || !value->is_integer()) lexer.fail_expecting(what);
  if (value->bits > limit) throw LineError(lexer.peek().line, "{} is at most {}, not {}", what, limit, value->bits);
  lexer.take();
  return value->bits;
}

}  // namespace warpsim::ptx
