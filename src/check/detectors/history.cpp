#include "check/detectors/history.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "check/detectors/race_finding.hpp"

namespace warpsim::check {
namespace {

using Action = Manner::Action;
using Strength = Manner::Strength;

/// Those of a warp that reads 16 bytes a lane. The processor foresees so regular an access by itself.
constexpr std::size_t kMostRegularPieces = 9;

/// The bytes that a lane's `st` writes.
using StoredBytes = std::array<std::byte, 32>;

std::optional<StoredBytes> stored_by(const ir::Instruction& store, const events::Warp& warp, unsigned lane) {
  const std::size_t element_bytes = ir::bytes_of(store.type());
  if (store.opcode != ir::Opcode::St || element_bytes > sizeof(std::uint64_t)) return std::nullopt;
  StoredBytes bytes{};
  for (unsigned element = 0; element < store.vector_width; ++element) {
    const std::uint64_t value = warp.value_of(store.sources[1 + element], lane);
    std::memcpy(&bytes[element * element_bytes], &value, element_bytes);
  }
  return bytes;
}

/// Whether a lane's store leaves [address, address + count) as it is, or as a lower lane of the same store leaves it.
bool changes_nothing(const ir::Instruction& store, const events::Access& access, unsigned lane, std::uint64_t address,
                     unsigned count) {
  const std::optional<StoredBytes> own = stored_by(store, *access.site.warp, lane);
  if (!own) return false;
  const std::uint64_t offset = address - access.addresses[lane];
  for (unsigned lower : EachLane(access.site.lanes & lanes_below(lane))) {
    if (access.addresses[lower] == access.addresses[lane]) return own == stored_by(store, *access.site.warp, lower);
  }
  const void* present =
      access.space == ir::Space::Shared ? &access.owner->shared[address] : reinterpret_cast<const void*>(address);
  return std::memcmp(present, &(*own)[offset], count) == 0;
}

bool is_store(const Manner& manner) {
  return manner.action == Action::Write && manner.strength != Strength::Transfer && !manner.is_asynchronous;
}

/// A copy may set a flag that a kernel polls, and a small copy may poll a flag that a kernel sets.
bool signals(const Manner& copy, const Manner& other) {
  if (copy.strength != Strength::Transfer || !other.is_strong()) return false;
  return copy.writes() ? other.polls() : copy.polls() && other.action == Action::Write;
}

/// PTX's observation order: a strong read follows the writes that it sees, with no fence. So the last block to draw
/// a ticket may reset the counter with a plain store.
bool observes(const Manner& read, const Manner& write) {
  return read.polls() && read.is_strong() && write.writes() && write.is_strong();
}

bool is_volatile_data(const Manner& read, const Manner& write) {
  return read.strength == Strength::Volatile && write.strength == Strength::Volatile && !read.writes();
}

}  // namespace

History::History(Process& process, const Run& run, ThreadOrder& order, const Scene* scene)
    : process_(process),
      run_(run),
      order_(order),
      scene_(scene),
      in_clusters_(scene != nullptr && scene->cluster.count() > 1),
      has_other_edges_(scene != nullptr && scene->facts.idioms().synchronises_through_memory()) {}

[[gnu::always_inline]] inline History::Distance History::distance_to(const Record& old, const Manner& old_manner,
                                                                     const BlockOrder& block, Toucher toucher) {
  if (old.block == block.serial) {
    if (old.time < block.barrier_time) return kOrdered;
    if (old.toucher().warp() != toucher.warp()) return kSameBlock;
    if (old.toucher() == toucher && !toucher.is_half_warp() && old.time != Record::kInFlight) return kOrdered;
    const WarpOrder& warp = block.warps[toucher.warp()];
    const bool has_ended = old.time < warp.sync_time || (!old_manner.writes() && old.time < warp.convergence_time);
    return has_ended ? kOrdered : kSameWarp;
  }
  if (old.block < run_.ordered_below) return kOrdered;
  if (run_.has(old.block)) return kSameRun;
  run_of(old.block);
  return follows_last_run_ ? kOrdered : kOtherRun;
}

[[gnu::always_inline]] inline void History::compare(const Touch& touch, const Piece& piece, Record& old, Cover& cover) {
  const Manner& old_manner = process_.origins[old.origin()].manner;
  const Distance distance = distance_to(old, old_manner, *touch.block, piece.toucher);
  const bool is_alike = old_manner == touch.manner;

  ByteMask ordered = distance == kOrdered ? piece.bytes : 0;
  if (distance != kOrdered && (old_manner.writes() || touch.manner.writes())) {
    if (!may_overlap(touch, old, old_manner, distance)) {
      ordered = judge_threads(touch, piece, old);
    } else if (observes(touch.manner, old_manner)) {
      old.bytes &= ~piece.bytes;
    }
  }
  if (is_alike || touch.manner.excludes_all()) old.bytes &= ~ordered;

  // Where fences may order some readers and not others, each of them counts.
  if (is_alike && distance < kOtherRun && (!has_other_edges_ || old_manner.writes() || old_manner.is_strong())) {
    old.bytes &= ~(piece.bytes & cover[distance]);
    cover[distance] |= old.bytes;
  }
}

[[gnu::always_inline]] inline void History::add(const Touch& touch, const Piece& piece, Record fresh,
                                                Time dead_before) {
  Shadow& shadow = *touch.target.shadow;
  Line& line = shadow.line_at(piece.line);
  const BlockSerial horizon = process_.works.horizon();
  Record* vacant = nullptr;
  Record* twin = nullptr;
  Cover cover{};

  shadow.for_each_record(line, [&](Record& old) __attribute__((always_inline)) {
    if (old.bytes != 0) {
      if (old.time < dead_before || old.block < horizon) {
        old.bytes = 0;
      } else if (old.tag == fresh.tag && old.block == fresh.block && old.time == fresh.time) {
        twin = &old;
      } else if ((old.bytes & piece.bytes) != 0) {
        compare(touch, piece, old, cover);
      }
    }
    if (old.bytes == 0 && vacant == nullptr) vacant = &old;
  });

  // What a block that has ended did races with all that this access would.
  if (alone_ && !has_other_edges_) fresh.bytes &= ~cover[kSameRun];
  if (twin != nullptr) {
    twin->bytes |= fresh.bytes;
  } else if (vacant != nullptr) {
    *vacant = fresh;
  } else if (fresh.bytes != 0) {
    insert(shadow, line, fresh);
  }
}

void History::add(const Touch& touch, std::span<const Piece> pieces) {
  const BlockOrder& block = *touch.block;
  const Time time = touch.manner.is_asynchronous ? Record::kInFlight : block.now;
  // Outside a cluster only its own block can reach shared memory, so a barrier ends its history.
  const Time dead_before = touch.target.region == nullptr && !in_clusters_ ? block.barrier_time : 0;
  if (pieces.size() > kMostRegularPieces && touch.target.region != nullptr && touch.access != nullptr) {
    touch.target.shadow->prefetch(pieces);
  }
  for (const Piece& piece : pieces) {
    add(touch, piece, {piece.bytes, block.serial, time, Record::tag_of(touch.origin, piece.toucher)}, dead_before);
  }
}

void History::land(const Touch& touch, const Piece& piece) {
  Shadow& shadow = *touch.target.shadow;
  Line& line = shadow.line_at(piece.line);
  Record landed{0, touch.block->serial, touch.block->now, Record::tag_of(touch.origin, piece.toucher)};
  shadow.for_each_record(line, [&](Record& old) {
    if (old.time != Record::kInFlight || old.tag != landed.tag) return;
    landed.bytes |= old.bytes & piece.bytes;
    old.bytes &= ~piece.bytes;
  });
  if (landed.bytes != 0) insert(shadow, line, landed);
}

void History::insert(Shadow& shadow, Line& line, const Record& fresh) {
  Record* place = nullptr;
  shadow.for_each_record(line, [&](Record& old) { place = old.bytes == 0 ? &old : place; });
  if (place == nullptr) place = shadow.extend(line);
  if (place == nullptr) place = &least_useful(shadow, line, fresh.bytes);
  *place = fresh;
}

/// A read whose bytes others have too, or else any read, or else each write in turn.
Record& History::least_useful(Shadow& shadow, Line& line, ByteMask fresh_bytes) {
  Record* redundant = nullptr;
  Record* read = nullptr;
  Record* in_turn = &line.record;
  unsigned turn = evictions_++ % Shadow::kMostRecords;
  ByteMask kept = fresh_bytes;
  shadow.for_each_record(line, [&](Record& old) {
    if (turn-- == 0) in_turn = &old;
    if (process_.origins[old.origin()].manner.writes()) return;
    read = &old;
    if ((old.bytes & ~kept) == 0) redundant = &old;
    kept |= old.bytes;
  });
  return redundant != nullptr ? *redundant : read != nullptr ? *read : *in_turn;
}

/// Whether two accesses, one of them a write, are made to be unordered: PTX calls them morally strong.
bool History::may_overlap(const Touch& touch, const Record& old, const Manner& old_manner, Distance distance) {
  const Manner& manner = touch.manner;
  if (signals(old_manner, manner)) {
    if (old_manner.writes()) order_.acquire_from_outside(touch.access->site, run_of(old.block).through_its_end());
    return true;
  }
  if (distance == kSameRun && manner.writes() != old_manner.writes() && in_library_look_back(touch, old)) return true;
  if (!manner.is_strong() || !old_manner.is_strong()) return signals(manner, old_manner);
  if (is_volatile_data(manner, old_manner) || is_volatile_data(old_manner, manner)) return false;
  if (distance < kSameRun || touch.target.region == nullptr) return true;

  const ir::Scope scope = std::min(manner.scope, old_manner.scope);
  return scope > ir::Scope::Cluster ||
         (scope == ir::Scope::Cluster && distance == kSameRun && in_one_cluster(old.block, touch.block->serial));
}

/// Goes through the elements that the two have in common. Reports a race, and returns the bytes that are in order.
ByteMask History::judge_threads(const Touch& touch, const Piece& piece, const Record& old) {
  const Origin& old_origin = process_.origins[old.origin()];
  const Run& old_run = run_of(old.block);
  const Toucher was = old.toucher();
  const Toucher is = piece.toucher;

  ByteMask ordered = 0;
  for (ByteMask rest = old.bytes & piece.bytes; rest != 0;) {
    const unsigned byte = std::countr_zero(rest);
    const ByteMask element =
        byte_range(byte, std::countr_one(rest >> byte)) & was.element_at(byte) & is.element_at(byte);
    rest &= ~element;

    const auto unordered_pair = [&]() -> std::optional<std::pair<Moment, unsigned>> {
      for (const unsigned earlier : {was.first_thread_at(byte), was.last_thread_at(byte)}) {
        for (const unsigned later : {is.first_thread_at(byte), is.last_thread_at(byte)}) {
          const Moment moment{old.block, earlier, old.time};
          if (old.time == Record::kInFlight ||
              !order_.precedes(moment, old_run, *touch.block, later, touch.manner.is_strong())) {
            return std::pair(moment, later);
          }
          if (!is.is_half_warp()) break;
        }
        if (!was.is_half_warp()) break;
      }
      return std::nullopt;
    }();
    if (!unordered_pair) {
      ordered |= element;
      continue;
    }

    const auto& [moment, thread] = *unordered_pair;
    if (is_store(old_origin.manner) && is_store(touch.manner) &&
        changes_nothing(scene_->instruction(touch.access->site.pc), *touch.access, thread % kWarpSize,
                        piece.line + byte, std::popcount(element))) {
      continue;
    }
    const Race race{{old_origin, old_run, moment},
                    {process_.origins[touch.origin], run_, {touch.block->serial, thread}},
                    piece.line + byte,
                    touch.target.region};
    report_race(race, process_.reporter, scene_);
  }
  return ordered;
}

bool History::in_library_look_back(const Touch& touch, const Record& old) const {
  const Idioms& idioms = scene_->facts.idioms();
  return idioms.polls_other_blocks() && idioms.is_library_code(process_.origins[touch.origin].pc) &&
         idioms.is_library_code(process_.origins[old.origin()].pc);
}

bool History::in_one_cluster(BlockSerial a, BlockSerial b) const {
  const auto cluster_of = [&](BlockSerial block) {
    const Dim3 at = run_.grid.position_of(block - run_.first_block);
    return Dim3{at.x / scene_->cluster.x, at.y / scene_->cluster.y, at.z / scene_->cluster.z};
  };
  return cluster_of(a) == cluster_of(b);
}

const Run& History::run_of(BlockSerial block) {
  if (run_.has(block)) return run_;
  if (!last_run_ || !last_run_->has(block)) {
    last_run_ = process_.works.run_of(block);
    follows_last_run_ = run_.follows(*last_run_);
  }
  return *last_run_;
}

}  // namespace warpsim::check
