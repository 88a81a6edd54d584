#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "base/dim3.hpp"
#include "events/host_observer.hpp"
#include "events/observer.hpp"
#include "exec/fault.hpp"
#include "ir/kernel.hpp"
#include "results/finding.hpp"

namespace warpsim::check {

/// Takes a finding as soon as it is made, so that a crash loses nothing, and again with the count of any further
/// occurrences when its launch ends. report::gather_findings adds them up.
using FindingSink = std::function<void(const results::Finding&)>;

struct LaunchInfo {
  std::shared_ptr<const ir::Kernel> kernel;
  std::span<const std::uint64_t> variables;  ///< The address of each variable of the kernel's module.
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  std::uint32_t dynamic_shared_bytes = 0;
};

/// Listens to one launch, and is destroyed when that has ended in any way.
class LaunchObserver : public events::Observer {
 public:
  /// What the engine threw, if it did.
  virtual void on_fault(const exec::Fault& fault) = 0;
};

/// The observer that finds bugs. A process has one, for all its devices and contexts.
///
/// It finds most where allocations lie well apart and freed addresses are not soon used again: an access that lands
/// in another live allocation looks like a good one.
class Checker : public events::HostObserver {
 public:
  /// Told when the launch starts to run. A kernel that is launched from the device has its parent's Mark.
  virtual std::unique_ptr<LaunchObserver> launching(const events::Mark& work, const LaunchInfo& launch) = 0;
};

std::unique_ptr<Checker> make_checker(FindingSink sink);

}  // namespace warpsim::check
