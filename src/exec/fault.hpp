#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/lanes.hpp"

namespace warpsim::exec {

enum class FaultKind : std::uint8_t {
  IllegalAddress,
  MisalignedAddress,
  InvalidAddressSpace,
  IllegalInstruction,
  InvalidPc,
  StackOverflow,
  Trap,
  Assertion,
  Deadlock,
  Cancelled,
};

/// Lanes that can never go on.
struct Waiter {
  enum class Reason : std::uint8_t { Barrier, WarpSync, ClusterBarrier, Spin };

  Reason reason = Reason::Spin;
  std::uint64_t block = 0;
  std::uint32_t warp = 0;
  LaneMask lanes = 0;
  std::uint32_t pc = 0;       ///< Where they wait; for a spin, the read that they repeat, if there is one.
  std::uint64_t subject = 0;  ///< The barrier's number, the missing lanes, or the generic address that is read.
};

/// Ends a launch. `what()` is a whole message for the user, with the thread and its source line.
class Fault : public std::runtime_error {
 public:
  Fault(FaultKind fault_kind, const std::string& message) : std::runtime_error(message), kind(fault_kind) {}

  FaultKind kind;
  std::uint32_t pc = 0;
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
  std::vector<Waiter> waiters;  ///< Of a deadlock.
};

}  // namespace warpsim::exec
