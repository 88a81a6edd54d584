#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "gpu/card.hpp"
#include "gpu/occupancy.hpp"
#include "lower/instruction_set.hpp"
#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

struct Pass {
  std::string_view name;  // empty for one that every card needs
  void (*run)(Code&);
};

constexpr Pass kPasses[] = {
    {"fold-moves", fold_moves},
    {"narrow-addresses", narrow_addresses},
    {"simplify-integers", simplify_integers},
    {"fold-moves", fold_moves},
    {"narrow-multiplies", narrow_multiplies},
    {"fold-modifiers", fold_modifiers},
    {"regroup-addresses", regroup_addresses},
    {"fold-offsets", fold_offsets},
    {"merge-accesses", merge_accesses},
    {"combine-atomics", combine_atomics},
    {"split-accesses", split_accesses},
    {"use-address-registers", use_address_registers},
    {"fold-parameters", fold_parameters},
    {"fuse-multiply-adds", fuse_multiply_adds},
    {"fuse-three-inputs", fuse_three_inputs},
    {"", expand},
    {"use-uniform-datapath", use_uniform_datapath},
    {"", legalise_operands},
    {"hoist-invariants", hoist_invariants},
    {"share-results", share_results},
    {"fold-shared-operands", fold_shared_operands},
    {"balance-pipes", balance_pipes},
    {"fold-tests", fold_tests},
    {"predicate-branches", predicate_branches},
    {"hoist-loads", hoist_loads},
    {"", mark_reconvergence},
    {"", add_prologue},
};

const InstructionSet& instruction_set_of(const gpu::Card& card) {
  for (const InstructionSet* set : {&kTesla, &kHopper}) {
    if (set->name == card.compiler.instruction_set) return *set;
  }
  throw Error("{}: compiler.instruction_set is '{}', and must be '{}' or '{}'", card.name,
              card.compiler.instruction_set, kTesla.name, kHopper.name);
}

void check_pass_names(const gpu::Card& card) {
  std::vector<std::string_view> names;
  for (const Pass& pass : kPasses) {
    if (!pass.name.empty() && std::ranges::count(names, pass.name) == 0) names.push_back(pass.name);
  }
  for (const std::string& name : card.compiler.passes) {
    if (std::ranges::count(names, name) != 0) continue;
    throw Error("{}: compiler.passes names '{}', which is not one of: {}", card.name, name, fmt::join(names, ", "));
  }
}

/// The most registers that the card, the kernel's launch bounds and the caller allow a thread.
std::uint32_t registers_allowed(const Code& code) {
  const ir::LaunchBounds& bounds = code.kernel.bounds;
  std::uint32_t allowed = code.card.limits.registers_per_thread;
  const auto tighten = [&](std::uint32_t limit) { allowed = limit == 0 ? allowed : std::min(allowed, limit); };
  tighten(bounds.max_registers);
  tighten(code.options.register_limit.value_or(0));
  if (const std::optional<Dim3> threads = bounds.max_threads ? bounds.max_threads : bounds.required_threads) {
    tighten(gpu::register_budget(code.card, threads->count()));
    tighten(gpu::register_budget(code.card, threads->count(), std::max(1U, bounds.min_blocks_per_sm)));
  }
  return allowed;
}

void set_register_budget(Code& code) {
  constexpr std::uint32_t kFewestValues = 4;
  const gpu::Compiler& compiler = code.card.compiler;
  const auto for_values = [&](std::uint32_t registers) {
    return std::max(registers, compiler.reserved_registers + kFewestValues) - compiler.reserved_registers;
  };
  const std::uint32_t allowed = registers_allowed(code);
  const auto compiled = code.kernel.compiled_registers.find(code.card.capability.number());
  if (compiled != code.kernel.compiled_registers.end() && compiled->second <= allowed) {
    code.compiled_registers = compiled->second;
  }
  // A compiler that stopped short of the limit spilled nothing, whatever the estimate here says.
  const bool had_room = code.compiled_registers && *code.compiled_registers < allowed;
  code.register_limit = for_values(had_room ? code.card.limits.registers_per_thread : allowed);
  code.register_target = for_values(std::min(allowed, code.compiled_registers.value_or(compiler.register_target)));
}

}  // namespace

Kernel lower(const ir::Kernel& kernel, const gpu::Card& card, const Options& options) {
  check_pass_names(card);
  Code code{.kernel = kernel, .card = card, .instruction_set = instruction_set_of(card), .options = options};
  set_register_budget(code);
  translate(code);
  for (const Pass& pass : kPasses) {
    if (!pass.name.empty() && std::ranges::count(card.compiler.passes, pass.name) == 0) continue;
    pass.run(code);
    remove_dead_code(code);
  }
  Kernel lowered = allocate_registers(code);
  lowered.foreign = find_foreign_instructions(kernel, card);
  return lowered;
}

}  // namespace warpsim::lower
