#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "lower/liveness.hpp"
#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

/// Whether its mnemonic, offset and sources tell all that the node does. A comparison's, for one, do not; but PTX comes
/// optimised, so what is left to share was made by lowering or reads a fixed place.
bool is_fully_named(const Node& node) {
  return node.form == Form::Move || node.form == Form::Parameter || node.form == Form::Special ||
         node.kind == OperationClass::Address || node.step != 0;
}

bool is_movable(const Node& node, const Uses& uses) {
  const auto is_stable = [&](ValueId value) { return uses.definitions(value) == 1; };
  return node.is_pure() && !node.subroutine && node.kind != OperationClass::Tensor &&
         std::ranges::all_of(node.results, is_stable);
}

/// The values that a loop wrote at first, and whether it still does.
using Written = std::map<ValueId, bool>;

/// How many more registers the loop needs if the node leaves it; nothing if it cannot leave.
std::optional<std::int64_t> cost_of_hoisting(const Node& node, const Code& code, const Uses& uses,
                                             const Written& written) {
  if (!is_movable(node, uses) || node.kind == OperationClass::Uniform) return std::nullopt;
  const auto is_general = [&](ValueId value) { return code.files[value] == File::General; };
  bool varies = false;
  std::int64_t growth = std::ranges::count_if(node.results, is_general);
  node.each_read([&](ValueId value) {
    const auto found = written.find(value);
    if (found == written.end()) return;
    varies = varies || found->second;
    growth -= uses.reads(value) == 1 && is_general(value) ? 1 : 0;
  });
  return varies ? std::nullopt : std::optional(growth);
}

void hoist_from_loop(Code& code, ir::BlockId header, const Uses& uses, std::int64_t room) {
  const ir::BlockId end = code.kernel.blocks[header].loop_end;
  Written written;
  for (ir::BlockId block = header; block < end; ++block) {
    for (const Node& node : code.blocks[block].nodes) {
      for (const ValueId value : node.results) written[value] = true;
    }
  }
  for (ir::BlockId block = header; block < end; ++block) {
    if (code.kernel.blocks[block].loop_header != header) continue;
    for (Node& node : code.blocks[block].nodes) {
      const std::optional<std::int64_t> growth = cost_of_hoisting(node, code, uses, written);
      if (!growth || *growth > room) continue;
      room -= *growth;
      for (const ValueId value : node.results) written[value] = false;
      code.blocks[code.kernel.blocks[header].dominator].append(node);
      node.erased = true;
    }
  }
}

}  // namespace

void hoist_invariants(Code& code) {
  const Liveness liveness(code);
  const Uses uses(code);  // only its counts are used, which moving a node leaves true
  for (ir::BlockId header = 0; header < code.blocks.size(); ++header) {
    const ir::BasicBlock& block = code.kernel.blocks[header];
    if (block.loop_header != header || block.dominator == ir::kNoBlock) continue;
    const std::int64_t room = std::int64_t{code.register_target} - liveness.peak(header, block.loop_end);
    hoist_from_loop(code, header, uses, std::max<std::int64_t>(room, 0));
  }
}

void share_results(Code& code) {
  const Uses uses(code);
  std::map<ValueId, ValueId> replacements;
  const auto replaced = [&](ValueId value) { return replacements.contains(value) ? replacements[value] : value; };
  for (CodeBlock& block : code.blocks) {
    std::map<std::tuple<std::string_view, std::int64_t, std::vector<Source>, std::size_t>, const Node*> seen;
    for (Node& node : block.nodes) {
      for (Source& source : node.sources) source = source.is_value() ? Source::of(replaced(source.value())) : source;
      if (node.guard) node.guard = replaced(*node.guard);
      const auto is_stable = [&](const Source& source) {
        return !source.is_value() || uses.definitions(source.value()) <= 1;
      };
      if (!is_movable(node, uses) || !is_fully_named(node) || !std::ranges::all_of(node.sources, is_stable)) continue;
      const auto [first, is_new] =
          seen.try_emplace({node.mnemonic, node.offset + node.step, node.sources, node.results.size()}, &node);
      if (is_new) continue;
      for (std::size_t word = 0; word < node.results.size(); ++word)
        replacements[node.results[word]] = first->second->results[word];
    }
  }
}

}  // namespace warpsim::lower
