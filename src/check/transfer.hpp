#pragma once

#include <cstdint>
#include <memory>

#include "check/detectors/history.hpp"
#include "check/scene.hpp"
#include "events/host_observer.hpp"

namespace warpsim::check {

/// The bytes from the first of a range's rows to the end of its last.
std::uint64_t span_of(const events::Pitched& range, const events::Extent& extent);

/// Checks one copy or memset as it runs. Sides that are in no allocation are the host's own memory.
class Transfer {
 public:
  Transfer(Process& process, const events::Mark& work);
  ~Transfer() { process_.reporter.flush(); }

  /// A memset is a copy from address 0.
  void copy(const events::Pitched& to, const events::Pitched& from, const events::Extent& extent);

 private:
  /// Null unless a live allocation holds all of the range.
  Region* region_of(const events::Pitched& range, const events::Extent& extent);
  void touch(Region& region, std::uint64_t address, std::uint64_t bytes, Manner::Action action);

  Process& process_;
  std::shared_ptr<const Run> run_;
  ThreadOrder order_;
  History history_;
  Footprint footprint_;
};

}  // namespace warpsim::check
