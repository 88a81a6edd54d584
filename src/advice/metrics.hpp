#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpu/card.hpp"
#include "gpu/occupancy.hpp"
#include "results/profile.hpp"

namespace warpsim::advice {

/// The accesses of one kind. Shared and constant ones count their passes as transactions.
struct Traffic {
  std::uint64_t requests = 0;
  std::uint64_t transactions = 0;
  std::uint64_t fewest_transactions = 0;
  std::uint64_t bytes_wanted = 0;
  std::uint64_t bytes_moved = 0;

  Traffic& operator+=(const Traffic& other);
};

/// The figures of a launch, or of several added up. docs/metrics.md defines each. A share runs from 0 to 1.
struct Metrics {
  std::uint64_t cycles = 0;
  double seconds = 0;
  std::uint64_t warp_instructions = 0;
  std::uint64_t thread_instructions = 0;
  std::uint64_t flops = 0;
  std::uint64_t branches = 0;
  std::uint64_t divergent_branches = 0;

  gpu::Occupancy occupancy;
  double achieved_occupancy = 0;
  double waves = 0;

  results::Slots slots;
  double sm_use = 0;
  double front_end_use = 0;
  results::EnumArray<results::Unit, double, results::kUnits> unit_use;
  double memory_use = 0;  ///< Of the time of the partitions.

  Traffic global_loads;
  Traffic global_stores;
  Traffic global_atomics;
  Traffic shared;
  Traffic local;
  Traffic constant;
  Traffic texture;
  results::CacheUse l1;
  results::CacheUse l2;
  results::CacheUse texture_cache;
  results::CacheUse constant_cache;
  std::uint64_t dram_bytes_read = 0;
  std::uint64_t dram_bytes_written = 0;

  Traffic global() const;
  std::uint64_t dram_bytes() const { return dram_bytes_read + dram_bytes_written; }
  double lanes_per_instruction() const;
};

Metrics measure(const gpu::Card& card, const results::LaunchProfile& launch);

struct Location {
  std::string file;
  std::uint32_t line = 0;

  auto operator<=>(const Location&) const = default;
};

/// What the operations of one line of source come to.
struct LineCost {
  Location location;
  results::OperationCounts counts;
  double share = 0;  ///< Of all the slots that were charged to an operation.
};

/// Costliest first. Operations with no known line are left out.
std::vector<LineCost> cost_by_line(const results::LaunchProfile& launch);

std::optional<Location> location_of(const results::Listing& listing, std::size_t operation);
gpu::BlockNeeds needs_of(const results::LaunchProfile& launch);
std::uint64_t total(const results::Slots& slots);
void add(results::Slots& sum, const results::Slots& slots);
void add(results::OperationCounts& sum, const results::OperationCounts& counts);

/// Zero where there is nothing to divide by.
constexpr double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace warpsim::advice
