#include "ir/liveness.hpp"

#include <algorithm>
#include <set>

namespace warpsim::ir {
namespace {

/// For each register, in ascending order, the blocks that read it before they write it, and those that write it.
struct Mentions {
  explicit Mentions(const Kernel& kernel) : readers(kernel.registers.size()), writers(kernel.registers.size()) {
    for (Pc pc = 0; pc < kernel.instructions.size(); ++pc) add(kernel.instructions[pc], kernel.block_of[pc]);
  }

  void add(const Instruction& instruction, BlockId block) {
    const auto is_latest = [&](const std::vector<BlockId>& blocks) {
      return !blocks.empty() && blocks.back() == block;
    };
    const auto mention = [&](const Operand& operand, std::vector<std::vector<BlockId>>& lists) {
      if (operand.is_register() && !is_latest(writers[operand.index]) && !is_latest(lists[operand.index])) {
        lists[operand.index].push_back(block);
      }
    };
    if (instruction.guard) mention(*instruction.guard, readers);
    for (const Operand& source : instruction.sources) mention(source, readers);
    for (const Operand& destination : instruction.destinations) {
      if (instruction.opcode == Opcode::WgmmaMma) mention(destination, readers);
      if (!instruction.guard) mention(destination, writers);
    }
  }

  std::vector<std::vector<BlockId>> readers;
  std::vector<std::vector<BlockId>> writers;
};

/// Registers are added in ascending order, so only the last can be the same.
bool insert(std::vector<RegisterId>& set, RegisterId id) {
  if (!set.empty() && set.back() == id) return false;
  set.push_back(id);
  return true;
}

}  // namespace

// One register at a time, backwards from its readers: the work is in proportion to the size of the answer.
Liveness::Liveness(const Kernel& kernel)
    : kernel_(kernel), live_in_(kernel.blocks.size()), live_out_(kernel.blocks.size()) {
  Mentions mentions(kernel);
  for (RegisterId id = 0; id < kernel.registers.size(); ++id) {
    for (std::vector<BlockId>& pending = mentions.readers[id]; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (!insert(live_in_[block], id)) continue;
      for (const BlockId predecessor : kernel.blocks[block].predecessors) {
        if (insert(live_out_[predecessor], id) && !std::ranges::binary_search(mentions.writers[id], predecessor)) {
          pending.push_back(predecessor);
        }
      }
    }
  }
}

std::vector<RegisterId> Liveness::live_before(Pc pc) const {
  const BlockId block = kernel_.block_of[pc];
  std::set<RegisterId> live(live_out_[block].begin(), live_out_[block].end());
  for (Pc at = kernel_.blocks[block].end_pc; at-- > pc;) {
    const Instruction& instruction = kernel_.instructions[at];
    for (const Operand& result : instruction.destinations) {
      if (result.is_register() && !instruction.guard) live.erase(result.index);
    }
    for (const Operand& source : instruction.sources) {
      if (source.is_register()) live.insert(source.index);
    }
    if (instruction.guard && instruction.guard->is_register()) live.insert(instruction.guard->index);
  }
  return {live.begin(), live.end()};
}

bool Liveness::is_live_in(BlockId block, RegisterId id) const {
  return std::ranges::binary_search(live_in_[block], id);
}

}  // namespace warpsim::ir
