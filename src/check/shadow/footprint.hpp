#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "check/shadow/shadow.hpp"
#include "events/observer.hpp"

namespace warpsim::check {

/// The bytes that a warp's access touches, in as few pieces as its shape allows: two for a coalesced one.
class Footprint {
 public:
  /// `lanes` are some or all of the access's.
  void trace(const events::Access& access, LaneMask lanes);

  /// A range that one thread touches.
  void trace(std::uint64_t address, std::uint64_t bytes);

  std::span<const Piece> pieces() const { return {pieces_.data(), count_}; }

  /// Its lowest byte and its highest.
  std::uint64_t first() const { return first_; }
  std::uint64_t last() const { return last_; }

  /// All the lanes' addresses, or-ed together.
  std::uint64_t address_bits() const { return address_bits_; }

 private:
  void reset();
  void add_uniform(const events::Access& access, LaneMask lanes, std::uint64_t address);
  void add_run(unsigned warp, LaneMask lanes, std::uint64_t address, unsigned size);
  void add_scattered(const events::Access& access, LaneMask lanes);
  void add_range(std::uint64_t address, std::uint64_t bytes, Toucher toucher);
  void cover(std::uint64_t address, std::uint64_t bytes);
  void push(const Piece& piece);

  std::vector<Piece> pieces_;
  std::size_t count_ = 0;
  std::size_t room_ = 0;
  std::uint64_t first_ = 0;
  std::uint64_t last_ = 0;
  std::uint64_t address_bits_ = 0;
};

}  // namespace warpsim::check
