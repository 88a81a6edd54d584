#include "ir/uniformity.hpp"

#include <algorithm>
#include <utility>

#include "ir/liveness.hpp"

namespace warpsim::ir {
namespace {

bool varies(SpecialRegister special) {
  using enum SpecialRegister;
  return special <= TidZ || special == Laneid || (special >= LanemaskEq && special <= LanemaskGt);
}

/// Whether lanes that give the instruction the same operands get the same results.
bool keeps_uniformity(const Instruction& instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const bool may_be_private = instruction.space == Space::Local || instruction.space == Space::Generic;
  if (opcode == Ld) return !may_be_private;
  if (opcode == Cvta) return instruction.space != Space::Local;
  if (opcode == Addc || opcode == Subc || opcode == Madc) return false;
  return opcode <= Getctarank || opcode == Activemask || opcode == Createpolicy;
}

/// Spreads "varying" from its sources: through operands, and from a divergent branch to the registers that its two
/// sides leave different where they meet.
class Analysis {
 public:
  explicit Analysis(const Kernel& kernel)
      : varying(kernel.registers.size()),
        diverges(kernel.blocks.size()),
        partial(kernel.blocks.size()),
        kernel_(kernel),
        liveness_(kernel),
        readers_(kernel.registers.size()),
        writers_(kernel.registers.size()),
        region_(kernel.blocks.size(), kNoBlock),
        path_(kernel.blocks.size()) {
    std::fill(partial.begin() + kernel.functions[0].end_block, partial.end(), true);
    for (Pc pc = 0; pc < kernel.instructions.size(); ++pc) index(pc);
    while (!pending_.empty()) {
      const Pc pc = pending_.back();
      pending_.pop_back();
      const Instruction& instruction = kernel.instructions[pc];
      for (const Operand& destination : instruction.destinations) {
        if (destination.is_register()) mark(destination.index);
      }
      if (ends_block(instruction.opcode)) diverge(kernel.block_of[pc]);
    }
  }

  std::vector<bool> varying;
  std::vector<bool> diverges;
  std::vector<bool> partial;

 private:
  void index(Pc pc) {
    const Instruction& instruction = kernel_.instructions[pc];
    bool is_source = !ends_block(instruction.opcode) && !keeps_uniformity(instruction);
    if (instruction.guard) readers_[instruction.guard->index].push_back(pc);
    for (const Operand& source : instruction.sources) {
      if (source.is_register()) readers_[source.index].push_back(pc);
      is_source |= source.kind == OperandKind::Special && varies(source.special());
      is_source |= source.kind == OperandKind::Variable && instruction.opcode != Opcode::Call &&
                   kernel_.variables[source.index].space == Space::Local;
    }
    for (const Operand& destination : instruction.destinations) {
      if (destination.is_register()) writers_[destination.index].push_back(kernel_.block_of[pc]);
    }
    if (is_source) pending_.push_back(pc);
  }

  void mark(RegisterId id) {
    if (varying[id]) return;
    varying[id] = true;
    pending_.insert(pending_.end(), readers_[id].begin(), readers_[id].end());
  }

  void diverge(BlockId branch) {
    if (diverges[branch]) return;
    diverges[branch] = true;
    if (kernel_.blocks[branch].successors.size() < 2) return;
    const auto written_between = [&](BlockId block) { return region_[block] == branch && partial_here(branch, block); };
    for (const BlockId join : joins_of(branch, region_of(branch))) {
      for (const RegisterId id : liveness_.live_in(join)) {
        if (!varying[id] && std::ranges::any_of(writers_[id], written_between)) mark(id);
      }
    }
  }

  bool partial_here(BlockId branch, BlockId block) const { return block != kernel_.blocks[branch].post_dominator; }

  /// The blocks after a branch, up to and with its post-dominator, in ascending order.
  std::vector<BlockId> region_of(BlockId branch) {
    std::vector<BlockId> region;
    const auto add_successors = [&](BlockId block) {
      for (const BlockId successor : kernel_.blocks[block].successors) {
        if (std::exchange(region_[successor], branch) != branch) region.push_back(successor);
      }
    };
    add_successors(branch);
    for (std::size_t done = 0; done < region.size();) {
      const BlockId block = region[done++];
      if (!partial_here(branch, block)) continue;
      partial[block] = true;
      add_successors(block);
    }
    std::ranges::sort(region);
    return region;
  }

  /// Where lanes that parted at the branch can meet: blocks that two of its paths reach, and, if the lanes may leave a
  /// loop in different iterations, that loop's exits.
  std::vector<BlockId> joins_of(BlockId branch, const std::vector<BlockId>& region) {
    const auto is_inside = [&](BlockId block) { return region_[block] == branch && partial_here(branch, block); };
    const auto leaves_loop = [&](BlockId from, BlockId to) {
      const BasicBlock& block = kernel_.blocks[from];
      return region.front() <= branch && block.loop_depth != 0 && (to >= block.loop_end || to < block.loop_header);
    };
    std::vector<BlockId> joins;
    for (const BlockId block : region) {
      BlockId path = kNoBlock;
      bool is_join = false;
      for (const BlockId from : kernel_.blocks[block].predecessors) {
        if (from != branch && !is_inside(from)) continue;
        is_join |= leaves_loop(from, block);
        if (from >= block) continue;
        const BlockId incoming = from == branch ? block : path_[from];
        is_join |= path != kNoBlock && path != incoming;
        path = incoming;
      }
      path_[block] = is_join || path == kNoBlock ? block : path;
      if (is_join) joins.push_back(block);
    }
    return joins;
  }

  const Kernel& kernel_;
  Liveness liveness_;
  std::vector<std::vector<Pc>> readers_;
  std::vector<std::vector<BlockId>> writers_;
  std::vector<Pc> pending_;      // instructions whose results or direction vary
  std::vector<BlockId> region_;  // the last branch in whose region each block lay
  std::vector<BlockId> path_;    // the block that began the path by which that branch reaches it
};

}  // namespace

Uniformity::Uniformity(const Kernel& kernel) {
  Analysis analysis(kernel);
  varying_ = std::move(analysis.varying);
  diverges_ = std::move(analysis.diverges);
  partial_ = std::move(analysis.partial);
}

bool Uniformity::is_uniform(const Operand& operand) const {
  if (operand.is_register()) return is_uniform(operand.index);
  return operand.kind != OperandKind::Special || !varies(operand.special());
}

}  // namespace warpsim::ir
