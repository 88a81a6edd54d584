#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <span>

#include "gpu/card.hpp"
#include "ir/uniformity.hpp"
#include "lower/instruction_set.hpp"
#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

using enum OperationClass;

bool is_jump(const Node& node, const Code& code) {
  return node.kind == Branch && code.origin(node).opcode == ir::Opcode::Bra;
}

bool ends_in_conditional_jump(const CodeBlock& block, const Code& code) {
  return !block.nodes.empty() && is_jump(block.nodes.back(), code) && block.nodes.back().guard;
}

/// Where the block goes on to, if it is entered from one block only, leaves one way only, and can be predicated.
std::optional<ir::BlockId> exit_of_side(const Code& code, ir::BlockId side, std::uint32_t longest) {
  if (side >= code.blocks.size()) return std::nullopt;
  const ir::BasicBlock& edges = code.kernel.blocks[side];
  if (edges.predecessors.size() != 1 || edges.successors.size() != 1) return std::nullopt;
  std::uint32_t length = 0;
  for (const Node& node : code.blocks[side].nodes) {
    if (is_jump(node, code)) continue;
    const bool is_volatile = code.origin(node).order == ir::Order::Volatile;
    if (node.kind >= Fence || node.kind == Shuffle || (node.ordered && !is_volatile) || ++length > longest)
      return std::nullopt;
  }
  return edges.successors[0];
}

/// How many of the blocks after the head are the sides of its branch, and short: 1 for `if`, 2 for `if` and `else`.
std::uint32_t short_sides(const Code& code, ir::BlockId head, std::uint32_t longest) {
  const std::vector<ir::BlockId>& ways = code.kernel.blocks[head].successors;
  if (ways.size() != 2 || std::ranges::count(ways, head + 1) == 0 || std::ranges::count(ways, head + 2) == 0) return 0;
  const std::optional<ir::BlockId> join = exit_of_side(code, head + 1, longest);
  if (join == head + 2) return 1;
  return join == head + 3 && exit_of_side(code, head + 2, longest) == join ? 2 : 0;
}

/// Whether the operand is made from threads' indices and uniform values by adding and scaling alone.
bool is_linear(const ir::Operand& operand, const std::vector<const ir::Instruction*>& writers,
               const ir::Uniformity& uniformity, int depth) {
  if (!operand.is_register() || uniformity.is_uniform(operand)) return true;
  const ir::Instruction* writer = writers[operand.index];
  if (writer == nullptr || depth == 0) return false;
  using enum ir::Opcode;
  constexpr std::array kLinear{Mov, Cvt, Add, Sub, Mul, Mad, Shl};
  return std::ranges::count(kLinear, writer->opcode) != 0 &&
         std::ranges::all_of(writer->sources, [&](const ir::Operand& source) {
           return is_linear(source, writers, uniformity, depth - 1);
         });
}

/// For each register, the only instruction that writes it; null if there are several.
std::vector<const ir::Instruction*> sole_writers(const ir::Kernel& kernel) {
  std::vector<const ir::Instruction*> writers(kernel.registers.size());
  std::vector<bool> written(kernel.registers.size());
  for (const ir::Instruction& instruction : kernel.instructions) {
    for (const ir::Operand& result : instruction.destinations) {
      if (!result.is_register()) continue;
      writers[result.index] = written[result.index] ? nullptr : &instruction;
      written[result.index] = true;
    }
  }
  return writers;
}

/// A bound on a thread's index, such as `tid < n`, splits one warp of a row at most; the others go one way.
bool is_bound_on_index(const ir::Operand& condition, const std::vector<const ir::Instruction*>& writers,
                       const ir::Uniformity& uniformity) {
  constexpr int kDepth = 5;
  const ir::Instruction* test = writers[condition.index];
  if (test == nullptr || test->opcode != ir::Opcode::Setp || !ir::is_integer(test->type())) return false;
  return test->comparison != ir::Comparison::Eq && test->comparison != ir::Comparison::Ne &&
         std::ranges::all_of(test->sources,
                             [&](const ir::Operand& source) { return is_linear(source, writers, uniformity, kDepth); });
}

/// The integer operation whose result the node compares with zero, if nothing between them is in the way.
Node* tested_by(const Node& test, std::span<Node> before) {
  if (test.form != Form::Compare || test.kind != Integer || test.guard || test.results.size() != 1) return nullptr;
  if (test.sources.size() != 2 || !test.sources[0].is_value() || test.sources[1] != Source::immediate(0))
    return nullptr;
  for (Node& node : std::views::reverse(before)) {
    if (node.reads(test.results[0]) || node.writes(test.results[0])) break;
    if (!node.writes(test.sources[0].value())) continue;
    return node.kind == Integer && !node.guard && node.results.size() == 1 ? &node : nullptr;
  }
  return nullptr;
}

/// Lanes that part for good need not meet again.
bool only_exits(const CodeBlock& block) { return block.nodes.size() == 1 && block.nodes[0].kind == Exit; }

/// The last block that all ways to the join pass, and that runs no more often than it.
ir::BlockId fork_of(const ir::Kernel& kernel, ir::BlockId join) {
  ir::BlockId fork = kernel.blocks[join].dominator;
  while (kernel.blocks[fork].loop_depth > kernel.blocks[join].loop_depth &&
         kernel.blocks[fork].dominator != ir::kNoBlock) {
    fork = kernel.blocks[fork].dominator;
  }
  return fork;
}

}  // namespace

void fold_tests(Code& code) {
  for (CodeBlock& block : code.blocks) {
    for (Node& test : block.nodes) {
      Node* producer = tested_by(test, std::span(block.nodes.data(), &test));
      if (producer == nullptr) continue;
      producer->results.push_back(test.results[0]);
      producer->form = Form::Other;
      test.erased = true;
    }
  }
}

void predicate_branches(Code& code) {
  const std::vector<const ir::Instruction*> writers = sole_writers(code.kernel);
  const ir::Uniformity uniformity(code.kernel);
  const gpu::Compiler& compiler = code.card.compiler;
  for (ir::BlockId head = 0; head < code.blocks.size(); ++head) {
    if (!ends_in_conditional_jump(code.blocks[head], code)) continue;
    const bool splits_many =
        uniformity.may_diverge(head) &&
        !is_bound_on_index(*code.origin(code.blocks[head].nodes.back()).guard, writers, uniformity);
    const std::uint32_t sides =
        short_sides(code, head, splits_many ? compiler.predicated_operations : compiler.predicated_uniform);
    if (sides == 0) continue;
    const Source condition = Source::of(*code.blocks[head].nodes.back().guard);
    code.blocks[head].nodes.pop_back();
    for (ir::BlockId side = head + 1; side <= head + sides; ++side) {
      CodeBlock& block = code.blocks[side];
      block.predicated = true;
      std::erase_if(block.nodes, [&](const Node& node) { return is_jump(node, code); });
      for (Node& node : block.nodes) node.sources.push_back(condition);
    }
  }
}

void mark_reconvergence(Code& code) {
  const ir::Uniformity uniformity(code.kernel);
  std::set<ir::BlockId> joins;
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
    const ir::BlockId join = code.kernel.blocks[block].post_dominator;
    if (join == ir::kNoBlock || only_exits(code.blocks[join]) || !uniformity.may_diverge(block)) continue;
    if (ends_in_conditional_jump(code.blocks[block], code) && code.kernel.blocks[join].dominator != ir::kNoBlock)
      joins.insert(join);
  }
  for (const ir::BlockId join : joins) {
    const ir::BlockId fork = fork_of(code.kernel, join);
    code.blocks[fork].append(marker(Convergence, "join.at", code.kernel.blocks[fork].end_pc - 1));
    if (!code.instruction_set.waits_to_reconverge) continue;
    std::vector<Node>& nodes = code.blocks[join].nodes;
    nodes.insert(nodes.begin(), marker(Convergence, "join", code.kernel.blocks[join].first_pc));
  }
}

}  // namespace warpsim::lower
