#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "device/allocations.hpp"
#include "gpu/card.hpp"
#include "results/profile.hpp"

namespace warpsim::device {

/// When one card's SMs and copy engines are taken, in simulated seconds. Work is placed in the order in which it is
/// given, at the earliest time that it is ready and has what it needs.
class Timeline {
 public:
  explicit Timeline(const gpu::Card& card) : card_(card), sms_free_at_(card.sms()) {}

  double start_of_kernel(double ready, std::uint64_t blocks) const;
  void place_kernel(double start, double seconds, std::uint64_t blocks);

  /// Its track is the caller's to fill in.
  results::Activity place_copy(double ready, std::uint64_t bytes, Residence to, Residence from);
  results::Activity place_fill(double ready, std::uint64_t bytes);

 private:
  std::size_t sms_for(std::uint64_t blocks) const;
  double seconds_in_memory(std::uint64_t bytes) const;
  double place_on_all_sms(double ready, double seconds);

  const gpu::Card& card_;
  std::vector<double> sms_free_at_;  ///< In rising order.
  std::array<double, 2> engines_free_at_{};
};

}  // namespace warpsim::device
