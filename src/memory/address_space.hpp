#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "memory/allocation.hpp"
#include "memory/range.hpp"

namespace warpsim::memory {

/// What cudaMalloc's addresses are multiples of.
inline constexpr std::uint64_t kAllocationAlignment = 512;

enum class Layout : std::uint8_t {
  Packed,   ///< As on a card: small allocations touch each other, and a freed address is soon used again.
  Guarded,  ///< For the checker: mapped gaps between allocations, and freed ones stay mapped and on record.
};

/// Where another address space can find an allocation's bytes.
struct SharedPages {
  int file = -1;  ///< A descriptor, which stays the exporter's.
  std::uint64_t offset = 0;
};

/// The addresses that kernels may use, and the table of allocations. All devices share one, as under CUDA's unified
/// addressing. Every member is thread-safe.
class AddressSpace {
 public:
  explicit AddressSpace(Layout layout = Layout::Packed);
  ~AddressSpace();

  /// The same space as a kernel sees it that may not touch the plain memory of these devices, of which each is a bit.
  /// Only `mapping_at` tells the difference.
  AddressSpace without(std::uint32_t devices) const;

  /// The largest range around `address` that a kernel can touch with no fault. It stays safe to touch on the host, so
  /// the answer may be kept for the length of a launch.
  std::optional<Range> mapping_at(std::uint64_t address) const;

  /// The live allocation that holds `address`.
  std::optional<Allocation> allocation_at(std::uint64_t address) const;

  /// The allocation, live or freed, that holds `address`, or else the closest one.
  std::optional<Allocation> nearest(std::uint64_t address) const;

  /// The live ones, by address.
  std::vector<Allocation> allocations() const;

  /// How much of the card's own memory is taken.
  std::uint64_t bytes_on(int device) const;

  /// Gives `wanted` its address and its id; nothing if the host has no room. The size may not be zero.
  std::optional<Allocation> allocate(Allocation wanted, std::uint64_t alignment = kAllocationAlignment);

  /// The same for plain device memory, of which only the address matters. Throws an Error if the host has no room.
  std::uint64_t allocate(std::uint64_t size);

  /// Maps memory that is already there: the program's own, or a part of a reservation. Nothing if some of it is mapped.
  std::optional<Allocation> adopt(Allocation wanted);

  /// Ends the allocation that begins at `address`, and returns it; nothing if there is none.
  std::optional<Allocation> free(std::uint64_t address);

  /// Granules that no allocation will get, and that are not mapped until `adopt` names them.
  std::optional<Range> reserve(std::uint64_t size, std::uint64_t alignment);
  void release(Range reservation);

  /// Moves the granules of a live allocation into a file in memory, so that other processes can map them.
  std::optional<SharedPages> share(std::uint64_t address);

 private:
  class Tables;
  AddressSpace(std::shared_ptr<Tables> tables, std::uint32_t hidden_devices);

  std::shared_ptr<Tables> tables_;
  std::uint32_t hidden_devices_ = 0;
};

}  // namespace warpsim::memory
