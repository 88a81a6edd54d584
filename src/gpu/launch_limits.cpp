#include "gpu/launch_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/load.hpp"

namespace warpsim::gpu {
namespace {

using Verdict = std::optional<Refusal>;

std::string spell(Dim3 size) { return fmt::format("{} x {} x {}", size.x, size.y, size.z); }
bool is_empty(Dim3 size) { return size.x == 0 || size.y == 0 || size.z == 0; }
bool fits(Dim3 size, Dim3 most) { return size.x <= most.x && size.y <= most.y && size.z <= most.z; }

Refusal too_much(Limit limit, const Card& card, const std::string& wanted, const std::string& most) {
  return {limit, fmt::format("{} is more than the {} allows ({})", wanted, card.name, most)};
}

Verdict check_shapes(const Card& card, const LaunchNeeds& needs) {
  const Limits& limits = card.limits;
  const auto block = [&] { return fmt::format("a block of {} threads", spell(needs.block)); };
  const auto grid = [&] { return fmt::format("a grid of {} blocks", spell(needs.grid)); };
  if (is_empty(needs.block)) return Refusal{Limit::BlockShape, block() + " is empty"};
  if (is_empty(needs.grid)) return Refusal{Limit::GridShape, grid() + " is empty"};
  if (!fits(needs.block, limits.block) || needs.block.count() > limits.threads_per_block) {
    return too_much(Limit::BlockShape, card, block(),
                    fmt::format("{} threads, within {}", limits.threads_per_block, spell(limits.block)));
  }
  if (!fits(needs.grid, limits.grid)) return too_much(Limit::GridShape, card, grid(), spell(limits.grid));
  return std::nullopt;
}

Verdict check_cluster(const Card& card, const LaunchNeeds& needs) {
  if (needs.cluster == Dim3{}) return std::nullopt;
  const Dim3 size = needs.cluster;
  const std::string cluster = fmt::format("a cluster of {} blocks", spell(size));
  if (is_empty(size) || needs.grid.x % size.x != 0 || needs.grid.y % size.y != 0 || needs.grid.z % size.z != 0) {
    return Refusal{Limit::ClusterShape, fmt::format("{} does not divide a grid of {}", cluster, spell(needs.grid))};
  }
  // A card that never had clusters runs them as it does any other later feature, up to the portable size.
  constexpr std::uint32_t kPortableCluster = 8;
  const std::uint32_t own = card.limits.blocks_per_cluster;
  const std::uint32_t most = std::min(own == 0 ? kPortableCluster : own, card.sms());
  if (size.count() > most) return too_much(Limit::ClusterShape, card, cluster, fmt::format("{} blocks", most));
  return std::nullopt;
}

Verdict check_memory(const Card& card, const LaunchNeeds& needs) {
  const Limits& limits = card.limits;
  const auto bytes = [](std::uint64_t count, std::string_view of = "") { return fmt::format("{} bytes{}", count, of); };
  if (needs.parameter_bytes > limits.parameter_bytes) {
    return too_much(Limit::Parameters, card, bytes(needs.parameter_bytes, " of parameters"),
                    bytes(limits.parameter_bytes));
  }
  if (needs.local_bytes_per_thread > limits.local_bytes_per_thread) {
    return too_much(Limit::LocalMemory, card, bytes(needs.local_bytes_per_thread, " of local memory a thread"),
                    bytes(limits.local_bytes_per_thread));
  }
  const std::uint32_t shared =
      needs.shared_opt_in ? limits.shared_bytes_per_block_optin : limits.shared_bytes_per_block;
  if (needs.shared_bytes > shared) {
    const bool may_ask = needs.shared_bytes <= limits.shared_bytes_per_block_optin;
    return too_much(Limit::SharedMemory, card, bytes(needs.shared_bytes, " of shared memory a block"),
                    bytes(shared, may_ask ? ", until cudaFuncAttributeMaxDynamicSharedMemorySize is raised" : ""));
  }
  return std::nullopt;
}

Verdict check_residence(const Card& card, const LaunchNeeds& needs) {
  const BlockNeeds block = needs.per_block();
  const Occupancy resident = occupancy(card, block);
  if (resident.allowed_by(Resource::Registers) == 0) {
    return too_much(
        Limit::Registers, card,
        fmt::format("a block of {} threads with {} registers each", block.threads, block.registers_per_thread),
        fmt::format("{} registers an SM, enough for {} such threads", card.registers_per_sm(),
                    max_threads_per_block(card, block.registers_per_thread)));
  }
  if (resident.allowed_by(Resource::SharedMemory) == 0) {
    return too_much(Limit::SharedMemory, card,
                    fmt::format("{} bytes of shared memory a block ({} with the system's part and rounding)",
                                block.shared_bytes, allocated_shared_bytes(card, block)),
                    fmt::format("{} bytes an SM", card.sm.shared_bytes));
  }
  if (resident.blocks == 0) {
    return too_much(Limit::BlockShape, card, fmt::format("a block of {} threads", block.threads),
                    fmt::format("{} threads an SM", card.threads_per_sm()));
  }
  const std::uint64_t at_once = std::uint64_t{resident.blocks} * card.sms();
  if (needs.cooperative && needs.grid.count() > at_once) {
    return too_much(Limit::CooperativeBlocks, card, fmt::format("a cooperative grid of {} blocks", needs.grid.count()),
                    fmt::format("{} such blocks at once", at_once));
  }
  return std::nullopt;
}

Verdict first_refusal(const Card& card, const LaunchNeeds& needs) {
  for (const auto check : {check_shapes, check_cluster, check_memory, check_residence}) {
    if (Verdict verdict = check(card, needs)) return verdict;
  }
  return std::nullopt;
}

const std::vector<Card>& cards_to_suggest() {
  // Never destroyed: programs launch kernels from their own static destructors.
  static const auto* const kCards = [] {
    auto* cards = new std::vector<Card>;
    for (const std::string& name : built_in_card_names()) cards->push_back(load_card(name));
    return cards;
  }();
  return *kCards;
}

}  // namespace

std::optional<Refusal> check_launch(const Card& card, const LaunchNeeds& needs) {
  Verdict verdict = first_refusal(card, needs);
  if (!verdict) return verdict;
  const std::vector<Card>& others = cards_to_suggest();
  const auto taker = std::ranges::find_if(others, [&](const Card& other) { return !first_refusal(other, needs); });
  if (taker != others.end()) verdict->message += fmt::format("; --gpu {} would take it", taker->name);
  return verdict;
}

}  // namespace warpsim::gpu
