#include "gpu/occupancy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/rounding.hpp"
#include "cli/commands/commands.hpp"
#include "cli/host/terminal.hpp"
#include "gpu/load.hpp"

namespace warpsim::cli {
namespace {

using gpu::Resource;

void require_within_limits(const gpu::Card& card, const gpu::BlockNeeds& needs) {
  const auto require = [&](std::uint64_t asked, std::uint64_t limit, const char* what) {
    if (asked <= limit) return;
    throw Error("{} allows at most {} {}, not {}; `warpsim gpus` lists other cards", card.name, limit, what, asked);
  };
  require(needs.threads, card.limits.threads_per_block, "threads a block");
  require(needs.registers_per_thread, card.limits.registers_per_thread, "registers a thread");
  require(needs.shared_bytes, card.limits.shared_bytes_per_block_optin, "bytes of shared memory a block");
}

std::string one_block_size(const gpu::Card& card, const gpu::BlockNeeds& needs) {
  const gpu::Occupancy occupancy = gpu::occupancy(card, needs);
  std::vector<std::vector<std::string>> rows{{"Resource", "A block takes", "An SM has", "Blocks that fit"}};
  const auto add = [&](Resource resource, std::uint64_t taken, std::uint64_t held, std::string_view unit = "") {
    rows.push_back({std::string(gpu::name_of(resource)), fmt::format("{}{}", taken, unit),
                    fmt::format("{}{}", held, unit),
                    taken != 0 ? fmt::to_string(occupancy.allowed_by(resource)) : "any",
                    resource == occupancy.bound_by ? "<- the bound" : ""});
  };
  add(Resource::Warps, divide_up(needs.threads, kWarpSize), card.sm.max_warps);
  add(Resource::Blocks, 1, card.sm.max_blocks);
  add(Resource::Registers, gpu::allocated_registers(card, needs), card.registers_per_sm());
  add(Resource::SharedMemory, gpu::allocated_shared_bytes(card, needs), card.sm.shared_bytes, " B");
  return fmt::format("Occupancy on {}: {:.0f}%, {} of {} warps in {} blocks an SM, bound by {}\n\n{}", card.name,
                     100 * occupancy.fraction, occupancy.warps, card.sm.max_warps, occupancy.blocks,
                     gpu::name_of(occupancy.bound_by), table(rows, "<>>><", "  "));
}

std::string all_block_sizes(const gpu::Card& card, gpu::BlockNeeds needs) {
  constexpr int kBarWidth = 24;
  std::vector<std::vector<std::string>> rows{{"Threads", "Blocks", "Warps", "Occupancy", "", "Bound by"}};
  const std::uint32_t step = round_up(std::max(card.limits.threads_per_block / 16, 1U), kWarpSize);
  for (needs.threads = step; needs.threads <= card.limits.threads_per_block; needs.threads += step) {
    const gpu::Occupancy occupancy = gpu::occupancy(card, needs);
    rows.push_back({fmt::to_string(needs.threads), fmt::to_string(occupancy.blocks), fmt::to_string(occupancy.warps),
                    fmt::format("{:.0f}%", 100 * occupancy.fraction),
                    std::string(static_cast<std::size_t>(kBarWidth * occupancy.fraction), '#'),
                    std::string(gpu::name_of(occupancy.bound_by))});
  }
  return fmt::format("Each block size on one SM of {}\n\n{}", card.name, table(rows, ">>>><<", "  "));
}

}  // namespace

Ending occupancy(const OccupancyOptions& options) {
  const gpu::Card card = gpu::load_card(options.card, options.overrides);
  const gpu::BlockNeeds needs{options.threads, options.registers, options.shared_bytes};
  require_within_limits(card, needs);
  fmt::print("{}", needs.threads != 0 ? one_block_size(card, needs) : all_block_sizes(card, needs));
  return {};
}

}  // namespace warpsim::cli
