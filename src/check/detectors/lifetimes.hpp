#pragma once

#include <cstdint>

#include "check/scene.hpp"
#include "events/host_observer.hpp"

namespace warpsim::check {

/// Keeps the table of allocations, and finds what the host does wrong with them: bad frees, bad copies and leaks.
class LifetimeDetector {
 public:
  explicit LifetimeDetector(Process& process) : process_(process) {}

  void allocated(const events::Allocation& allocation);
  void freed(std::uint64_t address, const events::Mark& work);
  void free_refused(std::uint64_t address);
  void range_refused(const events::Pitched& range, const events::Extent& extent, bool is_destination);
  void abandoned(std::uint64_t address);

 private:
  void find_unordered_uses(Region& region, const Run& free);
  void retire(Region& region, HostStack stack);

  /// Reports what the calling thread is doing.
  template <class Complete>
  void report_call(results::FindingKind kind, Complete complete);

  Process& process_;
  std::uint64_t owed_frees_ = 0;
};

}  // namespace warpsim::check
