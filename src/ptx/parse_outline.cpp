#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/text.hpp"
#include "ptx/limits.hpp"
#include "ptx/parser.hpp"

namespace warpsim::ptx {
namespace {

constexpr std::array<std::string_view, 7> kSpaces = {".reg",   ".param",  ".local", ".shared",
                                                     ".const", ".global", ".tex"};

bool at_space(const Lexer& lexer) { return std::ranges::count(kSpaces, lexer.peek().text) != 0; }

std::uint32_t parse_alignment(Lexer& lexer) {
  const std::uint32_t line = lexer.peek().line;
  const std::uint64_t alignment = parse_count(lexer, "an alignment", kMaxAlignment);
  if (!std::has_single_bit(alignment)) throw LineError(line, "the alignment {} is not a power of two", alignment);
  return alignment;
}

/// Everything before the name.
Declaration parse_specifiers(Lexer& lexer) {
  if (!at_space(lexer)) lexer.fail_expecting("a state space");
  Declaration declaration{.line = lexer.peek().line};
  declaration.space = lexer.take().text.substr(1);
  while (lexer.at(TokenKind::Directive)) {
    if (lexer.accept(".align")) {
      declaration.alignment = parse_alignment(lexer);
    } else if (lexer.accept(".attribute")) {
      for (const std::string_view token : {"(", ".managed", ")"}) lexer.expect(token);
      declaration.managed = true;
    } else if (lexer.at(".v2") || lexer.at(".v4") || lexer.at(".v8")) {
      declaration.vector_width = lexer.take().text[2] - '0';
    } else if (lexer.accept(".ptr")) {  // a promise about what the parameter points to, not about the parameter
      if (at_space(lexer)) lexer.take();
      if (lexer.accept(".align")) parse_alignment(lexer);
    } else if (declaration.type.empty()) {
      declaration.type = lexer.take().text.substr(1);
    } else {
      break;
    }
  }
  if (declaration.type.empty()) lexer.fail_expecting("a type");
  return declaration;
}

void parse_declarator(Lexer& lexer, Declaration& declaration) {
  declaration.name = lexer.expect(TokenKind::Word, "a name");
  if (lexer.accept("<")) {
    declaration.range = parse_count(lexer, "a number of registers");
    lexer.expect(">");
  }
  while (lexer.accept("[")) {
    if (declaration.dimensions.size() == kMaxNesting) lexer.fail_expecting("fewer dimensions");
    declaration.dimensions.push_back(lexer.at("]") ? 0 : parse_constant(lexer).bits);
    lexer.expect("]");
  }
}

Excerpt skip_initialiser(Lexer& lexer) {
  if (lexer.at("{")) return lexer.skip_braces();
  const Token first = lexer.peek();
  while (!lexer.at(",") && !lexer.at(";") && !lexer.at(TokenKind::End)) lexer.take();
  return {{first.text.begin(), lexer.peek().text.begin()}, first.line};
}

std::vector<Declaration> parse_parameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    parse_declarator(lexer, parameters.emplace_back(parse_specifiers(lexer)));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

void skip_pragma(Lexer& lexer) {
  do {
    lexer.expect(TokenKind::String, "a string");
  } while (lexer.accept(","));
  lexer.expect(";");
}

bool at_function_attribute(const Lexer& lexer) {
  constexpr std::array<std::string_view, 12> kAttributes = {
      ".maxntid",           ".reqntid",  ".minnctapersm",    ".maxnctapersm",
      ".maxnreg",           ".noreturn", ".explicitcluster", ".maxclusterrank",
      ".reqnctapercluster", ".pragma",   ".abi_preserve",    ".abi_preserve_control"};
  return std::ranges::count(kAttributes, lexer.peek().text) != 0;
}

Function parse_function(Lexer& lexer, Linkage linkage) {
  Function function{.linkage = linkage, .line = lexer.peek().line};
  function.is_entry = lexer.take().text == ".entry";
  if (!function.is_entry) function.results = parse_parameters(lexer);
  function.name = lexer.expect(TokenKind::Word, "the function's name");
  function.parameters = parse_parameters(lexer);
  while (at_function_attribute(lexer)) {
    if (lexer.accept(".pragma")) {
      skip_pragma(lexer);
      continue;
    }
    Attribute& attribute = function.attributes.emplace_back(Attribute{.name = lexer.take().text.substr(1)});
    for (bool more = lexer.at(TokenKind::Number); more; more = lexer.accept(",")) {
      attribute.values.push_back(parse_count(lexer, "a bound"));
    }
  }
  if (lexer.at("{")) {
    function.body = lexer.skip_braces();
  } else if (!lexer.accept(";") && !lexer.at(TokenKind::Directive)) {
    lexer.fail_expecting("the function's body");
  }
  return function;
}

/// Undoes the escapes of a quoted string, in which the compiler writes accented letters as octal bytes.
std::string unquote(std::string_view quoted) {
  std::string text;
  for (std::size_t index = 1; index + 1 < quoted.size(); ++index) {
    if (quoted[index] != '\\') {
      text += quoted[index];
      continue;
    }
    const std::string_view digits = quoted.substr(++index, 3);
    unsigned code = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, 8);
    text += error == std::errc{} ? static_cast<char>(code) : quoted[index];
    if (error == std::errc{}) index += end - digits.data() - 1;
  }
  return text;
}

void parse_file(Lexer& lexer, Outline& outline) {
  std::string& path = outline.files[parse_count(lexer, "the file's number")];
  path = unquote(lexer.expect(TokenKind::String, "the file's name"));
  if (lexer.at(TokenKind::String)) {  // what came first was the folder
    const std::string name = unquote(lexer.take().text);
    path = name.starts_with('/') || path.empty() ? name : path + '/' + name;
  }
  while (lexer.accept(",")) parse_count(lexer, "the file's time or size", UINT64_MAX);
}

unsigned leading_number(std::string_view text) {
  std::uint16_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

void parse_header(Lexer& lexer, Outline& outline) {
  if (!lexer.accept(".version")) lexer.fail_expecting("`.version`, with which PTX begins");
  const std::string_view version = lexer.expect(TokenKind::Number, "a version");
  outline.version = 10 * leading_number(version) + leading_number(version.substr(version.find('.') + 1));
  lexer.expect(".target");
  do {
    const Token word = lexer.peek();
    lexer.expect(TokenKind::Word, "a target");
    if (word.text.starts_with("sm_") || word.text.starts_with("compute_")) {
      outline.target = leading_number(word.text.substr(word.text.find('_') + 1));
    } else if (word.text == "debug") {
      outline.debug = true;
    } else if (word.text != "texmode_unified") {
      throw LineError(word.line, "the target option `{}` is not supported", word.text);
    }
  } while (lexer.accept(","));
  if (lexer.accept(".address_size") && !lexer.accept("64")) lexer.fail_expecting("64, the only address size supported");
}

Linkage parse_linkage(Lexer& lexer) {
  if (lexer.accept(".visible")) return Linkage::Visible;
  if (lexer.accept(".extern")) return Linkage::Extern;
  if (lexer.accept(".weak") || lexer.accept(".common")) return Linkage::Weak;
  return Linkage::Internal;
}

void parse_item(Lexer& lexer, Outline& outline) {
  const Linkage linkage = parse_linkage(lexer);
  if (lexer.at(".entry") || lexer.at(".func")) {
    outline.functions.push_back(parse_function(lexer, linkage));
  } else if (at_space(lexer)) {
    for (Declaration& each : parse_declarations(lexer, linkage)) outline.variables.push_back(std::move(each));
  } else if (lexer.accept(".file")) {
    parse_file(lexer, outline);
  } else if (lexer.accept(".section")) {  // DWARF, for a debugger
    lexer.take();
    lexer.skip_braces();
  } else if (lexer.accept(".alias")) {
    const std::string_view name = lexer.expect(TokenKind::Word, "a name");
    lexer.expect(",");
    outline.aliases.push_back({name, lexer.expect(TokenKind::Word, "a name")});
  } else if (lexer.accept(".pragma")) {
    skip_pragma(lexer);
  } else if (const std::uint32_t line = lexer.peek().line; lexer.at(".loc")) {  // outside a function it covers nothing
    while (lexer.peek().line == line && !lexer.at(TokenKind::End)) {
      lexer.take();
      if (lexer.at(TokenKind::Directive)) break;
    }
  } else if (!lexer.accept(";")) {
    lexer.fail_expecting("a function or a variable");
  }
}

}  // namespace

std::vector<Declaration> parse_declarations(Lexer& lexer, Linkage linkage) {
  Declaration specifiers = parse_specifiers(lexer);
  specifiers.linkage = linkage;
  std::vector<Declaration> declarations;
  do {
    Declaration& declaration = declarations.emplace_back(specifiers);
    parse_declarator(lexer, declaration);
    if (lexer.accept("=")) declaration.initialiser = skip_initialiser(lexer);
  } while (lexer.accept(","));
  lexer.expect(";");
  return declarations;
}

Outline parse_outline(std::string_view text) {
  if (text.size() > kMaxUnitBytes) throw LineError(1, "a unit of PTX holds at most {} MiB", kMaxUnitBytes >> 20);
  Lexer lexer({without_byte_order_mark(text)});
  Outline outline;
  parse_header(lexer, outline);
  while (!lexer.at(TokenKind::End)) parse_item(lexer, outline);
  return outline;
}

}  // namespace warpsim::ptx
