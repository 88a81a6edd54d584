#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "results/profile.hpp"

namespace warpsim {

/// Makes up the profile of a launch on the G80, an operation at a time. Each SM has work from start to end.
class MadeUpLaunch {
 public:
  static constexpr std::uint64_t kSms = 16;
  static constexpr std::uint64_t kCycles = 10'000;
  static constexpr std::uint64_t kSlots = kSms * kCycles / 2;

  explicit MadeUpLaunch(const std::string& kernel = "kernel", const std::string& file = "app.cu") {
    *listing_ = {.kernel = kernel, .symbol = "_Z" + kernel, .files = {file}};
    launch.listing = listing_;
    launch.grid = {480};
    launch.block = {256};
    launch.registers_per_thread = 8;
    launch.cycles = kCycles;
    launch.seconds = kCycles / 1.2e9;
    launch.sms.assign(kSms, {.blocks = 30, .active_cycles = kCycles, .warp_cycles = 24 * kCycles});
    launch.partitions.resize(6);
  }

  /// An operation that 1000 whole warps issue, and that is to blame for `share` of all slots.
  results::OperationCounts& operation(std::uint32_t line, results::Role role, results::Stall stall, double share) {
    const auto instruction = static_cast<std::uint32_t>(listing_->instructions.size());
    listing_->instructions.push_back({"ptx", 0, line});
    listing_->operations.push_back({"operation", instruction, results::Unit::Sp, role});
    results::OperationCounts& counts = launch.operations.emplace_back(results::OperationCounts{1000, 32'000});
    counts.slots[stall] = static_cast<std::uint64_t>(share * kSlots);
    launch.slots[stall] += counts.slots[stall];
    return counts;
  }

  void access(std::uint32_t line, results::Role role, results::Stall stall, double share, std::uint64_t transactions) {
    results::OperationCounts& counts = operation(line, role, stall, share);
    counts.transactions = transactions * counts.issues;
    counts.fewest_transactions = 2 * counts.issues;
  }

  void keep_busy(results::Unit unit, double share) {
    for (results::SmUse& sm : launch.sms) sm.busy_cycles[unit] = share * kCycles;
  }

  void keep_memory_busy(double share) {
    for (results::PartitionUse& partition : launch.partitions) partition.busy_cycles = share * kCycles;
  }

  results::LaunchProfile launch;

 private:
  std::shared_ptr<results::Listing> listing_ = std::make_shared<results::Listing>();
};

}  // namespace warpsim
