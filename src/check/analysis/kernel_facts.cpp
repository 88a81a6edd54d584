#include "check/analysis/kernel_facts.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace warpsim::check {
namespace {

using ir::Opcode;

bool writes_unseen(const ir::Function& function) {
  constexpr std::array<std::string_view, 4> kHarmless = {"vprintf", "malloc", "free", "__assertfail"};
  return function.kind == ir::FunctionKind::External && std::ranges::find(kHarmless, function.name) == kHarmless.end();
}

const ir::Operand* address_of(const ir::Instruction& instruction, events::AccessKind kind) {
  switch (instruction.opcode) {
    case Opcode::CpAsync:
    case Opcode::CpAsyncBulk:
    case Opcode::CpReduceAsyncBulk:
      return &instruction.sources[kind == events::AccessKind::Load ? 1 : 0];
    default:
      return !instruction.sources.empty() && instruction.sources[0].is_address ? instruction.sources.data() : nullptr;
  }
}

}  // namespace

OriginId Origins::id_of(const Origin& origin) {
  ir::SourceLocation place;
  if (origin.kernel != nullptr) place = origin.kernel->instructions[origin.pc].location;
  const auto key = place.known() ? std::tuple(origin.kernel, place.line, place.file, origin.manner)
                                 : std::tuple(origin.kernel, 0U, origin.pc, origin.manner);
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;

  if (origins_.size() == kMostOrigins) {
    throw Error("check follows at most {} memory instructions in a process; choose kernels with --kernel",
                kMostOrigins);
  }
  origins_.push_back(origin);
  return ids_[key] = origins_.size() - 1;
}

KernelFacts::KernelFacts(std::shared_ptr<const ir::Kernel> kernel, Origins& origins)
    : kernel_(std::move(kernel)),
      origins_(origins),
      idioms_(*kernel_),
      provenance_(*kernel_),
      accesses_(2 * kernel_->instructions.size()),
      has_unseen_writes_(std::ranges::any_of(kernel_->functions, writes_unseen)) {}

const ir::Liveness& KernelFacts::liveness() {
  if (!liveness_) liveness_.emplace(*kernel_);
  return *liveness_;
}

AccessFacts KernelFacts::examine(ir::Pc pc, events::AccessKind kind) {
  const ir::Instruction& instruction = kernel_->instructions[pc];
  const Opcode opcode = instruction.opcode;
  const Manner manner = idioms_.manner_of(pc, kind);
  const ir::Operand* address = address_of(instruction, kind);
  const bool moves_matrix = opcode >= Opcode::Ldmatrix && opcode <= Opcode::WmmaStore;
  return {.manner = manner,
          .origin = origins_.id_of({manner, pc, kernel_.get()}),
          .object = address != nullptr ? provenance_.object_of(*address) : std::nullopt,
          .is_plain = !manner.is_strong() && !manner.is_asynchronous && !moves_matrix,
          .must_align = opcode == Opcode::Ld || opcode == Opcode::St || opcode == Opcode::Atom || opcode == Opcode::Red,
          .in_toolkit = !is_users(instruction) && !kernel_->files.empty(),
          .is_call_frame = instruction.has(ir::Modifier::CallFrame)};
}

bool KernelFacts::leads_to(ir::Pc from, ir::Pc to) {
  const ir::BlockId start = kernel_->block_of[from];
  if (start == kernel_->block_of[to] && from < to) return true;

  std::vector<bool>& reached = reachable_[start];
  if (reached.empty()) {
    reached.resize(kernel_->blocks.size());
    for (std::vector<ir::BlockId> pending = {start}; !pending.empty();) {
      const ir::BasicBlock& block = kernel_->blocks[pending.back()];
      pending.pop_back();
      for (const ir::BlockId successor : block.successors) {
        if (!reached[successor]) pending.push_back(successor);
        reached[successor] = true;
      }
    }
  }
  return reached[kernel_->block_of[to]];
}

}  // namespace warpsim::check
