#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <set>

#include "device/stream.hpp"

namespace warpsim::device {

/// Where stream-ordered allocations come from. It keeps the figures that a card's pool would report.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  /// Numbered as in both APIs. The first three are passed as `int`, the others as 64 bits.
  enum class Attribute : std::uint8_t {
    ReuseFollowsEvents = 1,
    ReuseIsOpportunistic,
    ReuseAddsDependencies,
    ReleaseThreshold,
    ReservedBytes,
    MostReservedBytes,
    UsedBytes,
    MostUsedBytes,
  };

  /// A `most_bytes` of zero sets no limit.
  explicit Pool(int device, bool on_host = false, std::uint64_t most_bytes = 0, unsigned handle_types = 0);

  /// A pool's only secret is its device: its allocations are shared one by one, with `export_memory`. The descriptor is
  /// the caller's to close.
  int export_file(unsigned handle_type) const;
  static std::shared_ptr<Pool> import_file(int file, unsigned handle_type);

  int device() const { return device_; }

  std::uint64_t allocate(Stream& stream, std::uint64_t bytes);
  void trim_to(std::uint64_t bytes);

  /// `value` is the API's own argument.
  void get_attribute(Attribute attribute, void* value);
  void set_attribute(Attribute attribute, const void* value);

  bool accessible_from(int device) const;
  void set_accessible_from(int device, bool accessible);

  /// The pool that a live allocation came from; null if none.
  static std::shared_ptr<Pool> owner_of(std::uint64_t address);
  /// The program has asked for the allocation's end. False if it is no pool's.
  static bool give_back(std::uint64_t address);
  /// The host has synchronised: each pool keeps no more unused memory than its threshold.
  static void trim_all();

 private:
  void trim_locked(std::uint64_t bytes);
  std::uint64_t& number(Attribute attribute) { return numbers_[static_cast<int>(attribute)]; }

  int device_;
  bool on_host_;
  std::uint64_t most_bytes_;
  unsigned handle_types_;
  std::array<std::uint64_t, static_cast<int>(Attribute::MostUsedBytes) + 1> numbers_{};
  std::set<int> readers_;
};

/// cudaFreeAsync
void free_in_order(Stream& stream, std::uint64_t address);

/// For an allocation that finds no room: lets the streams get as far as the frees that they have been given.
void wait_for_ordered_frees();

}  // namespace warpsim::device
