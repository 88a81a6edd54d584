#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "check/host_stack.hpp"
#include "check/shadow/shadow.hpp"
#include "events/host_observer.hpp"

namespace warpsim::check {

/// An allocation, live or freed, with its history and its shadow.
class Region : public events::Allocation {
 public:
  Region(const events::Allocation& allocation, HostStack stack);

  HostStack allocated_by;
  std::optional<HostStack> freed_by;
  bool all_writes_seen = false;  ///< If not, every byte counts as initialised.

  bool is_live() const { return !freed_by; }
  std::uint64_t end() const { return address + bytes; }
  bool contains(std::uint64_t first, std::uint64_t last) const { return first >= address && last < end(); }
  bool host_sees() const;

  Shadow& shadow() {
    if (!shadow_) [[unlikely]]
      shadow_.emplace(address, bytes);
    return *shadow_;
  }
  bool was_touched() const { return shadow_.has_value(); }

  void free(HostStack stack);

 private:
  std::optional<Shadow> shadow_;
};

/// All allocations, by address. A freed one stays until its addresses are used again.
class Regions {
 public:
  void add(const events::Allocation& allocation, HostStack stack);
  void remove(const Region& region) { regions_.erase(region.address); }

  /// Null if there is none.
  std::shared_ptr<Region> at(std::uint64_t address) const;

  /// The region from which an access at `address` has most likely strayed, if any is close enough to say.
  std::shared_ptr<Region> near(std::uint64_t address) const;

  /// Something unobserved may have written anywhere.
  void assume_all_written();

 private:
  std::map<std::uint64_t, std::shared_ptr<Region>> regions_;
  bool any_writes_all_seen_ = false;
};

}  // namespace warpsim::check
