#include <bit>
#include <span>

#include "ptx/parser.hpp"

namespace warpsim::ptx {
namespace {

using Visitor = std::function<void(const InitialValue&)>;

/// `constant`, `symbol + constant` or `generic(symbol) + constant`. Global and constant addresses are generic as they
/// are.
InitialValue parse_term(Lexer& lexer) {
  if (!lexer.at(TokenKind::Word) || lexer.at("WARP_SZ")) return {.value = parse_constant(lexer)};
  InitialValue element{.symbol = lexer.take().text};
  if (element.symbol == "generic" && lexer.accept("(")) {
    element.symbol = lexer.expect(TokenKind::Word, "a variable");
    lexer.expect(")");
  }
  if (lexer.at("+") || lexer.at("-")) element.value = parse_sum(lexer);
  return element;
}

InitialValue parse_element(Lexer& lexer) {
  const InitialValue first = parse_term(lexer);
  if (!first.symbol.empty() || !lexer.at("(")) return first;
  const unsigned byte = std::countr_zero(first.value.bits) / 8;
  if (byte == 8 || first.value.bits != std::uint64_t{0xFF} << 8 * byte) lexer.fail_expecting("`,`");
  lexer.take();
  InitialValue masked = parse_term(lexer);
  masked.byte = byte;
  lexer.expect(")");
  return masked;
}

/// Visits the elements from `index` on, and returns the index after the last. Each pair of braces fills one of the
/// `extents`, and what it leaves out is zero.
std::uint64_t parse_elements(Lexer& lexer, std::span<const std::uint64_t> extents, std::uint64_t index,
                             const Visitor& visit) {
  if (extents.empty() || !lexer.accept("{")) {
    InitialValue element = parse_element(lexer);
    element.index = index;
    visit(element);
    return index + 1;
  }
  std::uint64_t size = 1;
  for (const std::uint64_t extent : extents) size *= extent;
  const std::uint64_t start = index;
  for (bool more = !lexer.at("}"); more; more = lexer.accept(",")) {
    if (size != 0 && index - start >= size) lexer.fail_expecting("no more elements than the variable has");
    index = parse_elements(lexer, extents.subspan(1), index, visit);
  }
  lexer.expect("}");
  return size != 0 ? start + size : index;
}

}  // namespace

void parse_initialiser(const Declaration& variable, const Visitor& visit) {
  std::vector<std::uint64_t> extents = variable.dimensions;
  if (variable.vector_width > 1 || extents.empty()) extents.push_back(variable.vector_width);
  Lexer lexer(*variable.initialiser);
  parse_elements(lexer, extents, 0, visit);
  if (!lexer.at(TokenKind::End)) lexer.fail_expecting("`;`");
}

}  // namespace warpsim::ptx
