#pragma once

#include <cstdint>

#include "ptx/lexer.hpp"

namespace warpsim::ptx {

/// The value of a constant expression, before any instruction gives it a type.
struct Constant {
  enum class Kind : std::uint8_t { Signed, Unsigned, Single, Double };  // Single is the exact form `0f3F800000`

  Kind kind = Kind::Signed;
  std::uint64_t bits = 0;

  bool is_integer() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  double as_double() const;
};

/// An expression with C's operators, evaluated by PTX's rules in 64 bits.
Constant parse_constant(Lexer& lexer);

/// The same without `|` and what binds less tightly, since `|` may join two operands.
Constant parse_sum(Lexer& lexer);

/// One integer literal, of at most `limit`. `what` names it in the error.
std::uint64_t parse_count(Lexer& lexer, std::string_view what, std::uint64_t limit = UINT32_MAX);

}  // namespace warpsim::ptx
