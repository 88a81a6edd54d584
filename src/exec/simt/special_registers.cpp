#include "exec/simt/special_registers.hpp"

#include <algorithm>
#include <chrono>

#include "exec/launch.hpp"
#include "exec/simt/block.hpp"

namespace warpsim::exec {
namespace {

using enum ir::SpecialRegister;

constexpr std::uint32_t kWarpsPerSm = 64;

std::uint32_t along(Dim3 value, unsigned axis) {
  if (axis == 0) return value.x;
  return axis == 1 ? value.y : value.z;
}

/// The registers that come in threes: x, y and z.
std::uint32_t geometry(ir::SpecialRegister special, const Warp& warp, unsigned lane) {
  const Launch& launch = *warp.launch;
  const unsigned axis = static_cast<unsigned>(special) % 3;
  const std::uint32_t block = along(warp.home->position, axis);
  switch (static_cast<ir::SpecialRegister>(static_cast<unsigned>(special) - axis)) {
    case TidX:
      return along(launch.block.position_of(warp.index * kWarpSize + lane), axis);
    case NtidX:
      return along(launch.block, axis);
    case CtaidX:
      return block;
    case NctaidX:
      return along(launch.grid, axis);
    case ClusteridX:
      return block / along(launch.cluster, axis);
    case NclusteridX:
      return along(launch.grid, axis) / along(launch.cluster, axis);
    case ClusterCtaidX:
      return block % along(launch.cluster, axis);
    default:
      return along(launch.cluster, axis);
  }
}

std::uint64_t nanoseconds(const Warp& warp) {
  if (warp.home->cycle) return *warp.home->cycle * 1000 / warp.launch->shader_mhz;
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::uint64_t cycles(const Warp& warp) {
  if (warp.home->cycle) return *warp.home->cycle;
  const std::uint64_t now = nanoseconds(warp);
  return now / 1000 * warp.launch->shader_mhz + now % 1000 * warp.launch->shader_mhz / 1000;
}

}  // namespace

Lifetime lifetime_of(ir::SpecialRegister special) {
  const auto within = [&](ir::SpecialRegister first, ir::SpecialRegister last) {
    return special >= first && special <= last;
  };
  if (within(TidX, TidZ) || within(Laneid, Warpid) || within(LanemaskEq, LanemaskGt)) return Lifetime::Thread;
  if (within(Clock, GlobaltimerHi)) return Lifetime::Instant;
  const bool of_block = within(CtaidX, CtaidZ) || within(ClusteridX, ClusteridZ) ||
                        within(ClusterCtaidX, ClusterCtaidZ) || special == ClusterCtarank || special == Smid;
  return of_block ? Lifetime::Block : Lifetime::Launch;
}

bool reads_clock(const ir::Instruction& instruction) {
  return std::ranges::any_of(instruction.sources, [](const ir::Operand& operand) {
    return operand.kind == ir::OperandKind::Special && lifetime_of(operand.special()) == Lifetime::Instant;
  });
}

bool names_reserved_shared(ir::SpecialRegister special) {
  return (special >= ReservedSmemOffsetBegin && special <= ReservedSmemOffsetCap) || special == ReservedSmemOffset;
}

std::uint64_t special_value(const ir::Operand& operand, const Warp& warp, unsigned lane) {
  const ir::SpecialRegister special = operand.special();
  if (special <= ClusterNctaidZ) return geometry(special, warp, lane);
  const Launch& launch = *warp.launch;
  const Block& block = *warp.home;
  switch (special) {
      // clang-format off
    case ClusterCtarank: return block.rank;
    case ClusterNctarank: return launch.cluster.count();
    case IsExplicitCluster: return launch.cluster.count() > 1 || warp.code->kernel.bounds.explicit_cluster ? 1 : 0;
    case Laneid: return lane;
    case Warpid: return warp.index;
    case Nwarpid: return kWarpsPerSm;
    case Smid: return block.sm % launch.sm_count;
    case Nsmid: return launch.sm_count;
    case Gridid: return launch.id;
    case LanemaskEq: return lane_bit(lane);
    case LanemaskLe: return lanes_below(lane + 1);
    case LanemaskLt: return lanes_below(lane);
    case LanemaskGe: return ~lanes_below(lane);
    case LanemaskGt: return ~lanes_below(lane + 1);
    case Clock: case Clock64: return cycles(warp);
    case ClockHi: return cycles(warp) >> 32;
    case Globaltimer: case GlobaltimerLo: return nanoseconds(warp);
    case GlobaltimerHi: return nanoseconds(warp) >> 32;
    case TotalSmemSize: return block.program_shared_bytes();
    case AggrSmemSize: return block.program_shared_bytes() + kReservedSharedBytes;
    case DynamicSmemSize: return launch.dynamic_shared_bytes;
    case ReservedSmemOffsetBegin: case ReservedSmemOffset: return block.reserved_shared_start();
    case ReservedSmemOffsetEnd: return block.reserved_shared_start() + kReservedSharedBytes;
    case ReservedSmemOffsetCap: return kReservedSharedBytes;
    case CurrentGraphExec: return launch.graph;
      // clang-format on
    case Envreg:  // 1 and 2 hold the high and the low half of a cooperative launch's workspace
      if (operand.bits == 1) return launch.grid_workspace >> 32;
      return operand.bits == 2 ? launch.grid_workspace & UINT32_MAX : 0;
    default:  // the performance counters, which count nothing unless a profiler arms them
      return 0;
  }
}

void fill_thread_rows(const std::vector<SpecialRow>& rows, const Warp& warp) {
  for (const SpecialRow& row : rows) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const std::uint64_t value = special_value(row.operand, warp, lane);
      std::memcpy(warp.bytes(row.slot) + lane * row.lane_bytes, &value, row.lane_bytes);
    }
  }
}

void fill_uniform_rows(const std::vector<SpecialRow>& rows, const Warp& warp) {
  for (const SpecialRow& row : rows) {
    const std::uint64_t value = special_value(row.operand, warp, 0);
    if (row.lane_bytes == 0) {
      warp.predicate(row.slot) = value != 0 ? kAllLanes : 0;
    } else if (row.lane_bytes == 4) {
      std::fill_n(warp.row<std::uint32_t>(row.slot), kWarpSize, value);
    } else {
      std::fill_n(warp.row<std::uint64_t>(row.slot), kWarpSize, value);
    }
  }
}

}  // namespace warpsim::exec
