#include <string_view>

#include "base/error.hpp"
#include "gpu/keys.hpp"

namespace warpsim::gpu {
namespace {

/// A front end keeps its warps as the bits of a word.
constexpr std::uint32_t kMostWarpsPerFrontEnd = 64;

void check_multiple(const Card& card, std::string_view key, std::uint64_t value, std::string_view unit_key,
                    std::uint64_t unit) {
  if (value % unit == 0) return;
  throw Error("card {}: {} ({}) must be a multiple of {} ({})", card.name, key, value, unit_key, unit);
}

void check_cache(const Card& card, std::string_view table, const CacheTiming& cache) {
  check_multiple(card, fmt::format("{}.bytes", table), cache.bytes, "its line_bytes times its ways",
                 std::uint64_t{cache.line_bytes} * cache.ways);
}

void check_timing(const Card& card, const Timing& timing) {
  for (std::size_t kind = 0; kind < kOperationClassCount; ++kind) {
    const Pipe pipe = timing.prices[kind].pipe;
    if (pipe != Pipe::None && units_of(card, pipe) == 0) {
      throw Error("card {}: operation.{}.pipe names units that the SM lacks; give it some in [units]", card.name,
                  kOperationClassNames[kind]);
    }
  }
  check_cache(card, "constant.l1", timing.constant.l1);
  check_cache(card, "constant.instruction_l1", timing.constant.instruction_l1);
  check_cache(card, "constant.l2", timing.constant.l2);
  check_cache(card, "constant.l3", timing.constant.l3);
  check_cache(card, "texture.l1", timing.texture.l1);
  if (timing.global.path == MemoryPath::Cached) {
    check_multiple(card, "memory.partitions", card.memory.partitions, "l2.halves", timing.l2.halves);
  } else {
    check_cache(card, "texture.l2", timing.texture.l2);
    check_multiple(card, "tlb.l1.entries", timing.tlb_l1.entries, "tlb.l1.ways", timing.tlb_l1.ways);
    check_multiple(card, "tlb.l2.entries", timing.tlb_l2.entries, "tlb.l2.ways", timing.tlb_l2.ways);
  }
}

}  // namespace

std::uint32_t units_of(const Card& card, Pipe pipe) {
  const PipeUnits& units = card.timing->units;
  switch (pipe) {
    case Pipe::Sp:
      return card.sm.sps;
    case Pipe::Sfu:
      return card.sm.sfus;
    case Pipe::Multiplier:
      return units.multiplier;
    case Pipe::Integer:
      return units.integer;
    case Pipe::Double:
      return units.double_precision;
    case Pipe::Tensor:
      return units.tensor;
    case Pipe::LoadStore:
      return units.load_store;
    case Pipe::None:
      break;
  }
  return 0;
}

void check_consistency(const Card& card) {
  check_multiple(card, "sm.sps", card.sm.sps, "sm.sps_per_group", card.sm.sps_per_group);
  check_multiple(card, "sm.sps", card.sm.sps, "sm.front_ends", card.sm.front_ends);
  check_multiple(card, "sm.max_warps", card.sm.max_warps, "sm.front_ends", card.sm.front_ends);
  if (card.sm.max_warps / card.sm.front_ends > kMostWarpsPerFrontEnd) {
    throw Error("card {}: sm.max_warps ({}) is more than {} for each of its sm.front_ends", card.name,
                card.sm.max_warps, kMostWarpsPerFrontEnd);
  }
  if (card.timing) check_timing(card, *card.timing);
}

}  // namespace warpsim::gpu
