#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/dim3.hpp"

namespace warpsim::exec {

struct Texture;

/// One thread's call of a function that no module defines: `vprintf`, `malloc`, `__assertfail`, a device-side launch.
class ExternalCall {
 public:
  std::string_view name;
  std::span<const std::span<const std::byte>> arguments;
  std::span<std::byte> result;
  Dim3 block;
  Dim3 thread;
  std::uint32_t pc = 0;

  /// The host's view of `size` bytes at one of the thread's generic addresses. Throws a Fault if it has none there.
  virtual std::byte* memory(std::uint64_t address, std::size_t size) const = 0;

 protected:
  ~ExternalCall() = default;
};

/// What a kernel needs from the device around it. Any of the launch's host threads may call.
class Services {
 public:
  virtual ~Services() = default;

  /// Does the call for one lane, and may throw a Fault. Returns false if it asserted: the warp's other lanes still
  /// make their calls, and then the launch ends with FaultKind::Assertion.
  virtual bool call(const ExternalCall& call) = 0;

  /// A texture or surface object; null if there is none with that handle.
  virtual const Texture* texture(std::uint64_t handle) const = 0;

  /// Whether the host or another stream may yet write this global address. If so, to wait for it is no deadlock.
  virtual bool others_may_write(std::uint64_t address) const = 0;

  /// Called now and then while every block of a host thread spins, so that whoever they wait for can have a turn.
  virtual void while_spinning() {}
};

}  // namespace warpsim::exec
