#pragma once

// The checked way from an instruction's addresses to host memory, for everything but plain loads and stores.

#include <array>
#include <cstdint>
#include <string_view>

#include "exec/fault.hpp"
#include "exec/step.hpp"

namespace warpsim::exec {

/// An instruction's `[base + offset]`.
struct Address {
  Slot base;
  bool wide = true;  ///< Whether the base has 64 bits.
  ir::Space space = ir::Space::Generic;
  std::int64_t offset = 0;
};

using AddressRow = std::array<std::uint64_t, kWarpSize>;

/// The addresses of all 32 lanes, in the address's own space.
AddressRow evaluate(const Address& address, const WarpState& warp);

struct Request {
  events::AccessKind kind = events::AccessKind::Load;
  ir::Space space = ir::Space::Generic;
  std::uint32_t size = 0;       ///< Bytes for each lane.
  std::uint32_t alignment = 0;  ///< 0: the size.
  bool told = true;             ///< Whether the observer hears of it.
};

struct Located {
  std::array<std::byte*, kWarpSize> bytes;
  LaneMask lanes = 0;   ///< Those that go ahead: an observer may hold some back.
  LaneMask global = 0;  ///< Those whose memory other host threads can touch.
};

/// Resolves generic and cluster addresses, tells the observer, and checks each lane. Throws a Fault.
Located locate(const Step& step, WarpState& warp, LaneMask lanes, const AddressRow& addresses, const Request& request);

/// A place in the shared memory of one of the cluster's blocks.
struct SharedPlace {
  const events::Block* owner;
  std::uint32_t offset;
};

/// Where a Shared, SharedCluster or Generic address leads, once `locate` has accepted it as shared memory.
SharedPlace shared_place(const WarpState& warp, ir::Space space, std::uint64_t address);

/// Ends the launch. The engine adds the thread and the source line to `what`.
[[noreturn]] void raise(FaultKind kind, const Step& step, const WarpState& warp, unsigned lane, std::string_view what);

inline events::Site site_of(const Step& step, const WarpState& warp, LaneMask lanes) { return {&warp, step.pc, lanes}; }

}  // namespace warpsim::exec
