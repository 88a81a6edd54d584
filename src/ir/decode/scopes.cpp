#include "ir/decode/scopes.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/rounding.hpp"
#include "ir/link/storage.hpp"
#include "ir/vocabulary.hpp"

namespace warpsim::ir {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }

/// `b3210` or `h1`.
std::optional<Selector> selector_named(std::string_view suffix) {
  if (suffix.size() < 2 || suffix.size() > 5 || (suffix[0] != 'b' && suffix[0] != 'h')) return std::nullopt;
  Selector selector{.halves = suffix[0] == 'h'};
  for (const char digit : suffix.substr(1)) {
    if (digit < '0' || digit > (selector.halves ? '3' : '7')) return std::nullopt;
    selector.digits[selector.count++] = digit - '0';
  }
  return selector;
}

std::size_t component_named(std::string_view suffix) {
  return std::min(std::string_view("xyzw").find(suffix), std::string_view("rgba").find(suffix));
}

Operand address_of(OperandKind kind, std::uint32_t index) { return {.kind = kind, .type = Type::U64, .index = index}; }

}  // namespace

Scopes::Scopes(KernelBuilder& builder, std::uint32_t unit, std::uint32_t function)
    : builder_(builder), unit_(unit), function_(function) {
  open();
}

void Scopes::open() { scopes_.push_back({.call_bytes_outside = call_bytes_}); }

void Scopes::close() {
  call_bytes_ = scopes_.back().call_bytes_outside;
  scopes_.pop_back();
}

Scopes::Binding& Scopes::bind(std::string_view name, Binding binding) {
  const bool is_range = binding.declaration != nullptr && binding.declaration->range;
  const auto [bound, is_new] = (is_range ? scopes_.back().ranges : scopes_.back().names).try_emplace(name, binding);
  if (!is_new) throw Error("`{}` is declared twice", name);
  return bound->second;
}

void Scopes::declare(const ptx::Declaration& declaration) {
  if (declaration.range && declaration.space != "reg") throw Error("only registers can be declared as a range");
  if (declaration.space == "reg" && !declaration.dimensions.empty()) throw Error("registers cannot form an array");
  if (declaration.initialiser && declaration.space != "global" && declaration.space != "const") {
    throw Error("a .{} variable cannot have an initialiser", declaration.space);
  }
  Binding& binding = bind(declaration.name, {.declaration = &declaration, .number = declarations_++});
  if (declaration.space == "param") binding.variable = add_call_variable(variable_of(declaration));
}

void Scopes::declare(const ptx::Targets& targets) { bind(targets.name, {.targets = &targets}); }

void Scopes::declare_label(std::string_view name, std::uint32_t number) { bind(name, {.number = number}); }

void Scopes::declare_parameter(const ptx::Declaration& declaration) {
  if (declaration.space != "param" || declaration.range)
    throw Error("a kernel's parameter must be one .param variable");
  Kernel& kernel = builder_.kernel();
  Variable variable = variable_of(declaration);
  place(variable, kernel.parameter_bytes);
  kernel.parameters.push_back({variable.name, type_of(declaration), variable.offset,
                               static_cast<std::uint32_t>(variable.bytes), variable.alignment});
  bind(declaration.name, {.declaration = &declaration, .variable = builder_.add_variable(std::move(variable))});
}

std::uint32_t Scopes::add_call_variable(Variable variable) {
  variable.space = Space::Local;
  variable.function = function_;
  variable.is_call_frame = true;
  place(variable, call_bytes_);
  return call_variables_.emplace_back(builder_.add_variable(std::move(variable)));
}

std::pair<Scopes::Binding*, std::uint32_t> Scopes::find(std::string_view name) {
  for (Scope& scope : std::views::reverse(scopes_)) {
    for (std::ptrdiff_t stem = std::ssize(name) - 1; stem > 0 && is_digit(name[stem]); --stem) {
      const auto range = scope.ranges.find(name.substr(0, stem));
      std::uint32_t number = 0;
      if (range == scope.ranges.end() || (name[stem] == '0' && stem + 1 != std::ssize(name))) continue;
      const bool fits = std::from_chars(name.data() + stem, name.data() + name.size(), number).ec == std::errc{};
      if (fits && number < *range->second.declaration->range) return {&range->second, number};
    }
    if (const auto found = scope.names.find(name); found != scope.names.end()) return {&found->second, 0};
  }
  return {};
}

void Scopes::resolve(std::string_view name, std::vector<Operand>& operands) {
  const auto [binding, number] = find(name.substr(0, name.find('.')));
  if (binding == nullptr) return resolve_outer(name, operands);
  if (binding->declaration != nullptr && binding->declaration->space == "reg") {
    return resolve_register(*binding, number, name, operands);
  }
  if (name.find('.') != std::string_view::npos) throw Error("`{}` is not a part of a register", name);
  if (binding->declaration != nullptr) {
    operands.push_back(address_of(OperandKind::Variable, use_variable(*binding)));
  } else if (binding->targets == nullptr) {
    operands.push_back({.kind = OperandKind::Label, .index = binding->number});
  } else {
    for (const std::string_view member : binding->targets->members) {
      const Binding* label = find(member).first;
      if (label == nullptr || label->declaration != nullptr || label->targets != nullptr) {
        throw Error("`{}` is not a label", member);
      }
      operands.push_back({.kind = OperandKind::Label, .index = label->number});
    }
  }
}

void Scopes::resolve_register(const Binding& binding, std::uint32_t number, std::string_view name,
                              std::vector<Operand>& operands) {
  const std::uint32_t width = binding.declaration->vector_width;
  const std::string_view whole = name.substr(0, name.find('.'));
  const auto add = [&](std::uint32_t component) {
    std::vector<Register>& registers = builder_.kernel().registers;
    const std::uint64_t key = (std::uint64_t{binding.number} << 32 | number) << 3 | component;
    const auto [id, is_new] = registers_.try_emplace(key, registers.size());
    if (is_new) {
      registers.push_back(
          {width == 1 ? std::string(whole) : fmt::format("{}.{}", whole, component), type_of(*binding.declaration)});
    }
    operands.push_back({.kind = OperandKind::Register, .type = registers[id->second].type, .index = id->second});
  };
  if (whole == name) {
    for (std::uint32_t component = 0; component < width; ++component) add(component);
    return;
  }
  const std::string_view suffix = name.substr(whole.size() + 1);
  if (width > 1 && suffix.size() == 1 && component_named(suffix) < width) return add(component_named(suffix));
  const std::optional<Selector> selector = selector_named(suffix);
  if (width > 1 || !selector) throw Error("`{}` has no part `.{}`", whole, suffix);
  add(0);
  operands.back().selector = *selector;
}

void Scopes::resolve_outer(std::string_view name, std::vector<Operand>& operands) {
  if (name == "_") {
    operands.emplace_back();
  } else if (const Symbol* symbol = builder_.linker().find(unit_, name)) {
    operands.push_back(symbol->function != nullptr ? address_of(OperandKind::Function, builder_.use_function(*symbol))
                                                   : address_of(OperandKind::Variable, builder_.use_variable(*symbol)));
  } else if (const auto special = special_register_named(name)) {
    operands.push_back(*special);
  } else if (special_register_named(fmt::format("{}.x", name))) {  // a vector, whose fourth component is unused
    for (const char component : {'x', 'y', 'z'}) resolve_outer(fmt::format("{}.{}", name, component), operands);
    operands.push_back({.kind = OperandKind::Immediate, .type = Type::U32});
  } else {
    throw Error("`{}` is not declared", name);
  }
}

std::uint32_t Scopes::use_variable(Binding& binding) {
  if (binding.variable) return *binding.variable;
  const ptx::Declaration& declaration = *binding.declaration;
  if (declaration.space == "local") {
    Variable variable = variable_of(declaration);
    variable.function = function_;
    binding.variable = locals_.emplace_back(binding.number, builder_.add_variable(std::move(variable))).second;
  } else if (declaration.space == "shared") {
    binding.variable = builder_.use_variable({.unit = unit_, .variable = &declaration});
  } else {
    binding.variable = builder_.use_variable(builder_.linker().find_inner(declaration));
  }
  return *binding.variable;
}

const Symbol* Scopes::find_function(std::string_view name) const {
  const auto hides = [&](const Scope& scope) { return scope.names.contains(name); };
  const Symbol* symbol = std::ranges::any_of(scopes_, hides) ? nullptr : builder_.linker().find(unit_, name);
  return symbol != nullptr && symbol->function != nullptr ? symbol : nullptr;
}

void Scopes::finish_frame() {
  std::vector<Variable>& variables = builder_.kernel().variables;
  Function& function = builder_.kernel().functions[function_];
  const std::uint32_t least_alignment = function.frame_alignment;
  std::ranges::sort(locals_);
  for (const auto& [number, index] : locals_) {
    place(variables[index], function.local_bytes);
    function.frame_alignment = std::max(function.frame_alignment, variables[index].alignment);
  }
  for (const std::uint32_t index : call_variables_) {
    function.frame_alignment = std::max(function.frame_alignment, variables[index].alignment);
  }
  const std::uint32_t calls_start = round_up(function.local_bytes, function.frame_alignment);
  std::uint32_t end = function.local_bytes;
  for (const std::uint32_t index : call_variables_) {
    variables[index].offset += calls_start;
    end = std::max<std::uint32_t>(end, variables[index].offset + variables[index].bytes);
  }
  function.frame_bytes = round_up(end, least_alignment);
}

}  // namespace warpsim::ir
