#include "check/detectors/bounds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/wording.hpp"

namespace warpsim::check {

using results::Finding;
using results::FindingKind;

BoundsDetector::Limits BoundsDetector::limits_of(const events::Access& access, const AccessFacts& facts) const {
  const ir::Variable* variable = facts.object ? &scene_.kernel().variables[facts.object->variable] : nullptr;
  if (variable == nullptr || variable->space != access.space) {
    return access.space == ir::Space::Shared ? Limits{0, access.owner->shared.size()} : Limits{};
  }
  if (variable->is_dynamic) return {scene_.kernel().dynamic_shared_start, scene_.dynamic_shared_bytes, variable};

  std::uint64_t start = variable->offset;
  if (access.space == ir::Space::Local) start += access.site.warp->frame + facts.object->offset;
  if (!is_windowed(access)) start = scene_.module_variables[variable->module_index];
  return {start, facts.object->bytes, variable};
}

const std::vector<BoundsDetector::Group>& BoundsDetector::admit_each(const events::Access& access,
                                                                     const AccessFacts& facts) {
  groups_.clear();
  last_reported_.reset();
  const Limits limits = limits_of(access, facts);
  std::shared_ptr<Region>& region = regions_[access.site.pc];

  for (unsigned lane : EachLane(access.site.lanes)) {
    const std::uint64_t first = access.addresses[lane];
    const std::uint64_t last = std::max(first, first + access.size - 1);
    if (!is_windowed(access) && (!region || !region->is_live() || !region->contains(first, first))) {
      region = scene_.process.regions.at(first);
    }
    Region* holder = is_windowed(access) ? nullptr : region.get();

    if (!limits.contain(first, last) && limits.bytes != Limits{}.bytes) {
      report_overrun(access, lane, limits);
    } else if (!is_windowed(access) && (holder == nullptr || !holder->contains(first, last))) {
      report_stray(access, lane);
    } else if (holder != nullptr && !holder->is_live()) {
      report_freed(access, lane, *holder);
    } else if (facts.must_align && first % access.size != 0) {
      report_misaligned(access, lane);
    } else {
      if (groups_.empty() || groups_.back().region != holder) groups_.push_back({0, holder});
      groups_.back().lanes |= lane_bit(lane);
    }
  }
  return groups_;
}

template <class Complete>
void BoundsDetector::report(FindingKind kind, const events::Access& access, unsigned lane, Complete complete) {
  last_reported_ = access.site.pc;
  scene_.process.reporter.report(scene_.key(kind, access.site, lane), 1, [&] {
    Finding finding = scene_.finding(action_of(access), {scene_.location(access.site, lane, action_of(access))}, "");
    complete(finding, access.addresses[lane]);
    if (finding.memory && access.space == ir::Space::Const) finding.memory->space = "constant";
    return finding;
  });
}

void BoundsDetector::report_overrun(const events::Access& access, unsigned lane, const Limits& limits) {
  report(FindingKind::OutOfBounds, access, lane, [&](Finding& finding, std::uint64_t address) {
    // Shared and local addresses have 32 bits, so an index below zero wraps there.
    const std::uint64_t distance = address - limits.start;
    const bool is_named = limits.variable != nullptr && access.space != ir::Space::Local;
    const results::FindingMemory memory = {
        access.space == ir::Space::Const ? "constant" : std::string(name_of(access.space)),
        is_named ? source_name(limits.variable->name) : "", limits.bytes,
        is_windowed(access) ? static_cast<std::int32_t>(distance) : static_cast<std::int64_t>(distance)};
    finding.message += ", " + overrun_of(memory);

    Finding neighbour;
    scene_.name_memory(neighbour, access.space, address);
    if (neighbour.memory && neighbour.memory->name != memory.name) {
      finding.message += ", and inside " + noun_for(*neighbour.memory);
    }
    finding.memory = memory;
    if (limits.variable != nullptr && limits.variable->is_dynamic) {
      finding.help = fmt::format(
          "the launch's third argument gives the size of dynamic shared memory in bytes: {} here", limits.bytes);
    }
  });
}

void BoundsDetector::report_stray(const events::Access& access, unsigned lane) {
  report(FindingKind::OutOfBounds, access, lane, [&](Finding& finding, std::uint64_t address) {
    constexpr std::uint64_t kNullPages = 1 << 20;
    if (const auto region = scene_.process.regions.near(address)) {
      name_region(finding, *region, address);
      finding.message += ", " + overrun_of(*finding.memory);
    } else if (address < kNullPages) {
      finding.message += fmt::format(" through a null pointer, at address {:#x}", address);
    } else {
      finding.message += fmt::format(" at address {:#x}, which is in no allocation", address);
      finding.help = "a kernel cannot use the host's own memory: allocate with cudaMalloc or cudaMallocManaged";
    }
  });
}

void BoundsDetector::report_freed(const events::Access& access, unsigned lane, const Region& region) {
  report(FindingKind::UseAfterFree, access, lane, [&](Finding& finding, std::uint64_t address) {
    name_region(finding, region, address);
    finding.message += fmt::format(" in {} that has been freed", noun_for(*finding.memory));
  });
}

void BoundsDetector::report_misaligned(const events::Access& access, unsigned lane) {
  report(FindingKind::Misaligned, access, lane, [&](Finding& finding, std::uint64_t address) {
    scene_.name_memory(finding, access.space, address);
    finding.message += fmt::format(" at an address that is {} past a multiple of {}",
                                   counted(address % access.size, "byte"), access.size);
    finding.help = "an address must be a multiple of the size of its access: pad the data, or use a narrower type";
  });
}

}  // namespace warpsim::check
