#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/unit.hpp"

namespace warpsim::ptx {

inline constexpr std::string_view kFatbinMagic = "\x50\xED\x55\xBA";

/// A container of one unit's code for several targets.
class Fatbin {
 public:
  enum class Kind : std::uint16_t { Ptx = 1, Cubin = 2 };

  struct Entry {
    Kind kind;
    unsigned architecture;
    std::string_view name;
    std::string_view stored;
    std::uint64_t flags;
    std::uint64_t unpacked_size;

    /// Decompressed, if it was compressed.
    std::string content() const;
  };

  /// `image` may go on past the fatbin's end.
  explicit Fatbin(std::string_view image);

  static std::size_t size_at(const void* image);
  static std::string pack(const std::vector<Unit>& units);

  std::size_t size() const { return size_; }

  /// The entries of a kind for the newest target that is not newer than `architecture`, or else for the oldest.
  std::vector<Entry> nearest(Kind kind, unsigned architecture) const;

 private:
  std::vector<Entry> entries_;
  std::size_t size_;
};

}  // namespace warpsim::ptx
