#include "memory/address_space.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "base/error.hpp"
#include "base/rounding.hpp"
#include "memory/arena.hpp"
#include "memory/range_set.hpp"

namespace warpsim::memory {
namespace {

/// Allocations up to this size share granules; larger ones have their own.
constexpr std::uint64_t kLargestSmall = kGranule / 2;

/// How many freed allocations, and how many bytes of them, a guarded layout remembers before it reuses the oldest.
constexpr std::size_t kQuarantinedAllocations = 1 << 16;
constexpr std::uint64_t kQuarantinedBytes = std::uint64_t{256} << 30;

/// The gap on each side grows with the allocation, as overruns do: a row too many is the usual one.
std::uint64_t guard_bytes(const Allocation& allocation) {
  const std::uint64_t least = allocation.kind == Kind::Heap ? 256 : 64 << 10;
  return std::clamp(allocation.range.size, least, std::uint64_t{1} << 30);
}

bool uses_card_memory(Kind kind) { return kind != Kind::Pinned && kind != Kind::Registered && kind != Kind::Imported; }

bool write_all(int file, Range bytes) {
  while (bytes.size > 0) {
    const ssize_t written = write(file, host_pointer(bytes.begin), bytes.size);
    if (written <= 0) return false;
    bytes = {bytes.begin + written, bytes.size - written};
  }
  return true;
}

}  // namespace

class AddressSpace::Tables {
 public:
  enum class Source : std::uint8_t { SharedGranule, OwnGranules, Adopted };

  struct Entry {
    Allocation allocation;
    Range footprint;  ///< With its padding and gaps.
    Source source;
  };

  explicit Tables(Layout layout) : layout_(layout) {}

  ~Tables() {
    for (const auto& [address, file] : files_) close(file);
  }

  const Entry* entry_at(std::uint64_t address) const {
    const auto above = entries.upper_bound(address);
    if (above == entries.begin()) return nullptr;
    const Entry& entry = std::prev(above)->second;
    return entry.allocation.range.contains(address) && !entry.allocation.freed ? &entry : nullptr;
  }

  std::optional<Allocation> allocate(Allocation wanted, std::uint64_t alignment) {
    if (wanted.range.size == 0 || wanted.range.size > UINT64_MAX / 2) return std::nullopt;
    const std::uint64_t gap = layout_ == Layout::Guarded ? round_up(guard_bytes(wanted), alignment) : 0;
    const std::uint64_t size = round_up(wanted.range.size, alignment) + 2 * gap;
    const bool small = size <= kLargestSmall;
    const auto footprint = small ? take_small(wanted, size, alignment) : take_granules(wanted, size);
    if (!footprint) return std::nullopt;
    if (!small) madvise(host_pointer(footprint->begin), footprint->size, MADV_HUGEPAGE);
    wanted.range.begin = footprint->begin + gap;
    return record({std::move(wanted), *footprint, small ? Source::SharedGranule : Source::OwnGranules});
  }

  std::optional<Allocation> adopt(Allocation wanted) {
    const Range range = wanted.range;
    if (range.size == 0 || range.end() < range.begin || mapped.overlaps(range)) return std::nullopt;
    mapped.insert(range);
    return record({std::move(wanted), range, Source::Adopted});
  }

  std::optional<Allocation> free(std::uint64_t address) {
    const auto found = entries.find(address);
    if (found == entries.end() || found->second.allocation.freed) return std::nullopt;
    Entry& entry = found->second;
    entry.allocation.freed = true;
    Allocation allocation = entry.allocation;
    if (uses_card_memory(allocation.kind)) bytes_on[allocation.device] -= allocation.range.size;
    if (layout_ == Layout::Guarded && entry.source != Source::Adopted) {
      quarantine(entry);
    } else {
      forget(address);
    }
    return allocation;
  }

  std::optional<SharedPages> share(const Entry& entry) {
    const Range granules =
        entry.source == Source::OwnGranules ? entry.footprint : Range{entry.footprint.begin & -kGranule, kGranule};
    if (!files_.contains(granules.begin)) {
      const int file = memfd_create("warpsim-device-memory", MFD_CLOEXEC);
      if (file < 0) return std::nullopt;
      if (!write_all(file, granules) || !Arena::attach(granules, file, 0)) {
        close(file);
        return std::nullopt;
      }
      files_[granules.begin] = file;
    }
    return SharedPages{files_[granules.begin], entry.allocation.range.begin - granules.begin};
  }

  mutable std::shared_mutex mutex;
  Arena arena;
  RangeSet mapped;
  std::map<int, RangeSet> plain_memory_of;  ///< The part of it that only a device and its peers reach.
  std::map<std::uint64_t, Entry> entries;
  std::map<int, std::uint64_t> bytes_on;

 private:
  std::optional<Range> take_granules(const Allocation& wanted, std::uint64_t size) {
    const auto granules = arena.take(size);
    if (!granules) return std::nullopt;
    mapped.insert(*granules);
    if (wanted.kind == Kind::Device) plain_memory_of[wanted.device].insert(*granules);
    return granules;
  }

  RangeSet& spare_for(const Allocation& allocation) { return spare_[{allocation.device, allocation.kind}]; }

  std::optional<Range> take_small(const Allocation& wanted, std::uint64_t size, std::uint64_t alignment) {
    RangeSet& spare = spare_for(wanted);
    auto begin = spare.take(size, alignment);
    if (!begin) {
      const auto granule = take_granules(wanted, kGranule);
      if (!granule) return std::nullopt;
      spare.insert({granule->begin, kGranule - 1});  // one byte short, so that no allocation spans two granules
      begin = spare.take(size, alignment);
    }
    return Range{begin.value(), size};
  }

  Allocation record(Entry entry) {
    entry.allocation.id = ++last_id_;
    if (uses_card_memory(entry.allocation.kind)) bytes_on[entry.allocation.device] += entry.allocation.range.size;
    const std::uint64_t address = entry.allocation.range.begin;
    return entries.emplace(address, std::move(entry)).first->second.allocation;
  }

  void quarantine(const Entry& entry) {
    Arena::drop_pages(entry.footprint);
    quarantine_.push_back(entry.allocation.range.begin);
    quarantined_bytes_ += entry.footprint.size;
    while (quarantine_.size() > kQuarantinedAllocations || quarantined_bytes_ > kQuarantinedBytes) {
      quarantined_bytes_ -= entries.at(quarantine_.front()).footprint.size;
      forget(quarantine_.front());
      quarantine_.pop_front();
    }
  }

  void forget(std::uint64_t address) {
    const Entry entry = std::move(entries.extract(address).mapped());
    if (entry.source == Source::SharedGranule) {
      spare_for(entry.allocation).insert(entry.footprint);
      return;
    }
    mapped.erase(entry.footprint);
    if (entry.source == Source::Adopted) return;
    if (entry.allocation.kind == Kind::Device) plain_memory_of[entry.allocation.device].erase(entry.footprint);
    arena.give_back(entry.footprint);
    if (const auto file = files_.extract(entry.footprint.begin)) close(file.mapped());
  }

  Layout layout_;
  std::map<std::pair<int, Kind>, RangeSet> spare_;  ///< The free parts of shared granules.
  std::map<std::uint64_t, int> files_;              ///< Granules that other processes may map.
  std::deque<std::uint64_t> quarantine_;
  std::uint64_t quarantined_bytes_ = 0;
  std::uint64_t last_id_ = 0;
};

AddressSpace::AddressSpace(Layout layout) : tables_(std::make_shared<Tables>(layout)) {}

AddressSpace::AddressSpace(std::shared_ptr<Tables> tables, std::uint32_t hidden_devices)
    : tables_(std::move(tables)), hidden_devices_(hidden_devices) {}

AddressSpace::~AddressSpace() = default;

AddressSpace AddressSpace::without(std::uint32_t devices) const { return {tables_, devices}; }

std::optional<Range> AddressSpace::mapping_at(std::uint64_t address) const {
  const std::shared_lock lock(tables_->mutex);
  auto mapping = tables_->mapped.range_at(address);
  for (const auto& [device, hidden] : tables_->plain_memory_of) {
    if (!mapping || (hidden_devices_ >> device & 1) == 0) continue;
    mapping = hidden.range_at(address) ? std::nullopt : std::optional(hidden.gap_around(address, *mapping));
  }
  return mapping;
}

std::optional<Allocation> AddressSpace::allocation_at(std::uint64_t address) const {
  const std::shared_lock lock(tables_->mutex);
  const auto* entry = tables_->entry_at(address);
  return entry ? std::optional(entry->allocation) : std::nullopt;
}

std::optional<Allocation> AddressSpace::nearest(std::uint64_t address) const {
  const std::shared_lock lock(tables_->mutex);
  const auto& entries = tables_->entries;
  if (entries.empty()) return std::nullopt;
  const auto above = entries.upper_bound(address);
  if (above == entries.begin()) return above->second.allocation;
  const Allocation& below = std::prev(above)->second.allocation;
  const bool below_is_closer =
      above == entries.end() || below.range.contains(address) || address - below.range.end() < above->first - address;
  return below_is_closer ? below : above->second.allocation;
}

std::vector<Allocation> AddressSpace::allocations() const {
  const std::shared_lock lock(tables_->mutex);
  std::vector<Allocation> live;
  for (const auto& [address, entry] : tables_->entries) {
    if (!entry.allocation.freed) live.push_back(entry.allocation);
  }
  return live;
}

std::uint64_t AddressSpace::bytes_on(int device) const {
  const std::shared_lock lock(tables_->mutex);
  const auto found = tables_->bytes_on.find(device);
  return found == tables_->bytes_on.end() ? 0 : found->second;
}

std::optional<Allocation> AddressSpace::allocate(Allocation wanted, std::uint64_t alignment) {
  const std::scoped_lock lock(tables_->mutex);
  return tables_->allocate(std::move(wanted), alignment);
}

std::uint64_t AddressSpace::allocate(std::uint64_t size) {
  const auto allocation = allocate(Allocation{.range = {.size = size}});
  if (!allocation) throw Error("cannot allocate {} bytes of device memory", size);
  return allocation->range.begin;
}

std::optional<Allocation> AddressSpace::adopt(Allocation wanted) {
  const std::scoped_lock lock(tables_->mutex);
  return tables_->adopt(std::move(wanted));
}

std::optional<Allocation> AddressSpace::free(std::uint64_t address) {
  const std::scoped_lock lock(tables_->mutex);
  return tables_->free(address);
}

std::optional<Range> AddressSpace::reserve(std::uint64_t size, std::uint64_t alignment) {
  const std::scoped_lock lock(tables_->mutex);
  return tables_->arena.take(size, std::max(alignment, kGranule));
}

void AddressSpace::release(Range reservation) {
  const std::scoped_lock lock(tables_->mutex);
  tables_->arena.give_back(reservation);
}

std::optional<SharedPages> AddressSpace::share(std::uint64_t address) {
  const std::scoped_lock lock(tables_->mutex);
  const auto* entry = tables_->entry_at(address);
  if (!entry || entry->source == Tables::Source::Adopted) return std::nullopt;
  return tables_->share(*entry);
}

}  // namespace warpsim::memory
