#include "exec/access.hpp"

#include <fmt/core.h>

#include "exec/simt/cluster.hpp"
#include "exec/spaces/half_warps.hpp"

namespace warpsim::exec {
namespace {

using events::AccessKind;
using ir::Space;

/// The lanes of an access that go to one space, and in shared memory to one block.
struct Part {
  Space space = Space::Global;
  Block* owner = nullptr;
  LaneMask lanes = 0;

  bool operator==(const Part&) const = default;
};

/// Leaves in `address` the offset or address inside the part's space. A rank past the cluster's stays in it, to fault.
Part resolve(const Warp& warp, Space space, std::uint64_t& address) {
  if (space == Space::Generic) {
    space = space_of(address);
    address -= generic_base(space);
  }
  if (space != Space::Shared && space != Space::SharedCluster) return {space};
  const std::uint64_t rank = (address >> kRankShift) - 1;
  const auto& blocks = warp.home->cluster.blocks;
  if (rank >= blocks.size() || blocks.size() == 1) return {Space::Shared, warp.home};
  address &= lanes_below(kRankShift);
  return {Space::Shared, blocks[rank].get()};
}

std::string describe(const Request& request, Space space, std::uint64_t address) {
  constexpr std::array kKinds{"load", "store", "atomic"};
  return fmt::format("a {}-byte {} at {} address {:#x}", request.size, kKinds[static_cast<unsigned>(request.kind)],
                     ir::name_of(space), address);
}

[[noreturn]] void raise_outside(const Step& step, const Warp& warp, unsigned lane, const Request& request, Space space,
                                std::uint64_t address, std::uint64_t limit) {
  std::string where = fmt::format("past the {} bytes that there are", limit);
  if (space == Space::Global || space == Space::Const) {
    where =
        address < 4096 ? "through a null pointer" : "which is not device memory; was it freed, or is it the host's?";
  }
  raise(FaultKind::IllegalAddress, step, warp, lane, fmt::format("{}, {}", describe(request, space, address), where));
}

Window window_for(const Warp& warp, const Part& part, std::uint64_t address) {
  if (part.space == Space::Shared) return part.owner->windows.all[Windows::kShared];
  if (part.space == Space::Local || part.space == Space::Param)
    return warp.home->windows.all[Windows::index_for(part.space, 0)];
  const memory::Range mapping = warp.home->mapping_at(address).value_or(memory::Range());
  return {mapping.begin, mapping.size, memory::host_pointer(mapping.begin)};
}

void check(const Step& step, Warp& warp, const Part& part, const AddressRow& addresses, const Request& request,
           Located& located) {
  const std::uint64_t misalignment = (request.alignment != 0 ? request.alignment : request.size) - 1;
  const bool is_read_only =
      part.space == Space::Param || (part.space == Space::Local && request.kind == AccessKind::Atomic);
  Window window;
  for (const unsigned lane : EachLane(part.lanes)) {
    const std::uint64_t address = addresses[lane];
    if (is_read_only && request.kind != AccessKind::Load) {
      raise(FaultKind::InvalidAddressSpace, step, warp, lane,
            describe(request, part.space, address) + ", where there can be none");
    }
    if ((address & misalignment) != 0) {
      raise(FaultKind::MisalignedAddress, step, warp, lane,
            fmt::format("{}, which is not a multiple of {}", describe(request, part.space, address), misalignment + 1));
    }
    if (!window.holds(address, request.size)) window = window_for(warp, part, address);
    if (!window.holds(address, request.size))
      raise_outside(step, warp, lane, request, part.space, address, window.size);
    located.bytes[lane] =
        window.host + (address - window.begin) + (warp.index * kWarpSize + lane) * window.thread_stride;
    if (warp.watch != nullptr && request.kind != AccessKind::Store) {
      warp.watch->note_read(warp, step.pc, address + generic_base(part.space), {located.bytes[lane], request.size});
    }
  }
  located.lanes |= part.lanes;
  if (part.space == Space::Global) located.global |= part.lanes;
}

LaneMask tell(const Step& step, const Warp& warp, const Part& part, const AddressRow& addresses,
              const Request& request) {
  if (warp.observer == nullptr || !request.told || part.space == Space::Param) return part.lanes;
  const events::Access access{site_of(step, warp, part.lanes),
                              request.kind,
                              part.space,
                              request.size,
                              part.owner != nullptr ? part.owner : warp.home,
                              addresses.data(),
                              {shape_of<Baseline>(addresses.data(), part.lanes & kWholeHalf, request.size),
                               shape_of<Baseline>(addresses.data() + kHalf, part.lanes >> kHalf, request.size)}};
  return warp.observer->on_access(access) & part.lanes;
}

}  // namespace

AddressRow evaluate(const Address& address, const WarpState& warp) {
  AddressRow addresses;
  if (address.wide) {
    const auto* base = warp.row<std::uint64_t>(address.base);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = base[lane] + address.offset;
  } else {
    const auto* base = warp.row<std::uint32_t>(address.base);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = std::uint32_t(base[lane] + address.offset);
  }
  return addresses;
}

Located locate(const Step& step, WarpState& warp, LaneMask lanes, const AddressRow& addresses, const Request& request) {
  auto& self = static_cast<Warp&>(warp);
  Located located;
  const bool is_one_part = request.space != Space::Generic && request.space != Space::SharedCluster &&
                           (request.space != Space::Shared || self.home->cluster.blocks.size() == 1);
  if (is_one_part) {
    Part part{request.space, request.space == Space::Shared ? self.home : nullptr, lanes};
    part.lanes = tell(step, self, part, addresses, request);
    check(step, self, part, addresses, request, located);
    return located;
  }

  AddressRow resolved = addresses;
  std::array<Part, kWarpSize> parts;
  for (const unsigned lane : EachLane(lanes)) parts[lane] = resolve(self, request.space, resolved[lane]);
  while (lanes != 0) {
    Part part = parts[first_lane(lanes)];
    for (const unsigned lane : EachLane(lanes))
      part.lanes |= parts[lane] == parts[first_lane(lanes)] ? lane_bit(lane) : 0;
    lanes &= ~part.lanes;
    part.lanes = tell(step, self, part, resolved, request);
    check(step, self, part, resolved, request, located);
  }
  return located;
}

SharedPlace shared_place(const WarpState& warp, ir::Space space, std::uint64_t address) {
  const Part part = resolve(static_cast<const Warp&>(warp), space, address);
  return {part.owner, static_cast<std::uint32_t>(address)};
}

void raise(FaultKind kind, const Step& step, const WarpState& warp, unsigned lane, std::string_view what) {
  const ir::Kernel& kernel = warp.launch->program->kernel();
  const std::uint32_t thread_index = warp.index * kWarpSize + lane;
  const Dim3 thread = warp.launch->block.position_of(thread_index);
  const Dim3 block = warp.launch->grid.position_of(warp.block->index);
  Fault fault(kind, fmt::format("{}: thread ({}, {}, {}) of block ({}, {}, {}): {}",
                                ir::describe_place(kernel.instructions[step.pc], kernel), thread.x, thread.y, thread.z,
                                block.x, block.y, block.z, what));
  fault.pc = step.pc;
  fault.block = warp.block->index;
  fault.thread = thread_index;
  throw Fault(std::move(fault));
}

}  // namespace warpsim::exec
