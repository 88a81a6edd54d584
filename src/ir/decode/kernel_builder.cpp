#include "ir/decode/kernel_builder.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/rounding.hpp"
#include "ir/decode/function_decoder.hpp"
#include "ir/link/storage.hpp"

namespace warpsim::ir {
namespace {

constexpr std::uint32_t kDynamicSharedAlignment = 16;

LaunchBounds bounds_of(const ptx::Function& entry) {
  LaunchBounds bounds;
  for (const ptx::Attribute& attribute : entry.attributes) {
    const auto value = [&](std::size_t index) { return index < attribute.values.size() ? attribute.values[index] : 1; };
    const Dim3 size{value(0), value(1), value(2)};
    if (attribute.name == "maxntid") bounds.max_threads = size;
    if (attribute.name == "reqntid") bounds.required_threads = size;
    if (attribute.name == "reqnctapercluster") bounds.required_cluster = size;
    if (attribute.name == "minnctapersm" || attribute.name == "maxnctapersm") bounds.min_blocks_per_sm = size.x;
    if (attribute.name == "maxnreg") bounds.max_registers = size.x;
    if (attribute.name == "maxclusterrank") bounds.max_cluster_blocks = size.x;
    if (attribute.name == "explicitcluster") bounds.explicit_cluster = true;
  }
  return bounds;
}

}  // namespace

Kernel build_kernel(const Linker& linker, const Symbol& entry) { return KernelBuilder(linker).build(entry); }

Kernel KernelBuilder::build(const Symbol& entry) {
  const ptx::Outline& outline = linker_.outline(entry.unit);
  kernel_.name = entry.name();
  kernel_.bounds = bounds_of(*entry.function);
  kernel_.target = outline.target;
  kernel_.ptx_version = outline.version;
  kernel_.debug = outline.debug;
  for (const ptx::Unit& unit : linker_.units()) {
    for (const ptx::RegisterCount& count : unit.register_counts) {
      if (count.kernel == kernel_.name) kernel_.compiled_registers[count.architecture] = count.registers;
    }
  }

  kernel_.functions[use_function(entry)].kind = FunctionKind::Entry;
  to_decode_.push_back(&entry);
  for (std::size_t done = 0; done < to_decode_.size();) {  // it grows meanwhile
    const Symbol& function = *to_decode_[done++];
    decode_function(*this, function, functions_.at(&function));
  }
  place_shared_variables();
  analyse_calls();
  return std::move(kernel_);
}

std::uint32_t KernelBuilder::use_function(const Symbol& function) {
  const auto [known, is_new] = functions_.try_emplace(&function, kernel_.functions.size());
  if (is_new) {
    const bool is_external = !function.is_defined() && !function.function->is_entry;
    kernel_.functions.push_back({.name = std::string(function.name()),
                                 .kind = is_external ? FunctionKind::External : FunctionKind::AddressOnly,
                                 .address = function.address});
    calls_.emplace_back();
  }
  return known->second;
}

void KernelBuilder::add_call(std::uint32_t caller, const Symbol& callee) {
  if (callee.function->is_entry) throw Error("`{}` is a kernel, and cannot be called", callee.name());
  const std::uint32_t index = use_function(callee);
  calls_[caller].push_back(index);
  if (kernel_.functions[index].kind != FunctionKind::AddressOnly) return;
  kernel_.functions[index].kind = FunctionKind::Device;
  to_decode_.push_back(&callee);
}

std::uint32_t KernelBuilder::use_variable(const Symbol& symbol) {
  if (const auto known = variables_.find(symbol.name().data()); known != variables_.end()) return known->second;
  Variable variable = variable_of(*symbol.variable);
  if (symbol.module_index) {
    variable.module_index = *symbol.module_index;
    variable.bytes = linker_.variables()[variable.module_index].bytes;
  } else if (variable.space == Space::Shared) {
    variable.is_dynamic = !symbol.is_defined();
    if (variable.is_dynamic) variable.bytes = 0;
    shared_.emplace_back(symbol.unit, symbol.name().data(), kernel_.variables.size());
  } else if (!symbol.is_defined()) {
    throw Error("the variable `{}` is not defined: link the unit that has it", symbol.name());
  } else {
    throw Error("`{}` is a .{} variable outside any function, which is not supported", symbol.name(),
                symbol.variable->space);
  }
  return variables_[symbol.name().data()] = add_variable(std::move(variable));
}

std::uint32_t KernelBuilder::add_variable(Variable variable) {
  kernel_.variables.push_back(std::move(variable));
  return kernel_.variables.size() - 1;
}

std::uint32_t KernelBuilder::use_file(const std::string& path) {
  const std::size_t index = std::ranges::find(kernel_.files, path) - kernel_.files.begin();
  if (index == kernel_.files.size()) kernel_.files.push_back(path);
  return index;
}

void KernelBuilder::place_shared_variables() {
  std::ranges::sort(shared_);
  std::uint32_t dynamic_alignment = kDynamicSharedAlignment;
  for (const auto& [unit, name, index] : shared_) {
    Variable& variable = kernel_.variables[index];
    if (variable.is_dynamic) {
      dynamic_alignment = std::max(dynamic_alignment, variable.alignment);
    } else {
      place(variable, kernel_.static_shared_bytes);
    }
  }
  kernel_.dynamic_shared_start = round_up(kernel_.static_shared_bytes, dynamic_alignment);
  for (Variable& variable : kernel_.variables) {
    if (variable.is_dynamic) variable.offset = kernel_.dynamic_shared_start;
  }
}

void KernelBuilder::analyse_calls() {
  const auto components = strong_components(reversed(calls_), reverse_post_order(calls_, 0));
  std::vector<std::uint64_t> stack_bytes(calls_.size());
  for (const std::vector<Node>& component : std::views::reverse(components)) {
    std::uint64_t own = 0;
    std::uint64_t deepest_callee = 0;
    for (const Node node : component) {
      Function& function = kernel_.functions[node];
      function.recursive = component.size() > 1 || std::ranges::count(calls_[node], node) != 0;
      own += function.frame_bytes + (node == 0 ? 0 : function.frame_alignment - Function().frame_alignment);
      for (const Node callee : calls_[node]) deepest_callee = std::max(deepest_callee, stack_bytes[callee]);
    }
    for (const Node node : component) stack_bytes[node] = own + deepest_callee;
  }
  kernel_.stack_bytes = std::min<std::uint64_t>(stack_bytes[0], UINT32_MAX);
}

}  // namespace warpsim::ir
