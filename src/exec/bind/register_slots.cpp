#include "exec/bind/register_slots.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace warpsim::exec {
namespace {

struct Interval {
  ir::Pc first = ~ir::Pc{0};
  ir::Pc last = 0;

  void include(ir::Pc pc) {
    first = std::min(first, pc);
    last = std::max(last, pc);
  }
};

std::vector<Interval> live_intervals(const Code& code) {
  const ir::Kernel& kernel = code.kernel;
  std::vector<Interval> intervals(kernel.registers.size());
  for (ir::BlockId block = 0; block < kernel.blocks.size(); ++block) {
    for (const ir::RegisterId id : code.liveness.live_in(block)) intervals[id].include(kernel.blocks[block].first_pc);
    for (const ir::RegisterId id : code.liveness.live_out(block))
      intervals[id].include(kernel.blocks[block].end_pc - 1);
  }
  for (ir::Pc pc = 0; pc < kernel.instructions.size(); ++pc) {
    const ir::Instruction& instruction = kernel.instructions[pc];
    const auto include = [&](const ir::Operand& operand) {
      if (operand.is_register()) intervals[operand.index].include(pc);
    };
    std::ranges::for_each(instruction.destinations, include);
    std::ranges::for_each(instruction.sources, include);
    if (instruction.guard) include(*instruction.guard);
  }
  return intervals;
}

/// A linear scan over one function's registers of one width. Lanes at different pcs use a slot at the same time, each
/// in its own place, so registers of different widths must never overlay each other.
void assign(Code& code, const std::vector<Interval>& intervals, const ir::Function& function, unsigned lane_bytes) {
  std::vector<ir::RegisterId> ids;
  for (ir::RegisterId id = function.first_register; id < function.end_register; ++id) {
    if (lane_bytes_of(code.kernel.registers[id].type) == lane_bytes) ids.push_back(id);
  }
  std::ranges::stable_sort(ids, {}, [&](ir::RegisterId id) { return intervals[id].first; });

  using Tenant = std::pair<ir::Pc, std::uint32_t>;  // its last pc, and its slot
  std::priority_queue<Tenant, std::vector<Tenant>, std::greater<>> tenants;
  std::vector<std::uint32_t> vacant;
  for (const ir::RegisterId id : ids) {
    for (; !tenants.empty() && tenants.top().first < intervals[id].first; tenants.pop()) {
      vacant.push_back(tenants.top().second);
    }
    if (vacant.empty()) {
      vacant.push_back(code.register_bytes);
      code.register_bytes += lane_bytes == 0 ? sizeof(LaneMask) : lane_bytes * kWarpSize;
    }
    code.registers[id] = Slot{vacant.back()};
    tenants.emplace(intervals[id].last, vacant.back());
    vacant.pop_back();
  }
}

}  // namespace

void assign_register_slots(Code& code) {
  const std::vector<Interval> intervals = live_intervals(code);
  code.registers.resize(intervals.size());
  for (const unsigned lane_bytes : {4, 8, 16, 0}) {
    for (const ir::Function& function : code.kernel.functions) assign(code, intervals, function, lane_bytes);
  }
  code.register_bytes += -code.register_bytes % sizeof(CacheLine);
}

}  // namespace warpsim::exec
