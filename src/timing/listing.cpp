#include "timing/listing.hpp"

#include "base/demangle.hpp"
#include "gpu/card.hpp"
#include "ir/kernel.hpp"
#include "lower/kernel.hpp"

namespace warpsim::timing {
namespace {

using gpu::OperationClass;
using results::Role;

/// "reduce<256>" for "void reduce<256>(float*, int)": what stands outside all brackets, after the return type.
std::string function_name(const std::string& symbol) {
  std::string full = demangle(symbol);
  if (!full.ends_with(')')) return full;
  std::size_t begin = 0;
  std::size_t end = 0;
  int depth = 0;
  for (std::size_t at = 0; at < full.size(); ++at) {
    if (depth == 0 && full[at] == ' ') begin = at + 1;
    if (depth == 0 && full[at] == '(') end = at;
    depth +=
        static_cast<int>(full[at] == '(' || full[at] == '<') - static_cast<int>(full[at] == ')' || full[at] == '>');
  }
  return begin < end ? full.substr(begin, end - begin) : full;
}

Role role_of_access(const lower::Operation& operation, const ir::Kernel& kernel) {
  if (operation.access->pc == lower::Access::kSpill) return Role::Spill;
  if (operation.kind == OperationClass::Texture) return Role::Texture;
  const ir::Instruction& instruction = kernel.instructions[operation.access->pc];
  if (instruction.source_space == ir::Space::Global) return Role::GlobalLoad;
  switch (instruction.space) {
    case ir::Space::Shared:
    case ir::Space::SharedCluster:
      return Role::Shared;
    case ir::Space::Local:
      return Role::Local;
    case ir::Space::Const:
    case ir::Space::Param:
      return Role::Constant;
    case ir::Space::Generic:
    case ir::Space::Global:
      break;
  }
  if (operation.kind == OperationClass::Atomic) return Role::GlobalAtomic;
  return operation.kind == OperationClass::Store ? Role::GlobalStore : Role::GlobalLoad;
}

Role role_of(const lower::Operation& operation, const ir::Kernel& kernel) {
  if (operation.access) return role_of_access(operation, kernel);
  if (operation.kind == OperationClass::Branch) return Role::Branch;
  if (operation.kind == OperationClass::Barrier) return Role::Barrier;
  return operation.slow_integer ? Role::SlowInteger : Role::Other;
}

std::uint32_t flops_of(const lower::Operation& operation, const ir::Instruction& origin) {
  constexpr std::uint32_t kTensorFlops = 2 * 16 * 8 * 16 / kWarpSize;
  const bool adds_or_multiplies =
      origin.opcode == ir::Opcode::Add || origin.opcode == ir::Opcode::Sub || origin.opcode == ir::Opcode::Mul;
  const std::uint32_t each = origin.opcode == ir::Opcode::Fma ? 2 : static_cast<std::uint32_t>(adds_or_multiplies);
  switch (operation.kind) {
    case OperationClass::FloatAdd:
    case OperationClass::FloatMultiply:
      return 1;
    case OperationClass::FloatMultiplyAdd:
      return 2;
    case OperationClass::Half:
      return ir::is_packed(origin.type()) ? 2 * each : each;
    case OperationClass::Double:
      return each;
    case OperationClass::Tensor:
      return kTensorFlops;
    default:
      return 0;
  }
}

}  // namespace

results::Unit unit_of(gpu::Pipe pipe) {
  using enum results::Unit;
  constexpr results::Unit kUnitOfPipe[gpu::kPipes] = {Sp, Sp, Integer, Double, Sfu, Tensor, LoadStore, None};
  return kUnitOfPipe[static_cast<std::size_t>(pipe)];
}

std::shared_ptr<const results::Listing> make_listing(const ir::Kernel& kernel, const lower::Kernel& lowered,
                                                     const gpu::Card& card) {
  auto listing = std::make_shared<results::Listing>();
  listing->kernel = function_name(kernel.name);
  listing->symbol = kernel.name;
  listing->files = kernel.files;
  for (const ir::Instruction& instruction : kernel.instructions) {
    listing->instructions.push_back(
        {ir::to_string(instruction, kernel), instruction.location.file, instruction.location.line});
  }
  for (const lower::Block& block : lowered.blocks) {
    for (const lower::Operation& operation : block.operations) {
      listing->operations.push_back({lower::describe(operation, lowered), operation.pc,
                                     unit_of(card.timing->price_of(operation.kind).pipe), role_of(operation, kernel),
                                     flops_of(operation, kernel.instructions[operation.pc])});
    }
  }
  for (const lower::ForeignInstruction& foreign : lowered.foreign) {
    listing->foreign.push_back({foreign.feature, foreign.since, foreign.pc});
  }
  return listing;
}

}  // namespace warpsim::timing
