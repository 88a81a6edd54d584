#include "check/shadow/regions.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace warpsim::check {

using events::MemoryKind;

Region::Region(const events::Allocation& allocation, HostStack stack)
    : Allocation(allocation),
      allocated_by(std::move(stack)),
      all_writes_seen(kind == MemoryKind::Device || kind == MemoryKind::Heap) {}

bool Region::host_sees() const {
  return kind == MemoryKind::Managed || kind == MemoryKind::Pinned || kind == MemoryKind::Foreign;
}

void Region::free(HostStack stack) {
  freed_by = std::move(stack);
  shadow_.reset();
}

void Regions::add(const events::Allocation& allocation, HostStack stack) {
  const std::shared_ptr<Region> straddling = at(allocation.address);
  const auto first = regions_.lower_bound(straddling ? straddling->address : allocation.address);
  const auto end = regions_.lower_bound(allocation.address + std::max<std::uint64_t>(allocation.bytes, 1));
  for (auto old = first; old != end; ++old) old->second->free({});  // a running launch may still hold it
  regions_.erase(first, end);

  auto region = std::make_shared<Region>(allocation, std::move(stack));
  any_writes_all_seen_ |= region->all_writes_seen;
  regions_.emplace(allocation.address, std::move(region));
}

std::shared_ptr<Region> Regions::at(std::uint64_t address) const {
  const auto above = regions_.upper_bound(address);
  if (above == regions_.begin()) return nullptr;
  const std::shared_ptr<Region>& below = std::prev(above)->second;
  return below->contains(address, address) ? below : nullptr;
}

std::shared_ptr<Region> Regions::near(std::uint64_t address) const {
  constexpr std::uint64_t kFarthest = std::uint64_t{1} << 34;  // as far as a 32-bit index reaches
  constexpr std::uint64_t kOverrunsPerUnderrun = 8;
  constexpr std::uint64_t kNone = ~std::uint64_t{0};

  if (auto holder = at(address)) return holder;
  const auto above = regions_.upper_bound(address);
  const std::uint64_t past = above != regions_.begin() ? address - std::prev(above)->second->end() : kNone;
  const std::uint64_t before = above != regions_.end() ? above->first - address : kNone;
  if (std::min(past, before) > kFarthest) return nullptr;
  return past / kOverrunsPerUnderrun <= before ? std::prev(above)->second : above->second;
}

void Regions::assume_all_written() {
  if (!std::exchange(any_writes_all_seen_, false)) return;
  for (const auto& [address, region] : regions_) region->all_writes_seen = false;
}

}  // namespace warpsim::check
