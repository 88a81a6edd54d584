#pragma once

// The driver's virtual memory management: addresses and memory are had apart, and then mapped to each other.

#include <cstdint>
#include <memory>

#include "memory/range.hpp"

namespace warpsim::device {

class Context;

/// Every size, address and offset here is a multiple of it.
inline constexpr std::uint64_t kMappingGranularity = 2 << 20;

/// What cuMemCreate makes: a file in memory. Mappings keep it alive.
class PhysicalMemory {
 public:
  PhysicalMemory(int device, std::uint64_t bytes, unsigned handle_types);
  /// From the descriptor that `export_file` gave, in any process. The descriptor stays the caller's.
  explicit PhysicalMemory(int file);
  ~PhysicalMemory();
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;

  int device() const { return device_; }
  std::uint64_t bytes() const { return bytes_; }
  unsigned handle_types() const { return handle_types_; }
  int file() const { return file_; }
  int export_file() const;  ///< A new descriptor, for the caller to close.

 private:
  int device_ = 0;
  std::uint64_t bytes_ = 0;
  unsigned handle_types_ = 0;
  int file_ = -1;
};

std::uint64_t reserve_addresses(std::uint64_t bytes, std::uint64_t alignment);
void free_addresses(memory::Range reservation);

/// Nothing can use a mapping until `set_access` has allowed it.
void map_memory(memory::Range range, std::shared_ptr<PhysicalMemory> physical, std::uint64_t offset);
void unmap_memory(memory::Range range);
std::shared_ptr<PhysicalMemory> physical_memory_at(std::uint64_t address);

/// `flags` are CUmemAccess_flags.
void set_access(memory::Range range, int device, unsigned flags);
unsigned access_at(std::uint64_t address, int device);

}  // namespace warpsim::device
