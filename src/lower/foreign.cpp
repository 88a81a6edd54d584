#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "gpu/card.hpp"
#include "lower/code.hpp"

namespace warpsim::lower {
namespace {

using ir::Opcode;

struct Feature {
  std::string_view name;
  std::uint32_t since;  // a compute capability: 30 for 3.0
};

struct OpcodeFeature {
  Opcode first;
  Opcode last;
  Feature feature;
};

/// What a compiler could do with a few other instructions, such as a population count, is not foreign: it has a recipe.
constexpr OpcodeFeature kByOpcode[] = {
    {Opcode::Mapa, Opcode::Getctarank, {"clusters", 90}},
    {Opcode::StAsync, Opcode::MultimemRed, {"asynchronous or multi-GPU stores", 90}},
    {Opcode::Alloca, Opcode::Stackrestore, {"alloca", 52}},
    {Opcode::CpAsync, Opcode::CpAsyncMbarrierArrive, {"asynchronous copy", 80}},
    {Opcode::CpAsyncBulk, Opcode::CpAsyncBulkWaitGroup, {"bulk copy", 90}},
    {Opcode::MbarrierInit, Opcode::MbarrierPendingCount, {"mbarrier", 80}},
    {Opcode::Tld4, Opcode::Tld4, {"texture gather", 20}},
    {Opcode::Suld, Opcode::Suq, {"surfaces", 20}},
    {Opcode::Shfl, Opcode::Shfl, {"shuffle", 30}},
    {Opcode::Match, Opcode::Match, {"warp match", 70}},
    {Opcode::Redux, Opcode::Redux, {"warp reduction", 80}},
    {Opcode::Activemask, Opcode::Activemask, {"ballot", 20}},
    {Opcode::Elect, Opcode::Elect, {"elect", 90}},
    {Opcode::BarrierArrive, Opcode::BarrierRed, {"barriers that count or do not wait", 20}},
    {Opcode::ClusterArrive, Opcode::ClusterQueryCancel, {"clusters", 90}},
    {Opcode::Ldmatrix, Opcode::WmmaMma, {"tensor cores", 70}},
    {Opcode::WgmmaMma, Opcode::WgmmaWait, {"warpgroup matrix products", 90}},
    {Opcode::Nanosleep, Opcode::Nanosleep, {"nanosleep", 70}},
};

Feature feature_of_atomic(const ir::Instruction& atomic) {
  if (atomic.type() == ir::Type::F32) return {"float atomics", 20};
  if (ir::is_float(atomic.type())) return {"double or half atomics", 60};
  const bool is_wide = ir::bits_of(atomic.type()) >= 64;
  if (atomic.space == ir::Space::Shared)
    return is_wide ? Feature{"64-bit shared atomics", 20} : Feature{"shared atomics", 12};
  return is_wide ? Feature{"64-bit atomics", 12} : Feature{"atomics", 11};
}

std::optional<Feature> feature_of_call(const ir::Instruction& call, const ir::Kernel& kernel) {
  if (call.sources[0].is_register()) return Feature{"function pointers", 20};
  const ir::Function& callee = kernel.functions[call.sources[0].index];
  if (callee.kind == ir::FunctionKind::External) return Feature{"printf, assert or malloc in a kernel", 20};
  return callee.recursive ? std::optional(Feature{"recursion", 20}) : std::nullopt;
}

std::optional<Feature> feature_of(const ir::Instruction& instruction, const ir::Kernel& kernel) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::Atom || opcode == Opcode::Red) return feature_of_atomic(instruction);
  if (opcode == Opcode::Call) return feature_of_call(instruction, kernel);
  if (opcode == Opcode::Vote)
    return instruction.has(ir::Modifier::Ballot) ? Feature{"ballot", 20} : Feature{"vote", 12};
  for (const auto& [first, last, feature] : kByOpcode) {
    if (opcode >= first && opcode <= last) return feature;
  }
  const bool computes = opcode <= Opcode::Setp;
  if (computes || opcode == Opcode::Cvt) {
    if (std::ranges::count(instruction.types, ir::Type::F64) != 0) return Feature{"double precision", 13};
  }
  if (computes && ir::element_of(instruction.type()) == ir::Type::F16) return Feature{"half precision", 53};
  if (computes && ir::element_of(instruction.type()) == ir::Type::BF16) return Feature{"bfloat16", 80};
  return std::nullopt;
}

}  // namespace

std::vector<ForeignInstruction> find_foreign_instructions(const ir::Kernel& kernel, const gpu::Card& card) {
  std::vector<ForeignInstruction> found;
  for (ir::Pc pc = 0; pc < kernel.instructions.size(); ++pc) {
    const std::optional<Feature> feature = feature_of(kernel.instructions[pc], kernel);
    if (!feature || feature->since <= card.capability.number()) continue;
    if (std::ranges::count(found, feature->name, &ForeignInstruction::feature) != 0) continue;
    found.push_back({std::string(feature->name), fmt::format("{}.{}", feature->since / 10, feature->since % 10), pc});
  }
  return found;
}

}  // namespace warpsim::lower
