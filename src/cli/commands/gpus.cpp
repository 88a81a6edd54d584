#include <fmt/format.h>

#include <string>
#include <vector>

#include "base/error.hpp"
#include "cli/commands/commands.hpp"
#include "cli/host/terminal.hpp"
#include "gpu/load.hpp"
#include "gpu/timing.hpp"

namespace warpsim::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string size_text(std::uint64_t bytes) {
  for (const auto& [shift, unit] : {std::pair{30, "GB"}, {20, "MB"}, {10, "KB"}}) {
    if (bytes >> shift != 0) return fmt::format("{:.4g} {}", static_cast<double>(bytes) / (1ULL << shift), unit);
  }
  return fmt::format("{} bytes", bytes);
}

std::string counted(std::uint32_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string list_of_cards() {
  Rows rows{{"Card", "Capability", "SMs", "GFLOP/s", "GB/s", ""}};
  for (const std::string& name : gpu::built_in_card_names()) {
    const gpu::Card card = gpu::load_card(name);
    rows.push_back({name, fmt::format("{}.{}", card.capability.major, card.capability.minor),
                    fmt::to_string(card.sms()), fmt::format("{:.0f}", card.peak_flops() / 1e9),
                    fmt::format("{:.0f}", card.peak_bytes_per_second() / 1e9), card.summary});
  }
  return table(rows, "<>>>><") + "\n`warpsim gpus CARD` shows one; with --keys, every number that --set can change.\n";
}

std::string back_end(const gpu::Card& card) {
  std::string units = counted(card.sm.sps, "SP");
  if (card.sm.sps_per_group > 1) units += fmt::format(" in groups of {}", card.sm.sps_per_group);
  units += ", " + counted(card.sm.sfus, "SFU");
  if (!card.timing) return units;
  const gpu::PipeUnits& more = card.timing->units;
  for (const auto& [count, name] : {std::pair{more.integer, "integer unit"},
                                    {more.double_precision, "FP64 unit"},
                                    {more.tensor, "tensor core"},
                                    {more.load_store, "load-store unit"}}) {
    if (count != 0) units += ", " + counted(count, name);
  }
  return units;
}

std::string structure(const gpu::Card& card) {
  const gpu::SmLayout& sm = card.sm;
  const std::string front_end_clock =
      card.timing ? fmt::format(" at {:g} MHz", card.clock.shader_mhz / card.timing->front_end.clock_divider) : "";
  const std::string banks = card.timing ? fmt::format(" in {} banks", card.timing->shared.banks) : "";
  const std::string cache =
      card.memory.l2_bytes != 0 ? fmt::format(", behind {} of level-2 cache", size_text(card.memory.l2_bytes)) : "";
  return fmt::format("Chip: {}, {} in all\n", counted(card.sms(), "SM"), counted(card.sms() * sm.sps, "SP")) +
         fmt::format("├─ {}, each with\n", counted(card.chip.tpcs, "TPC")) +
         fmt::format("│  ├─ a texture unit (TEX) at {:g} MHz\n", card.clock.core_mhz) +
         fmt::format("│  └─ {}, each with\n", counted(card.chip.sms_per_tpc, "SM")) +
         fmt::format("│     ├─ {}{}, for up to {} in {}\n", counted(sm.front_ends, "front end"), front_end_clock,
                     counted(sm.max_warps, "warp"), counted(sm.max_blocks, "block")) +
         fmt::format("│     ├─ a back end at {:g} MHz: {}\n", card.clock.shader_mhz, back_end(card)) +
         fmt::format("│     ├─ {} registers, {} for each SP\n", card.registers_per_sm(), sm.registers_per_sp) +
         fmt::format("│     └─ {} of shared memory{}\n", size_text(sm.shared_bytes), banks) +
         fmt::format("└─ {} of {} bits at {:g} MHz: {}{}\n", counted(card.memory.partitions, "memory partition"),
                     card.memory.partition_bus_bits, card.clock.memory_mhz, size_text(card.memory.bytes), cache);
}

std::string description(const gpu::Card& card) {
  const gpu::Limits& limits = card.limits;
  const Rows peaks{
      {"Arithmetic", fmt::format("{:.1f} GFLOP/s, with a multiply-add on every SP", card.peak_flops() / 1e9)},
      {"Memory", fmt::format("{:.1f} GB/s", card.peak_bytes_per_second() / 1e9)},
      {"Balance", fmt::format("{:.1f} FLOP for each byte", card.peak_flops() / card.peak_bytes_per_second())},
      {"Resident threads", fmt::to_string(std::uint64_t{card.sms()} * card.threads_per_sm())}};
  const Rows largest{{"Block", fmt::format("{} threads, within {} x {} x {}", limits.threads_per_block, limits.block.x,
                                           limits.block.y, limits.block.z)},
                     {"Grid", fmt::format("{} x {} x {} blocks", limits.grid.x, limits.grid.y, limits.grid.z)},
                     {"Registers", fmt::format("{} a thread", limits.registers_per_thread)},
                     {"Shared memory", fmt::format("{} a block", size_text(limits.shared_bytes_per_block_optin))},
                     {"Constant memory ", size_text(limits.constant_bytes)}};
  std::string timing = card.timing ? "The timing model has not been measured against this card."
                                   : "This card has no timing model: it serves `run` and `check`.";
  if (card.timing && card.accuracy.mean_error_percent > 0) {
    timing = fmt::format("The timing model's mean error is {:g}% against {}.", card.accuracy.mean_error_percent,
                         card.accuracy.measured_against);
  }
  return fmt::format("{}: {}, compute capability {}.{}\n{}\n\n{}\nPeaks\n{}\nLimits\n{}\n{}\n", card.name,
                     card.device_name, card.capability.major, card.capability.minor, card.summary, structure(card),
                     table(peaks, "<<", "  "), table(largest, "<<", "  "), timing);
}

std::string keys(const gpu::Card& card) {
  std::string text;
  for (const gpu::Setting& setting : gpu::settings_of(card)) {
    text += fmt::format("{:<44} {:<22} {}\n", setting.key, setting.value + ' ' + setting.unit, setting.meaning);
  }
  return text;
}

}  // namespace

Ending gpus(const GpusOptions& options) {
  if (options.card.empty()) {
    if (options.keys || options.toml || !options.overrides.empty())
      throw Error("name a card, as in `warpsim gpus g80`");
    fmt::print("{}", list_of_cards());
    return {};
  }
  const gpu::Card card = gpu::load_card(options.card, options.overrides);
  fmt::print("{}", options.toml ? gpu::to_toml(card) : options.keys ? keys(card) : description(card));
  return {};
}

}  // namespace warpsim::cli
