#include "ptx/limits.hpp"
#include "ptx/parser.hpp"

namespace warpsim::ptx {
namespace {

using Kind = Operand::Kind;

bool at_name(const Lexer& lexer) { return lexer.at(TokenKind::Word) && !lexer.at("WARP_SZ"); }

/// A name or a constant.
Operand parse_scalar(Lexer& lexer) {
  Operand operand;
  if (lexer.at("!") || lexer.at("-")) {
    Lexer ahead = lexer;
    ahead.take();
    operand.negated = at_name(ahead);
    if (operand.negated) lexer = ahead;
  }
  if (!at_name(lexer)) return {.kind = Kind::Constant, .value = parse_constant(lexer)};
  operand.name = lexer.take().text;
  if (lexer.at("+") || lexer.at("-")) {
    operand.value = parse_sum(lexer);
  } else if (lexer.accept("[")) {
    operand.kind = Kind::Element;
    operand.value = parse_constant(lexer);
    lexer.expect("]");
  }
  return operand;
}

Operand parse_sequence(Lexer& lexer, Kind kind, std::string_view closing, Operand (*parse_element)(Lexer&)) {
  Operand sequence{.kind = kind};
  if (kind == Kind::List && lexer.accept(closing)) return sequence;
  do {
    sequence.elements.push_back(parse_element(lexer));
  } while (lexer.accept(","));
  lexer.expect(closing);
  return sequence;
}

Operand parse_scalar_or_vector(Lexer& lexer) {
  return lexer.accept("{") ? parse_sequence(lexer, Kind::Vector, "}", parse_scalar) : parse_scalar(lexer);
}

Operand parse_operand(Lexer& lexer, bool in_call) {
  if (lexer.accept("[")) return parse_sequence(lexer, Kind::Address, "]", parse_scalar_or_vector);
  if (in_call && lexer.accept("(")) return parse_sequence(lexer, Kind::List, ")", parse_scalar);
  Operand first = parse_scalar_or_vector(lexer);
  if (!lexer.accept("|")) return first;
  return {.kind = Kind::Pair, .elements = {std::move(first), parse_scalar(lexer)}};
}

/// After the first word.
Instruction parse_instruction(Lexer& lexer, const Token& word) {
  Instruction instruction{.mnemonic = std::string(word.text), .line = word.line};
  while (lexer.at(TokenKind::Directive)) instruction.mnemonic += lexer.take().text;
  if (lexer.accept(";")) return instruction;
  const bool is_call = word.text == "call" || word.text.starts_with("call.");
  instruction.operands.reserve(4);
  do {
    instruction.operands.push_back(parse_operand(lexer, is_call));
  } while (lexer.accept(","));
  lexer.expect(";");
  return instruction;
}

Instruction parse_guarded_instruction(Lexer& lexer) {
  Operand guard{.negated = lexer.accept("!")};
  guard.name = lexer.expect(TokenKind::Word, "a predicate");
  if (!lexer.at(TokenKind::Word)) lexer.fail_expecting("an instruction");
  Instruction instruction = parse_instruction(lexer, lexer.take());
  instruction.guard = std::move(guard);
  return instruction;
}

void skip_statement(Lexer& lexer) {
  while (!lexer.at(";") && !lexer.at(TokenKind::End)) lexer.take();
  lexer.expect(";");
}

/// After `name:`.
Statement parse_labelled(Lexer& lexer, const Token& name) {
  if (lexer.accept(".callprototype")) {  // says no more than the call's own variables do
    skip_statement(lexer);
    return Targets{name.text};
  }
  if (!lexer.accept(".branchtargets") && !lexer.accept(".calltargets")) return Label{name.text, name.line};
  Targets targets{name.text};
  do {
    targets.members.push_back(lexer.expect(TokenKind::Word, "a name"));
  } while (lexer.accept(","));
  lexer.expect(";");
  return targets;
}

Position parse_position(Lexer& lexer) {
  Position position;
  position.file = parse_count(lexer, "a file's number");
  position.line = parse_count(lexer, "a line");
  position.column = parse_count(lexer, "a column");
  return position;
}

Location parse_location(Lexer& lexer) {
  Location location{parse_position(lexer)};
  while (lexer.accept(",")) {
    if (lexer.accept("inlined_at")) {
      location.inlined_at = parse_position(lexer);
    } else {
      lexer.expect("function_name");
      lexer.take();
      if (lexer.accept("+")) parse_count(lexer, "an offset");
    }
  }
  return location;
}

void parse_directive(Lexer& lexer, Block& block) {
  if (lexer.accept(".loc")) {
    block.statements.emplace_back(parse_location(lexer));
  } else if (lexer.accept(".pragma")) {
    skip_statement(lexer);
  } else {
    const Linkage linkage = lexer.accept(".extern") ? Linkage::Extern : Linkage::Internal;
    for (Declaration& each : parse_declarations(lexer, linkage)) block.statements.emplace_back(std::move(each));
  }
}

/// It counts the body's instructions, so that too many are refused before they have all taken memory.
Block parse_block(Lexer& lexer, unsigned depth, std::size_t& instructions) {
  if (depth > kMaxNesting) throw LineError(lexer.peek().line, "braces nest more than {} deep", kMaxNesting);
  Block block;
  lexer.expect("{");
  while (!lexer.accept("}")) {
    if (instructions > kMaxKernelInstructions) {
      throw LineError(lexer.peek().line, "a kernel has at most {} instructions", kMaxKernelInstructions);
    }
    if (lexer.at(TokenKind::Word)) {
      const Token word = lexer.take();
      const bool is_label = lexer.accept(":");
      block.statements.push_back(is_label ? parse_labelled(lexer, word) : parse_instruction(lexer, word));
      instructions += is_label ? 0 : 1;
    } else if (lexer.at(TokenKind::Directive)) {
      parse_directive(lexer, block);
    } else if (lexer.accept("@")) {
      block.statements.emplace_back(parse_guarded_instruction(lexer));
      ++instructions;
    } else if (lexer.at("{")) {
      block.statements.emplace_back(parse_block(lexer, depth + 1, instructions));
    } else if (!lexer.accept(";")) {
      lexer.fail_expecting("an instruction");
    }
  }
  return block;
}

}  // namespace

Block parse_body(Excerpt body) {
  Lexer lexer(body);
  std::size_t instructions = 0;
  return parse_block(lexer, 0, instructions);
}

}  // namespace warpsim::ptx
