#pragma once

#include <cstdint>
#include <optional>

#include "memory/range.hpp"
#include "memory/range_set.hpp"

namespace warpsim::memory {

/// The unit in which a card maps memory, and so the distance by which an overrun can go unnoticed.
inline constexpr std::uint64_t kGranule = 2 << 20;

/// Far from where Linux puts programs, libraries and heaps.
inline constexpr Range kUsualArenaPlace{std::uint64_t{0x2000} << 32, std::uint64_t{4} << 40};
#ifdef __SANITIZE_THREAD__
/// The sanitizer leaves a program few places. This one is just below where Linux puts the program itself.
inline constexpr Range kArenaPlace{std::uint64_t{0x5501} << 32, std::uint64_t{256} << 30};
#else
inline constexpr Range kArenaPlace = kUsualArenaPlace;
#endif

/// For a model whose cycles depend on an address's high bits, so that they are the same in every build.
constexpr std::uint64_t in_usual_place(std::uint64_t address) {
  return kArenaPlace.contains(address) ? address - kArenaPlace.begin + kUsualArenaPlace.begin : address;
}

/// The host addresses that the device's memory comes from, in whole granules. They are the same on every run, so that
/// simulated cycles repeat. Pages cost nothing until they are touched.
///
/// What was once taken stays readable and writable on the host for good: a kernel that races with a free then reads
/// zeros, and does not crash the program.
class Arena {
 public:
  Arena();
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  std::optional<Range> take(std::uint64_t bytes, std::uint64_t alignment = kGranule);
  void give_back(Range granules);

  /// Makes the granules show a part of a file, which other addresses and processes may show too.
  static bool attach(Range granules, int file, std::uint64_t offset);

  /// Gives the pages back to the host. The granules are then private, and read as zeros.
  static void clear(Range granules);

  /// Gives back the whole pages inside any range, whose contents no longer matter.
  static void drop_pages(Range range);

 private:
  Range reserved_;
  RangeSet free_;
};

}  // namespace warpsim::memory
