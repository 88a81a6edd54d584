#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.hpp"

namespace warpsim::ptx {

/// A fault at one line of PTX. The message does not repeat the line, which whoever knows the unit adds.
class LineError : public Error {
 public:
  template <class... Args>
  LineError(std::uint32_t line, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), line_(line) {}

  std::uint32_t line() const { return line_; }

 private:
  std::uint32_t line_;
};

/// A stretch of a unit's text, and the line on which it starts.
struct Excerpt {
  std::string_view text;
  std::uint32_t line = 1;
};

enum class TokenKind : std::uint8_t {
  Word,       // a name with its suffixes: `ld.shared::cta.u32`, `%tid.x`
  Directive,  // `.reg`
  Number,
  String,  // with its quotes
  Symbol,  // punctuation or an operator
  End,
};

struct Token {
  TokenKind kind = TokenKind::End;
  std::string_view text;
  std::uint32_t line = 1;
};

/// Tokens, with one of lookahead. They point into the text.
class Lexer {
 public:
  explicit Lexer(Excerpt excerpt);

  const Token& peek() const { return token_; }
  bool at(TokenKind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(TokenKind kind, std::string_view description);

  /// At `{`: passes everything up to its `}` without making tokens, and returns it with both braces.
  Excerpt skip_braces();

  [[noreturn]] void fail_expecting(std::string_view description) const;

 private:
  char at_offset(std::size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  void advance();
  void skip_blanks();
  bool skip_comment();
  void skip_string();
  void skip_word(bool with_dots);
  void skip_number();

  std::string_view text_;
  std::size_t position_ = 0;
  std::uint32_t line_;
  Token token_;
};

}  // namespace warpsim::ptx
