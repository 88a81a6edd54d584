#include "ptx/lexer.hpp"

#include <algorithm>
#include <array>

namespace warpsim::ptx {
namespace {

using CharacterSet = std::array<bool, 256>;

constexpr CharacterSet set_of(std::string_view members) {
  CharacterSet set{};
  for (const unsigned char member : members) set[member] = true;
  return set;
}

constexpr CharacterSet kDigits = set_of("0123456789");
constexpr CharacterSet kWordLetters = set_of("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$");
constexpr CharacterSet kBlanks = set_of(" \t\r\n\f\v");
constexpr CharacterSet kSymbols = set_of("{}[]()<>,;:@!|&^~+-*/%=?");
constexpr CharacterSet kStructure = set_of("{}/\"\n");
constexpr std::array<std::string_view, 8> kDoubleSymbols = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
constexpr std::size_t kQuotedLetters = 60;

bool in(const CharacterSet& set, char character) { return set[static_cast<unsigned char>(character)]; }

}  // namespace

Lexer::Lexer(Excerpt excerpt) : text_(excerpt.text), line_(excerpt.line) { advance(); }

Token Lexer::take() {
  const Token taken = token_;
  advance();
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("`{}`", text));
}

std::string_view Lexer::expect(TokenKind kind, std::string_view description) {
  if (!at(kind)) fail_expecting(description);
  return take().text;
}

void Lexer::fail_expecting(std::string_view description) const {
  if (at(TokenKind::End)) throw LineError(token_.line, "expected {}, but the text ends", description);
  throw LineError(token_.line, "expected {}, but found `{}`", description, token_.text.substr(0, kQuotedLetters));
}

Excerpt Lexer::skip_braces() {
  if (!at("{")) fail_expecting("`{`");
  const std::size_t start = position_ - 1;
  for (std::size_t depth = 1; depth != 0;) {
    while (position_ < text_.size() && !in(kStructure, text_[position_])) ++position_;
    if (position_ == text_.size()) throw LineError(token_.line, "this `{{` is never closed");
    const char character = text_[position_];
    if (character == '"') {
      skip_string();
    } else if (!skip_comment()) {
      depth += static_cast<int>(character == '{') - static_cast<int>(character == '}');
      line_ += static_cast<unsigned>(character == '\n');
      ++position_;
    }
  }
  const Excerpt skipped{text_.substr(start, position_ - start), token_.line};
  advance();
  return skipped;
}

void Lexer::advance() {
  skip_blanks();
  const std::size_t start = position_;
  const char first = at_offset(start);
  const char second = at_offset(start + 1);
  token_.line = line_;
  if (start == text_.size()) {
    token_.kind = TokenKind::End;
  } else if (in(kDigits, first)) {
    token_.kind = TokenKind::Number;
    skip_number();
  } else if (in(kWordLetters, first) || ((first == '%' || first == '.') && in(kWordLetters, second))) {
    token_.kind = first == '.' ? TokenKind::Directive : TokenKind::Word;
    skip_word(first != '.');
  } else if (first == '"') {
    token_.kind = TokenKind::String;
    skip_string();
  } else if (in(kSymbols, first)) {
    token_.kind = TokenKind::Symbol;
    const bool is_double = in(kSymbols, second) && std::ranges::count(kDoubleSymbols, text_.substr(start, 2)) != 0;
    position_ += is_double ? 2 : 1;
  } else {
    throw LineError(line_, "the byte {:#04x} has no place in PTX", static_cast<unsigned char>(first));
  }
  token_.text = text_.substr(start, position_ - start);
}

void Lexer::skip_blanks() {
  do {
    for (; in(kBlanks, at_offset(position_)); ++position_) line_ += static_cast<unsigned>(text_[position_] == '\n');
  } while (skip_comment());
}

bool Lexer::skip_comment() {
  if (at_offset(position_) != '/') return false;
  if (at_offset(position_ + 1) == '/') {
    position_ = std::min(text_.find('\n', position_), text_.size());
    return true;
  }
  if (at_offset(position_ + 1) != '*') return false;
  const std::size_t end = text_.find("*/", position_ + 2);
  if (end == std::string_view::npos) throw LineError(line_, "this comment is never closed");
  line_ += std::ranges::count(text_.substr(position_, end - position_), '\n');
  position_ = end + 2;
  return true;
}

void Lexer::skip_string() {
  for (++position_; at_offset(position_) != '"'; position_ += text_[position_] == '\\' ? 2 : 1) {
    if (position_ >= text_.size() || text_[position_] == '\n') throw LineError(line_, "this string is never closed");
  }
  ++position_;
}

void Lexer::skip_word(bool with_dots) {
  for (++position_;;) {
    while (in(kWordLetters, at_offset(position_))) ++position_;
    const bool dot = with_dots && at_offset(position_) == '.';
    const bool colons = at_offset(position_) == ':' && at_offset(position_ + 1) == ':';
    const std::size_t next = position_ + (dot ? 1 : 2);
    if (!(dot || colons) || !in(kWordLetters, at_offset(next))) return;
    position_ = next;
  }
}

void Lexer::skip_number() {
  const char radix = static_cast<char>(at_offset(position_ + 1) | 0x20);
  const bool hexadecimal = radix == 'x' || radix == 'f' || radix == 'd';
  for (++position_;; ++position_) {
    const char character = at_offset(position_);
    const bool exponent_sign =
        (character == '+' || character == '-') && !hexadecimal && (text_[position_ - 1] | 0x20) == 'e';
    if (!in(kWordLetters, character) && character != '.' && !exponent_sign) return;
  }
}

}  // namespace warpsim::ptx
