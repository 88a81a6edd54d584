#include <algorithm>

#include "ir/uniformity.hpp"
#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

using enum OperationClass;

bool is_uniform_source(const Node& node) {
  const auto special = static_cast<ir::SpecialRegister>(node.offset);
  const bool is_block_index = special >= ir::SpecialRegister::CtaidX && special <= ir::SpecialRegister::CtaidZ;
  return node.form == Form::Parameter || (node.form == Form::Special && is_block_index);
}

bool suits_uniform_datapath(const Node& node, const Code& code) {
  const auto is_word = [&](ValueId value) { return code.files[value] == File::General; };
  return node.is_pure() && node.kind <= WideMultiply && !node.subroutine && std::ranges::all_of(node.results, is_word);
}

/// Takes every value that might be uniform to be so, then strikes out those with a definition that is not.
std::vector<bool> find_uniform_values(Code& code) {
  const ir::Uniformity uniformity(code.kernel);
  std::vector<bool> uniform(code.files.size(), true);
  for (bool changed = true; changed;) {
    changed = false;
    for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
      for (const Node& node : code.blocks[block].nodes) {
        bool qualifies =
            is_uniform_source(node) || (uniformity.is_convergent(block) && suits_uniform_datapath(node, code));
        node.each_read([&](ValueId value) { qualifies = qualifies && uniform[value]; });
        for (const ValueId value : node.results) qualifies = qualifies && uniform[value];
        if (qualifies) continue;
        for (const ValueId value : node.results) {
          changed = changed || uniform[value];
          uniform[value] = false;
        }
      }
    }
  }
  return uniform;
}

bool multiplier_can_do(const Node& node, const Code& code) {
  if (node.kind > Integer || node.results.size() != 1 || code.files[node.results[0]] != File::General) return false;
  const bool shifts = (node.form == Form::ShiftLeft && node.sources[1].is_immediate()) || node.mnemonic == "lea";
  return node.kind == Move || node.form == Form::Add || node.form == Form::Subtract || shifts;
}

}  // namespace

void use_uniform_datapath(Code& code) {
  const std::vector<bool> uniform = find_uniform_values(code);
  code.each_node([&](Node& node) {
    if (node.results.empty() || !uniform[node.results[0]]) return;
    for (const ValueId value : node.results) code.files[value] = File::Scalar;
    if (!is_uniform_source(node)) node.kind = Uniform;
  });
}

void balance_pipes(Code& code) {
  for (CodeBlock& block : code.blocks) {
    // In passes through a 16-lane unit. Floats have two such units, and share one of them with integer multiplies.
    std::int64_t integer = 0;
    std::int64_t multiplier = 0;
    std::int64_t floats = 0;
    for (const Node& node : block.nodes) {
      integer += node.kind <= Integer || node.kind == FloatCompare ? 1 : 0;
      multiplier += node.kind == IntegerMultiply ? 1 : node.kind == WideMultiply ? 2 : 0;
      floats += node.kind >= FloatAdd && node.kind <= FloatMultiplyAdd ? 1 : 0;
    }
    for (Node& node : block.nodes) {
      if (integer <= std::max(multiplier, (multiplier + floats) / 2) + 1) break;
      if (!multiplier_can_do(node, code)) continue;
      node.kind = IntegerMultiply;
      --integer;
      ++multiplier;
    }
  }
}

}  // namespace warpsim::lower
