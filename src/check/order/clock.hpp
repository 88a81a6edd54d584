#pragma once

#include <cstdint>
#include <memory>

namespace warpsim::check {

/// Counts the synchronisations of a block, or the works of a chain. What was done at `t` is known from `t + 1` on.
using Time = std::uint32_t;

/// A vector clock: how far each of any number of actors is known to have come.
///
/// It is a Patricia trie whose nodes never change, so a copy costs nothing, and a join costs in proportion to where
/// the two differ. That keeps a lock that passes through a million threads from taking quadratic time.
class Clock {
 public:
  using Actor = std::uint64_t;

  bool empty() const { return root_ == nullptr; }

  /// 0 for an actor of which nothing is known.
  Time at(Actor actor) const;

  void raise(Actor actor, Time time);

  /// Where the two agree, the result shares `other`'s nodes, so that the next join with it is shorter.
  void join(const Clock& other);

  /// Whether one is a copy of the other. Clocks may be equal without that.
  bool is_copy_of(const Clock& other) const { return root_ == other.root_; }

  struct Node;

 private:
  friend class Tally;
  using Tree = std::shared_ptr<const Node>;

  Tree root_;

  // If `tally_` is not 0, `root_` is that Tally's state number `edition_`, joined with `beyond_`.
  std::uint64_t tally_ = 0;
  std::uint64_t edition_ = 0;
  Tree beyond_;
};

/// A clock that many add to and many read: a flag's, a barrier's, the host's.
///
/// Each of its states holds all the earlier ones, and the clocks that come from it remember their state. So two of
/// them join at once, however many others came between: a barrier of the whole grid takes linear time.
class Tally {
 public:
  Tally() = default;
  Tally(Tally&&) = default;
  Tally& operator=(Tally&&) = default;

  const Clock& clock() const { return clock_; }
  void add(const Clock& clock);

 private:
  Clock clock_;
};

}  // namespace warpsim::check
