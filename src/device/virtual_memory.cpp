#include "device/virtual_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <map>
#include <mutex>
#include <vector>

#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/ipc.hpp"
#include "device/modes/mode.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"
#include "memory/arena.hpp"

namespace warpsim::device {
namespace {

struct Mapping {
  memory::Range range;
  std::shared_ptr<PhysicalMemory> physical;
  std::map<int, unsigned> access;  ///< By device. While it is empty, the mapping is no allocation.
};

struct Tables {
  std::mutex mutex;
  std::map<std::uint64_t, std::uint64_t> reservations;
  memory::RangeSet reserved;
  memory::RangeSet mapped;
  std::map<std::uint64_t, Mapping> mappings;

  Mapping& mapping_at(std::uint64_t address) {
    require(mapped.range_at(address).has_value());
    return std::prev(mappings.upper_bound(address))->second;
  }

  /// The range must be made of whole mappings.
  std::vector<Mapping*> mappings_in(memory::Range range) {
    std::vector<Mapping*> found;
    std::uint64_t address = range.begin;
    for (; address < range.end(); address = found.back()->range.end()) {
      require(mappings.contains(address));
      found.push_back(&mappings.at(address));
    }
    require(!found.empty() && address == range.end());
    return found;
  }
};

Tables& tables() {
  static Tables& instance = *new Tables;
  return instance;
}

void require_granules(std::uint64_t bytes) { require(bytes > 0 && bytes % kMappingGranularity == 0); }

}  // namespace

PhysicalMemory::PhysicalMemory(int device, std::uint64_t bytes, unsigned handle_types)
    : device_(device), bytes_(bytes), handle_types_(handle_types) {
  require_granules(bytes);
  require(bytes <= memory_info(device).free, Status::OutOfMemory);
  file_ = memfd_create("warpsim-device-memory", MFD_CLOEXEC);
  require(file_ >= 0 && ftruncate(file_, static_cast<off_t>(bytes)) == 0, Status::OutOfMemory);
}

PhysicalMemory::PhysicalMemory(int file) : handle_types_(kFileDescriptorHandle) {
  struct stat status{};
  require(fstat(file, &status) == 0);
  bytes_ = status.st_size;
  require_granules(bytes_);
  file_ = fcntl(file, F_DUPFD_CLOEXEC, 0);
  require(file_ >= 0, Status::OperatingSystem);
}

PhysicalMemory::~PhysicalMemory() { close(file_); }

int PhysicalMemory::export_file() const {
  require((handle_types_ & kFileDescriptorHandle) != 0);
  const int copy = dup(file_);
  require(copy >= 0, Status::OperatingSystem);
  return copy;
}

std::uint64_t reserve_addresses(std::uint64_t bytes, std::uint64_t alignment) {
  require_granules(bytes);
  require(alignment == 0 || std::has_single_bit(alignment));
  const auto range = System::get().memory().reserve(bytes, alignment);
  require(range.has_value(), Status::OutOfMemory);
  const std::scoped_lock lock(tables().mutex);
  tables().reservations[range->begin] = range->size;
  tables().reserved.insert(*range);
  return range->begin;
}

void free_addresses(memory::Range reservation) {
  const std::scoped_lock lock(tables().mutex);
  const auto found = tables().reservations.find(reservation.begin);
  require(found != tables().reservations.end() && found->second == reservation.size);
  require(!tables().mapped.overlaps(reservation));
  tables().reservations.erase(found);
  tables().reserved.erase(reservation);
  System::get().memory().release(reservation);
}

void map_memory(memory::Range range, std::shared_ptr<PhysicalMemory> physical, std::uint64_t offset) {
  require_granules(range.size);
  require(range.begin % kMappingGranularity == 0 && offset % kMappingGranularity == 0);
  require(memory::Range{0, physical->bytes()}.contains(offset, range.size));
  const std::scoped_lock lock(tables().mutex);
  const auto reserved = tables().reserved.range_at(range.begin);
  require(reserved && reserved->contains(range.begin, range.size) && !tables().mapped.overlaps(range));
  require(memory::Arena::attach(range, physical->file(), offset), Status::MapFailed);
  tables().mapped.insert(range);
  tables().mappings[range.begin] = {range, std::move(physical)};
}

void unmap_memory(memory::Range range) {
  if (Context* context = Context::current_or_null()) context->drain();
  const std::scoped_lock lock(tables().mutex);
  for (const Mapping* mapping : tables().mappings_in(range)) {
    const std::uint64_t address = mapping->range.begin;
    release(address);
    tables().mappings.erase(address);
  }
  tables().mapped.erase(range);
  memory::Arena::clear(range);
}

std::shared_ptr<PhysicalMemory> physical_memory_at(std::uint64_t address) {
  const std::scoped_lock lock(tables().mutex);
  return tables().mapping_at(address).physical;
}

void set_access(memory::Range range, int device, unsigned flags) {
  const std::scoped_lock lock(tables().mutex);
  for (Mapping* mapping : tables().mappings_in(range)) {
    const bool was_accessible = !mapping->access.empty();
    if (flags == 0) {
      mapping->access.erase(device);
    } else {
      mapping->access[device] = flags;
    }
    if (mapping->access.empty()) {
      release(mapping->range.begin);
    } else if (!was_accessible) {
      adopt(System::get().device(mapping->physical->device()).primary_context(), memory::Kind::Virtual, mapping->range);
      System::get().mode().exported(mapping->range.begin);  // its pages may be mapped elsewhere, now or later
    }
  }
}

unsigned access_at(std::uint64_t address, int device) {
  const std::scoped_lock lock(tables().mutex);
  const auto& access = tables().mapping_at(address).access;
  return access.contains(device) ? access.at(device) : 0;
}

}  // namespace warpsim::device
