#pragma once

// What the checker remembers of memory, for each line of 64 bytes: which bytes have been written, and a short list of
// the accesses that a later one could still race with. A record stands for all that one warp did to the line at one
// instruction, so a coalesced access is one record however wide its elements are.
//
// A line costs 32 bytes while it has one record, and 480 with the most that it may have.

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "base/lanes.hpp"
#include "check/order/clock.hpp"
#include "check/order/work_order.hpp"
#include "check/shadow/zero_pages.hpp"

namespace warpsim::check {

inline constexpr unsigned kLineBytes = 64;

/// One bit for each byte of a line.
using ByteMask = std::uint64_t;

/// `count` is from 1 to what is left of the line.
constexpr ByteMask byte_range(unsigned first, unsigned count) { return ~ByteMask{0} >> (kLineBytes - count) << first; }

/// Which lanes of which warp touched each byte of a line: lane `base + (byte >> shift)`, modulo 32.
class Toucher {
 public:
  static constexpr unsigned kBits = 13;

  constexpr Toucher() = default;
  constexpr explicit Toucher(std::uint16_t bits) : bits_(bits) {}

  /// `lane` has the byte `at`, and each next lane the byte `1 << shift` further on.
  static constexpr Toucher strided(unsigned warp, unsigned lane, unsigned at, unsigned shift) {
    return Toucher(shift << 10 | warp << 5 | ((lane - (at >> shift)) % kWarpSize));
  }
  static constexpr Toucher single(unsigned warp, unsigned lane) { return strided(warp, lane, 0, kSingle); }
  /// Each of the sixteen lanes from `first_lane` on has every byte.
  static constexpr Toucher half_warp(unsigned warp, unsigned first_lane) { return strided(warp, first_lane, 0, kHalf); }

  constexpr std::uint16_t bits() const { return bits_; }
  constexpr unsigned warp() const { return bits_ >> 5 & 31; }
  constexpr bool is_half_warp() const { return shift() == kHalf; }

  constexpr unsigned first_thread_at(unsigned byte) const {
    return warp() * kWarpSize + (bits_ + (byte >> shift())) % kWarpSize;
  }
  constexpr unsigned last_thread_at(unsigned byte) const { return first_thread_at(byte) + (is_half_warp() ? 15 : 0); }

  /// The bytes around `byte` that would be the same threads'.
  constexpr ByteMask element_at(unsigned byte) const {
    return shift() >= kSingle ? ~ByteMask{0} : byte_range(byte >> shift() << shift(), 1U << shift());
  }

  constexpr bool operator==(const Toucher&) const = default;

 private:
  static constexpr unsigned kSingle = 6;
  static constexpr unsigned kHalf = 7;

  constexpr unsigned shift() const { return bits_ >> 10; }

  std::uint16_t bits_ = 0;
};

/// The part of an access that falls in one line, and that one Toucher describes.
struct Piece {
  std::uint64_t line = 0;  ///< Its address.
  ByteMask bytes = 0;
  Toucher toucher;
};

/// An index into Origins.
using OriginId = std::uint32_t;
inline constexpr OriginId kMostOrigins = OriginId{1} << (32 - Toucher::kBits);

struct [[gnu::packed, gnu::aligned(4)]] Record {
  /// The time of an asynchronous copy's write until its thread has waited for it: nothing comes after that.
  static constexpr Time kInFlight = ~Time{0};

  ByteMask bytes;  ///< 0 in a vacant record.
  BlockSerial block;
  Time time;
  std::uint32_t tag;

  static constexpr std::uint32_t tag_of(OriginId origin, Toucher toucher) {
    return origin << Toucher::kBits | toucher.bits();
  }
  OriginId origin() const { return tag >> Toucher::kBits; }
  Toucher toucher() const { return Toucher(tag & ((1U << Toucher::kBits) - 1)); }
};

struct Line {
  ByteMask written;
  Record record;
  std::uint32_t more;  ///< The number of its first Chunk, from 1; or 0.
};

/// The shadow of one allocation, or of one block's shared memory.
class Shadow {
 public:
  static constexpr unsigned kMostChunks = 7;
  static constexpr unsigned kMostRecords = 1 + 3 * kMostChunks;

  Shadow() = default;
  Shadow(std::uint64_t address, std::uint64_t bytes);

  Line& line_at(std::uint64_t address) const { return lines_.as<Line>()[address / kLineBytes - first_line_]; }

  /// Vacant ones too.
  template <class Visit>
  [[gnu::always_inline]] void for_each_record(Line& line, Visit visit) const {
    Record* record = &line.record;
    Record* end = record + 1;
    for (std::uint32_t next = line.more;;) {
      visit(*record);
      if (++record != end) continue;
      if (next == 0) return;
      Chunk& chunk = chunk_numbered(next);
      record = chunk.records.data();
      end = record + chunk.records.size();
      next = chunk.next;
    }
  }

  /// Lengthens the line's list, and returns a vacant record; null if it is as long as it may be.
  Record* extend(Line& line);

  /// Lets the cache misses of a scattered access overlap.
  void prefetch(std::span<const Piece> pieces) const;

  /// Says that every line of the range is about to be used.
  void expect_dense(std::uint64_t address, std::uint64_t bytes) const;

  void clear();

 private:
  struct Chunk {
    std::array<Record, 3> records;
    std::uint32_t next;
  };

  static_assert(sizeof(Line) + kMostChunks * sizeof(Chunk) < 8 * std::size_t{kLineBytes});

  Chunk& chunk_numbered(std::uint32_t number) const { return chunks_.as<Chunk>()[number - 1]; }

  /// The number of the first of them, or 0. A line takes all its chunks but the first at once, so they lie together.
  std::uint32_t reserve(unsigned chunks);

  std::uint64_t first_line_ = 0;
  std::uint64_t line_count_ = 0;
  ZeroPages lines_;
  ZeroPages chunks_;
  std::uint32_t chunks_used_ = 0;
};

}  // namespace warpsim::check
