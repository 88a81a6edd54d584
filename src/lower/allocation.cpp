#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include "gpu/card.hpp"
#include "lower/code.hpp"
#include "lower/liveness.hpp"

namespace warpsim::lower {
namespace {

/// What it costs to spill each value: its reads and writes, each counted eight times for every loop round it.
std::vector<double> spill_costs(const Code& code) {
  std::vector<double> costs(code.files.size());
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
    const double weight = 1 << 3 * std::min(code.kernel.blocks[block].loop_depth, 6U);
    for (const Node& node : code.blocks[block].nodes) {
      node.each_read([&](ValueId value) { costs[value] += weight; });
      for (const ValueId value : node.results) costs[value] += weight;
    }
  }
  return costs;
}

/// The cheapest values for the room that they leave, until no point needs more than the limit. Values from
/// `first_unspillable` on are those that earlier spills made.
std::vector<bool> choose_spills(const Code& code, const Liveness& liveness, ValueId first_unspillable) {
  constexpr std::uint32_t kTooShort = 4;  // a spill would itself keep the register this long
  std::vector<std::pair<double, ValueId>> candidates;
  const std::vector<double> costs = spill_costs(code);
  for (ValueId value = 0; value < first_unspillable; ++value) {
    std::uint32_t length = 0;
    for (const Interval& interval : liveness.intervals(value)) length += interval.end - interval.begin;
    if (code.files[value] == File::General && length > kTooShort) candidates.emplace_back(costs[value] / length, value);
  }
  std::ranges::sort(candidates);

  std::vector<std::uint32_t> pressure = liveness.pressure();
  const auto is_crowded = [&](const Interval& interval) {
    return std::any_of(&pressure[interval.begin], &pressure[interval.end],
                       [&](std::uint32_t live) { return live > code.register_limit; });
  };
  std::vector<bool> spilled(code.files.size());
  for (const auto& [cost, value] : candidates) {
    if (std::ranges::none_of(liveness.intervals(value), is_crowded)) continue;
    spilled[value] = true;
    for (const Interval& interval : liveness.intervals(value)) {
      for (std::uint32_t position = interval.begin; position < interval.end; ++position) --pressure[position];
    }
  }
  return spilled;
}

/// A spilled value is stored after each write and loaded before each read; a constant is made again instead.
class Spiller {
 public:
  Spiller(Code& code, const std::vector<bool>& spilled) : code_(code) {
    const Uses uses(code);
    for (ValueId value = 0; value < spilled.size(); ++value) {
      if (!spilled[value]) continue;
      const Node* maker = uses.definition(Source::of(value));
      if (maker != nullptr && maker->is_pure() && std::ranges::none_of(maker->sources, &Source::is_value)) {
        reloads_[value] = *maker;
        continue;
      }
      Node& load = reloads_[value] = arithmetic(OperationClass::Load, "ld.spill", 0, value, {});
      load.access = Access{.pc = Access::kSpill, .offset = static_cast<std::int32_t>(code.spill_bytes), .bytes = 4};
      code.spill_bytes += 4;
    }
  }

  void rewrite(CodeBlock& block) {
    for (Node& node : std::exchange(block.nodes, {})) {
      for (Source& source : node.sources) {
        if (!source.is_value() || !reloads_.contains(source.value())) continue;
        Node& reload = block.nodes.emplace_back(reloads_[source.value()]);
        reload.pc = node.pc;
        reload.results = {code_.new_value()};
        std::ranges::replace(node.sources, Source(source), Source::of(reload.results[0]));
      }
      std::vector<Node> stores;
      for (ValueId& result : node.results) {
        if (!reloads_.contains(result) || !reloads_[result].access) continue;
        Node& store = stores.emplace_back(marker(OperationClass::Store, "st.spill", node.pc));
        store.access = reloads_[result].access;
        result = code_.new_value();
        store.sources = {Source::of(result)};
      }
      block.nodes.push_back(std::move(node));
      std::ranges::move(stores, std::back_inserter(block.nodes));
    }
  }

 private:
  Code& code_;
  std::map<ValueId, Node> reloads_;
};

void spill(Code& code) {
  constexpr int kRounds = 8;  // the reloads of one round can crowd another point, but seldom twice
  const ValueId first_unspillable = code.files.size();
  for (int round = 0; round < kRounds; ++round) {
    const Liveness liveness(code);
    if (liveness.peak(0, code.blocks.size()) <= code.register_limit) return;
    Spiller spiller(code, choose_spills(code, liveness, first_unspillable));
    for (CodeBlock& block : code.blocks) spiller.rewrite(block);
    remove_dead_code(code);
  }
}

/// The registers of one file: each value takes the lowest that is free throughout its life.
class RegisterFile {
 public:
  std::uint32_t take(const std::vector<Interval>& life) {
    const auto is_free = [&](const Taken& taken) {
      return std::ranges::all_of(life, [&](const Interval& interval) {
        const auto next = taken.upper_bound(interval.begin);
        return next == taken.end() || next->second >= interval.end;
      });
    };
    const std::uint32_t number = std::ranges::find_if(registers_, is_free) - registers_.begin();
    if (number == registers_.size()) registers_.emplace_back();
    for (const Interval& interval : life) {
      if (interval.end > interval.begin) registers_[number][interval.end] = interval.begin;
    }
    return number;
  }

  std::uint32_t size() const { return registers_.size(); }

 private:
  using Taken = std::map<std::uint32_t, std::uint32_t>;  // from an interval's end to its beginning
  std::vector<Taken> registers_;
};

/// The place of each value in the scoreboard.
std::vector<Register> assign(const Code& code, const Liveness& liveness, Kernel& kernel) {
  std::vector<ValueId> values;
  for (ValueId value = 0; value < code.files.size(); ++value) {
    if (!liveness.intervals(value).empty()) values.push_back(value);
  }
  std::ranges::stable_sort(values, {}, [&](ValueId value) { return liveness.intervals(value).front().begin; });

  std::array<RegisterFile, 3> files;
  std::vector<Register> places(code.files.size());
  const auto file_of = [&](ValueId value) { return static_cast<std::size_t>(code.files[value]); };
  for (const ValueId value : values) places[value] = files[file_of(value)].take(liveness.intervals(value));

  kernel.first_predicate = files[0].size();
  kernel.first_scalar = kernel.first_predicate + files[1].size();
  kernel.scoreboard_size = kernel.first_scalar + files[2].size();
  const std::array<Register, 3> firsts{0, kernel.first_predicate, kernel.first_scalar};
  for (const ValueId value : values) places[value] += firsts[file_of(value)];
  return places;
}

/// A callee's registers stand above those that its caller keeps through the call. A recursive call saves them instead.
std::uint32_t deepest_need(const Code& code, const Liveness& liveness, std::uint32_t function,
                           std::vector<std::optional<std::uint32_t>>& needs) {
  if (needs[function]) return *needs[function];
  const ir::Function& caller = code.kernel.functions[function];
  std::uint32_t need = liveness.peak(caller.first_block, caller.end_block);
  needs[function] = need;
  for (ir::BlockId block = caller.first_block; block < caller.end_block; ++block) {
    const ir::Instruction& last = code.kernel.instructions[code.kernel.blocks[block].end_pc - 1];
    if (last.opcode != ir::Opcode::Call) continue;
    const std::uint32_t kept = liveness.pressure()[liveness.start_of(block + 1) - 1];
    for (std::uint32_t callee = 1; callee < code.kernel.functions.size(); ++callee) {
      const bool is_called = last.sources[0].is_register() || last.sources[0].index == callee;
      if (is_called) need = std::max(need, kept + deepest_need(code, liveness, callee, needs));
    }
  }
  return *(needs[function] = need);
}

std::uint32_t count_registers(const Code& code, const Liveness& liveness) {
  const gpu::Compiler& compiler = code.card.compiler;
  std::vector<std::optional<std::uint32_t>> needs(code.kernel.functions.size());
  const std::uint32_t live = std::min(deepest_need(code, liveness, 0, needs), code.register_limit);
  return std::max(code.compiled_registers.value_or(live + compiler.reserved_registers), compiler.minimum_registers);
}

Operation operation_of(const Node& node, const std::vector<Register>& places) {
  Operation operation{.kind = node.kind,
                      .mnemonic = node.mnemonic,
                      .pc = node.pc,
                      .ordered = node.ordered,
                      .slow_integer = node.slow_integer,
                      .subroutine = node.subroutine,
                      .access = node.access};
  node.each_read([&](ValueId value) {
    if (std::ranges::count(operation.reads, places[value]) == 0) operation.reads.push_back(places[value]);
  });
  for (const ValueId value : node.results) operation.writes.push_back(places[value]);
  return operation;
}

}  // namespace

Kernel allocate_registers(Code& code) {
  spill(code);
  const Liveness liveness(code);
  Kernel kernel{.registers = count_registers(code, liveness), .spill_bytes = code.spill_bytes};
  const std::vector<Register> places = assign(code, liveness, kernel);
  for (const CodeBlock& block : code.blocks) {
    Block& lowered = kernel.blocks.emplace_back(Block{.predicated = block.predicated});
    for (const Node& node : block.nodes) lowered.operations.push_back(operation_of(node, places));
  }
  return kernel;
}

}  // namespace warpsim::lower
