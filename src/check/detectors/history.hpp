#pragma once

// The heart of the race detector: it compares an access with the records of its lines, and adds its own.
//
// A line's list stays short because a record is dropped
// - when nothing can race with it any more;
// - when a later access follows it, and would race with whatever it would;
// - when another of the same manner has the same bytes, and is just as far from the present access.
// To drop a record may hide a race, but can never invent one.

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "check/order/thread_order.hpp"
#include "check/scene.hpp"
#include "check/shadow/footprint.hpp"

namespace warpsim::check {

/// The access that is being made.
struct Touch {
  Manner manner;
  OriginId origin = 0;
  Target target;
  const BlockOrder* block = nullptr;
  const events::Access* access = nullptr;  ///< Null for a copy or a memset.
};

/// Two accesses to one byte that nothing orders.
struct Race {
  struct Side {
    const Origin& origin;
    const Run& run;
    Moment moment;
  };

  Side earlier;
  Side later;
  std::uint64_t address = 0;
  const Region* region = nullptr;  ///< Null in shared memory.
};

class History {
 public:
  /// `scene` is null for a copy or a memset.
  History(Process& process, const Run& run, ThreadOrder& order, const Scene* scene);

  void add(const Touch& touch, std::span<const Piece> pieces);

  /// The bytes of an asynchronous copy have arrived, as far as its thread is concerned.
  void land(const Touch& touch, const Piece& piece);

  /// While one block runs alone, every other that has left a record has ended.
  void set_alone(bool alone) { alone_ = alone; }

 private:
  /// How an earlier access stands to the present one, as far as can be told without clocks.
  enum Distance : std::uint8_t { kSameWarp, kSameBlock, kSameRun, kOtherRun, kOrdered };

  /// For each distance within the run, the bytes that records of the present manner have.
  using Cover = std::array<ByteMask, kOtherRun>;

  void add(const Touch& touch, const Piece& piece, Record fresh, Time dead_before);
  void compare(const Touch& touch, const Piece& piece, Record& old, Cover& cover);
  void insert(Shadow& shadow, Line& line, const Record& fresh);
  Record& least_useful(Shadow& shadow, Line& line, ByteMask fresh_bytes);

  Distance distance_to(const Record& old, const Manner& old_manner, const BlockOrder& block, Toucher toucher);
  bool may_overlap(const Touch& touch, const Record& old, const Manner& old_manner, Distance distance);
  ByteMask judge_threads(const Touch& touch, const Piece& piece, const Record& old);
  bool in_library_look_back(const Touch& touch, const Record& old) const;
  bool in_one_cluster(BlockSerial a, BlockSerial b) const;
  const Run& run_of(BlockSerial block);

  Process& process_;
  const Run& run_;
  ThreadOrder& order_;
  const Scene* scene_;
  bool in_clusters_;
  bool has_other_edges_;  ///< Whether the distance of an access may not be all that there is to know of it.
  bool alone_ = true;
  unsigned evictions_ = 0;

  std::shared_ptr<const Run> last_run_;  ///< Whose record was met last, of other runs.
  bool follows_last_run_ = false;
};

}  // namespace warpsim::check
