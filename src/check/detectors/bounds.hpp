#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "check/scene.hpp"
#include "check/shadow/footprint.hpp"

namespace warpsim::check {

/// Finds accesses that are out of bounds, misaligned, or to freed memory.
class BoundsDetector {
 public:
  explicit BoundsDetector(const Scene& scene) : scene_(scene), regions_(scene.kernel().instructions.size()) {}

  /// Lanes whose accesses are sound, and lie in one region unless they are shared or local.
  struct Group {
    LaneMask lanes = 0;
    Region* region = nullptr;
  };

  /// The common case, judged by the footprint alone: all the lanes are one group, in the region of the last time.
  std::optional<Group> admit_all(const events::Access& access, const AccessFacts& facts, const Footprint& footprint) {
    if (facts.must_align && (footprint.address_bits() & (access.size - 1)) != 0) return std::nullopt;
    if (facts.object || is_windowed(access)) {
      if (!limits_of(access, facts).contain(footprint.first(), footprint.last())) return std::nullopt;
      if (is_windowed(access)) return Group{access.site.lanes};
    }
    Region* region = regions_[access.site.pc].get();
    if (region == nullptr || !region->is_live() || !region->contains(footprint.first(), footprint.last())) {
      return std::nullopt;
    }
    return Group{access.site.lanes, region};
  }

  /// Judges lane by lane, reports those at fault, and groups the others.
  const std::vector<Group>& admit_each(const events::Access& access, const AccessFacts& facts);

  /// Whether it has reported the access that was told last.
  bool has_reported(ir::Pc pc) const { return last_reported_ == pc; }

 private:
  struct Limits {
    std::uint64_t start = 0;
    std::uint64_t bytes = ~std::uint64_t{0};
    const ir::Variable* variable = nullptr;

    bool contain(std::uint64_t first, std::uint64_t last) const { return first >= start && last - start < bytes; }
  };

  static bool is_windowed(const events::Access& access) {
    return access.space == ir::Space::Shared || access.space == ir::Space::Local;
  }

  /// Those of the object that the address derives from, or else of the whole space.
  Limits limits_of(const events::Access& access, const AccessFacts& facts) const;

  void report_overrun(const events::Access& access, unsigned lane, const Limits& limits);
  void report_stray(const events::Access& access, unsigned lane);
  void report_freed(const events::Access& access, unsigned lane, const Region& region);
  void report_misaligned(const events::Access& access, unsigned lane);

  template <class Complete>
  void report(results::FindingKind kind, const events::Access& access, unsigned lane, Complete complete);

  const Scene& scene_;
  std::vector<std::shared_ptr<Region>> regions_;  ///< For each pc, where it last fell.
  std::vector<Group> groups_;
  std::optional<ir::Pc> last_reported_;
};

}  // namespace warpsim::check
