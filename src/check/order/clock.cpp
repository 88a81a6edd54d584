#include "check/order/clock.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <utility>

namespace warpsim::check {

/// A leaf has an actor for its prefix, and no `bit`. A branch holds the actors that share `prefix` above `bit`.
struct Clock::Node {
  Actor prefix = 0;
  Actor bit = 0;
  Time time = 0;
  std::array<std::shared_ptr<const Node>, 2> sides;

  bool spans(Actor actor) const { return (actor & ~(bit | (bit - 1))) == prefix; }
  unsigned side_of(Actor actor) const { return (actor & bit) != 0 ? 1 : 0; }
};

namespace {

using Node = Clock::Node;
using Tree = std::shared_ptr<const Node>;

Tree branch(Clock::Actor prefix, Clock::Actor bit, std::array<Tree, 2> sides) {
  return std::make_shared<const Node>(Node{prefix, bit, 0, std::move(sides)});
}

Tree side_by_side(const Tree& a, const Tree& b) {
  const Clock::Actor bit = std::bit_floor(a->prefix ^ b->prefix);
  return branch(a->prefix & ~(bit | (bit - 1)), bit, (a->prefix & bit) == 0 ? std::array{a, b} : std::array{b, a});
}

Tree with_side(const Tree& tree, unsigned side, Tree replacement) {
  if (replacement == tree->sides[side]) return tree;
  std::array<Tree, 2> sides = tree->sides;
  sides[side] = std::move(replacement);
  return branch(tree->prefix, tree->bit, std::move(sides));
}

/// Makes no node where an old one will do, and takes `favoured`'s where both will.
Tree merged(const Tree& other, const Tree& favoured) {
  if (other == favoured || !other) return favoured;
  if (!favoured) return other;

  if (other->bit == favoured->bit && other->prefix == favoured->prefix) {
    if (other->bit == 0) return other->time > favoured->time ? other : favoured;
    std::array sides = {merged(other->sides[0], favoured->sides[0]), merged(other->sides[1], favoured->sides[1])};
    if (sides == favoured->sides) return favoured;
    return sides == other->sides ? other : branch(other->prefix, other->bit, std::move(sides));
  }
  if (other->bit > favoured->bit && other->spans(favoured->prefix)) {
    const unsigned side = other->side_of(favoured->prefix);
    return with_side(other, side, merged(other->sides[side], favoured));
  }
  if (favoured->bit > other->bit && favoured->spans(other->prefix)) {
    const unsigned side = favoured->side_of(other->prefix);
    return with_side(favoured, side, merged(other, favoured->sides[side]));
  }
  return side_by_side(other, favoured);
}

}  // namespace

Time Clock::at(Actor actor) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = node->sides[node->side_of(actor)].get();
  return node->prefix == actor ? node->time : 0;
}

void Clock::raise(Actor actor, Time time) {
  if (at(actor) >= time) return;
  const Tree leaf = std::make_shared<const Node>(Node{.prefix = actor, .time = time});
  root_ = merged(leaf, root_);
  if (tally_ != 0) beyond_ = merged(leaf, beyond_);
}

void Clock::join(const Clock& other) {
  if (other.empty() || is_copy_of(other)) return;
  if (tally_ != 0 && tally_ == other.tally_) {
    root_ = edition_ <= other.edition_ ? merged(beyond_, other.root_) : merged(other.beyond_, root_);
    beyond_ = merged(beyond_, other.beyond_);
    edition_ = std::max(edition_, other.edition_);
  } else if (other.tally_ != 0 && other.edition_ >= edition_) {  // of two tallies, the busier is worth remembering
    beyond_ = merged(root_, other.beyond_);
    root_ = merged(root_, other.root_);
    tally_ = other.tally_;
    edition_ = other.edition_;
  } else {
    if (tally_ != 0) beyond_ = merged(beyond_, other.root_);
    root_ = merged(root_, other.root_);
  }
  if (is_copy_of(other)) *this = other;
}

void Tally::add(const Clock& clock) {
  static std::atomic<std::uint64_t> tallies = 0;
  if (clock_.tally_ == 0) clock_.tally_ = ++tallies;
  clock_.root_ = merged(clock.tally_ == clock_.tally_ ? clock.beyond_ : clock.root_, clock_.root_);
  ++clock_.edition_;
}

}  // namespace warpsim::check
