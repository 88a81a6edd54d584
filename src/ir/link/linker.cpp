#include "ir/link/linker.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "ir/link/storage.hpp"
#include "ir/vocabulary.hpp"
#include "ptx/limits.hpp"
#include "ptx/parser.hpp"

namespace warpsim::ir {
namespace {

using ptx::LineError;
using ptx::Linkage;

// No code stands at these addresses. They are only distinct, aligned and not null.
constexpr std::uint64_t kFirstFunctionAddress = 0x1000;
constexpr std::uint64_t kFunctionSpacing = 16;

bool is_module_storage(const ptx::Declaration& declaration) {
  return (declaration.space == "global" || declaration.space == "const") && declaration.linkage != Linkage::Extern;
}

/// Whether the word stands in the text by itself, as in a declaration, and not after an opcode.
bool has_directive(std::string_view text, std::string_view directive) {
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != nullptr;) {
    at = static_cast<const char*>(memmem(at + 1, end - at - 1, directive.data(), directive.size()));
    if (at != nullptr && std::strchr(" \t\n;{}", at[-1]) != nullptr) return true;
  }
  return false;
}

void collect_module_storage(ptx::Block& block, std::deque<ptx::Declaration>& declarations) {
  for (ptx::Statement& statement : block.statements) {
    if (auto* inner = std::get_if<ptx::Block>(&statement)) collect_module_storage(*inner, declarations);
    auto* declaration = std::get_if<ptx::Declaration>(&statement);
    if (declaration != nullptr && is_module_storage(*declaration)) declarations.push_back(std::move(*declaration));
  }
}

enum class Strength : std::uint8_t { Declaration, WeakDefinition, Definition };

Strength strength(const Symbol& symbol) {
  if (!symbol.is_defined()) return Strength::Declaration;
  return symbol.linkage() == Linkage::Weak ? Strength::WeakDefinition : Strength::Definition;
}

bool replaces(const Symbol& symbol, const Symbol& known) {
  if (strength(symbol) != strength(known)) return strength(symbol) > strength(known);
  // Dynamic shared memory is only ever declared, and each unit may align it differently.
  return !known.is_defined() && symbol.variable != nullptr && known.variable != nullptr &&
         symbol.variable->alignment > known.variable->alignment;
}

}  // namespace

template <class Step>
void Linker::for_each_unit(Step step) {
  for (std::uint32_t unit = 0; unit < units_.size(); ++unit) {
    try {
      step(unit);
    } catch (const LineError& error) {
      throw Error("{}: {}", describe_line(unit, error.line()), error.what());
    }
  }
}

Linker::Linker(std::vector<ptx::Unit> units) : units_(std::move(units)), private_names_(units_.size()) {
  outlines_.reserve(units_.size());
  for_each_unit([&](std::uint32_t unit) {
    const ptx::Outline& outline = outlines_.emplace_back(ptx::parse_outline(units_[unit].text));
    for (const ptx::Function& function : outline.functions) declare({.unit = unit, .function = &function});
    for (const ptx::Declaration& variable : outline.variables) declare({.unit = unit, .variable = &variable});
  });
  for_each_unit([&](std::uint32_t unit) { declare_aliases(unit); });
  number_functions();
  for_each_unit([&](std::uint32_t unit) {
    for (Symbol& symbol : symbols_) {
      if (symbol.unit == unit && symbol.variable != nullptr) allocate(symbol);
    }
  });
  for_each_unit([&](std::uint32_t unit) {
    for (const Symbol& symbol : symbols_) {
      if (symbol.unit == unit && symbol.module_index && symbol.variable->initialiser) initialise(symbol);
    }
  });
}

void Linker::declare(const Symbol& symbol) {
  const bool is_private = symbol.is_defined() && symbol.linkage() == Linkage::Internal;
  Symbol*& known = (is_private ? private_names_[symbol.unit] : public_names_)[symbol.name()];
  if (known == nullptr) {
    known = &symbols_.emplace_back(symbol);
  } else if (replaces(symbol, *known)) {
    *known = symbol;
  } else if (strength(symbol) == Strength::Definition) {
    const std::uint32_t line = symbol.function != nullptr ? symbol.function->line : symbol.variable->line;
    throw LineError(line, "`{}` is defined twice", symbol.name());
  }
}

void Linker::declare_aliases(std::uint32_t unit) {
  for (const auto& [name, target] : outlines_[unit].aliases) {
    auto* symbol = const_cast<Symbol*>(find(unit, target));
    if (symbol != nullptr) (public_names_.contains(name) ? public_names_ : private_names_[unit])[name] = symbol;
  }
}

void Linker::number_functions() {
  for (std::size_t index = 0, outer = symbols_.size(); index < outer; ++index) {
    Symbol& symbol = symbols_[index];
    if (symbol.function == nullptr) continue;
    symbol.address = kFirstFunctionAddress + index * kFunctionSpacing;
    if (symbol.is_defined() && symbol.function->is_entry) entries_.push_back(&symbol);
    if (symbol.is_defined()) declare_inner_variables(symbol);
  }
}

void Linker::declare_inner_variables(const Symbol& function) {
  const ptx::Excerpt body = *function.function->body;
  if (!has_directive(body.text, ".global") && !has_directive(body.text, ".const")) return;
  const std::size_t first = inner_declarations_.size();
  try {
    ptx::Block block = ptx::parse_body(body);
    collect_module_storage(block, inner_declarations_);
  } catch (const LineError&) {
    return;  // it is reported to the kernels that use the function, and to no others
  }
  for (std::size_t index = first; index < inner_declarations_.size(); ++index) {
    const ptx::Declaration& declaration = inner_declarations_[index];
    inner_symbols_[declaration.name.data()] =
        &symbols_.emplace_back(Symbol{.unit = function.unit, .variable = &declaration});
  }
}

void Linker::allocate(Symbol& symbol) {
  const ptx::Declaration& declaration = *symbol.variable;
  if (!is_module_storage(declaration) || !type_named(declaration.type)) return;
  Variable variable = variable_of(declaration);
  symbol.module_index = variables_.size();
  variables_.push_back(
      {std::move(variable.name), variable.space, declaration.managed, variable.bytes, variable.alignment});
}

void Linker::initialise(const Symbol& symbol) {
  const ptx::Declaration& declaration = *symbol.variable;
  ModuleVariable& variable = variables_[*symbol.module_index];
  const Type type = type_of(declaration);
  const std::uint64_t size = bytes_of(type);
  ptx::parse_initialiser(declaration, [&](const ptx::InitialValue& element) {
    if (element.index >= ptx::kMaxInitialiserBytes / size) {
      throw LineError(declaration.line, "an initialiser holds at most {} MiB", ptx::kMaxInitialiserBytes >> 20);
    }
    const std::uint64_t offset = element.index * size;
    const auto stored = static_cast<std::uint8_t>(element.byte ? 1 : std::min<std::uint64_t>(size, 8));
    const auto shift = static_cast<std::uint8_t>(8 * element.byte.value_or(0));
    variable.initial.resize(std::max(variable.initial.size(), offset + size));
    if (element.symbol.empty()) {
      const std::uint64_t bits = element.byte ? element.value.bits >> shift : bits_as(element.value, type);
      std::memcpy(&variable.initial[offset], &bits, stored);
      return;
    }
    const Symbol* target = find(symbol.unit, element.symbol);
    if (target == nullptr || (target->variable != nullptr && !target->module_index)) {
      throw LineError(declaration.line, "`{}` is not a function or a global variable of this module", element.symbol);
    }
    variable.relocations.push_back({offset, stored, shift, target->module_index, target->address + element.value.bits});
  });
  variable.bytes = std::max<std::uint64_t>(variable.bytes, variable.initial.size());
}

const Symbol* Linker::find(std::uint32_t unit, std::string_view name) const {
  for (const Table* table : {&private_names_[unit], &public_names_}) {
    if (const auto found = table->find(name); found != table->end()) return found->second;
  }
  return nullptr;
}

const Symbol& Linker::find_inner(const ptx::Declaration& declaration) const {
  const auto found = inner_symbols_.find(declaration.name.data());
  if (found == inner_symbols_.end())
    throw LineError(declaration.line, "`{}` cannot be declared here", declaration.name);
  return *found->second;
}

const std::vector<const Symbol*>& Linker::address_taken_functions() const {
  std::call_once(address_taken_once_, [&] { find_address_taken_functions(); });
  return address_taken_;
}

void Linker::find_address_taken_functions() const {
  std::unordered_set<std::uint64_t> addresses;
  for (const ModuleVariable& variable : variables_) {
    for (const Relocation& relocation : variable.relocations) {
      if (!relocation.variable) addresses.insert(relocation.addend);
    }
  }
  for (const Symbol& symbol : symbols_) {
    if (symbol.function == nullptr || !symbol.is_defined()) continue;
    bool in_call = false;
    for (ptx::Lexer lexer(*symbol.function->body); !lexer.at(ptx::TokenKind::End);) {
      const ptx::Token token = lexer.take();
      in_call = token.text != ";" && (in_call || token.text == "call" || token.text == "call.uni");
      if (in_call || token.kind != ptx::TokenKind::Word || token.text.starts_with('%')) continue;
      if (const Symbol* named = find(symbol.unit, token.text)) addresses.insert(named->address);
    }
  }
  for (const Symbol& symbol : symbols_) {
    if (symbol.function != nullptr && !symbol.function->is_entry && addresses.contains(symbol.address)) {
      address_taken_.push_back(&symbol);
    }
  }
}

std::string Linker::describe_line(std::uint32_t unit, std::uint32_t line) const {
  if (units_.size() == 1) return fmt::format("PTX line {}", line);
  const std::string& name = units_[unit].name;
  return fmt::format("PTX line {} of {}", line, name.empty() ? fmt::format("unit {}", unit + 1) : name);
}

}  // namespace warpsim::ir
