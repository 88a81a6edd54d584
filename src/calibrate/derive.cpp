#include "calibrate/derive.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/lanes.hpp"
#include "gpu/load.hpp"
#include "gpu/timing.hpp"

namespace warpsim::calibrate {
namespace {

using gpu::OperationClass;

constexpr std::string_view kBase = "h100";
constexpr double kSectorBytes = 32;
constexpr double kWideSectors = 16;  // in a warp's access of 16 bytes a lane
constexpr double kLineSectors = 4;
constexpr double kChannelBits = 64;

std::string toml_string(std::string_view text) {
  std::string kept;
  std::ranges::copy_if(text, std::back_inserter(kept),
                       [](char each) { return each >= ' ' && each <= '~' && each != '"' && each != '\\'; });
  return fmt::format("\"{}\"", kept);
}

/// Writes the file. Whatever figures were read since the last key are the provenance of the next.
class Deriver {
 public:
  explicit Deriver(const Figures& figures) : figures_(figures), base_(gpu::load_card(kBase)) {}

  std::string derive() {
    text_ = fmt::format(
        "# Written by `warpsim calibrate`. Each comment names the microbenchmarks behind a number.\n\n"
        "format = 1\nextends = \"{}\"\ndevice_name = {}\nsummary = \"calibrated on a real card\"\n",
        kBase, toml_string(figures_.text("device.name")));
    structure();
    operations();
    inside_sm();
    launches();
    l1();
    l2();
    channel();
    text_ += "\n[accuracy] # not measured for this card\nmean_error_percent = 0\nmeasured_against = \"\"\n";
    return text_;
  }

 private:
  double figure(const std::string& name) {
    if (std::ranges::count(used_, name) == 0) used_.push_back(name);
    return figures_.number(name);
  }

  void table(std::string_view name) { text_ += fmt::format("\n[{}]\n", name); }

  void put(std::string_view key, const std::string& value) {
    const bool is_queried =
        std::ranges::all_of(used_, [](const std::string& name) { return name.starts_with("device."); });
    const std::string note = is_queried ? "queried" : fmt::format("measured: {}", fmt::join(used_, ", "));
    text_ += fmt::format("{} = {} # {}\n", key, value, note);
    used_.clear();
  }
  void whole(std::string_view key, double value) { put(key, fmt::format("{:.0f}", std::max(value, 0.0))); }
  void fraction(std::string_view key, double value) { put(key, fmt::format("{:.4g}", std::max(value, 0.0))); }

  // These convert, and are no figures of their own.
  double slices() const { return 2 * std::ceil(figures_.number("device.bus_bits") / kChannelBits / 2); }
  double core_per_cycle() const { return kWarpSize / figures_.number("l2.load_scattered") / slices(); }
  double memory_per_cycle() const { return figures_.number("device.memory_mhz") / figures_.number("clock.shader_mhz"); }

  void structure() {
    table("capability");
    whole("major", figure("device.major"));
    whole("minor", figure("device.minor"));
    table("clock");
    whole("shader_mhz", figure("clock.shader_mhz"));
    whole("core_mhz", figure("clock.shader_mhz") * kWarpSize / figure("l2.load_scattered") / slices());
    whole("memory_mhz", figure("device.memory_mhz"));
    table("chip");
    const double sms_per_tpc = std::fmod(figure("device.sms"), 2) == 0 ? 2 : 1;
    whole("tpcs", figure("device.sms") / sms_per_tpc);
    whole("sms_per_tpc", sms_per_tpc);
    table("sm");
    whole("shared_bytes", figure("device.shared_bytes"));
    whole("max_warps", figure("device.warps"));
    whole("max_blocks", figure("device.blocks"));
    table("memory");
    whole("bytes", figure("device.memory_bytes"));
    whole("partitions", slices());
    whole("l2_bytes", figure("device.l2_bytes"));
    whole("persisting_l2_bytes", figure("device.persisting_l2_bytes"));
    table("allocation");
    whole("reserved_shared_bytes", figure("device.reserved_shared_bytes"));
    table("limits");
    whole("shared_bytes_per_block_optin", figure("device.shared_bytes_optin"));
    table("host");
    fraction("to_device_gb_per_second", figure("bus.bandwidth"));
    fraction("to_host_gb_per_second", figure("bus.bandwidth_back"));
    fraction("copy_microseconds", figure("bus.latency"));
  }

  /// A scheduler's interval, as one unit's time for one thread.
  void operation(OperationClass kind, OperationClass like) {
    const std::string name(gpu::name_of(like));
    const double units = 1.0 * gpu::units_of(base_, base_.timing->price_of(kind).pipe) / base_.sm.front_ends;
    fraction(fmt::format("{}.cycles", gpu::name_of(kind)), std::round(figure(name + ".interval")) * units / kWarpSize);
    whole(fmt::format("{}.latency", gpu::name_of(kind)), figure(name + ".latency"));
  }

  void operations() {
    using enum OperationClass;
    table("operation");
    operation(Move, Integer);
    for (const OperationClass kind : {Integer, IntegerMultiply, WideMultiply, FloatAdd, FloatMultiply, FloatMultiplyAdd,
                                      FloatCompare, Half, Double, Convert, BitCount, Transcendental, Tensor, Shuffle}) {
      operation(kind, kind);
    }
    whole("load.latency", figure("shared.latency"));
    whole("atomic.latency", figure("shared.atomic_latency"));
    whole("fence.latency", figure("fence.latency") - figure("branch.loop"));
    whole("barrier.latency", figure("barrier.warps_1"));
    whole("branch.latency", figure("branch.loop") - 2 * figure("integer.latency"));
  }

  void inside_sm() {
    table("front_end");
    whole("barrier_cycles", (figure("barrier.warps_16") - figure("barrier.warps_1")) / 15);
    // The second side costs what the first did, less the two branches that both share.
    whole("divergence_cycles", figure("branch.both_sides") - 2 * figure("branch.one_side") + 2 * figure("branch.loop"));
    table("shared");
    fraction("pass_cycles", figure("shared.one_bank") / kWarpSize);
    whole("atomic_cycles", figure("shared.atomic_one_bank") / kWarpSize);
    whole("l1_lines_per_pass", kWarpSize / figure("l1.every_line"));
    table("constant");
    fraction("pass_cycles", figure("constant.every_word") / kWarpSize * base_.sm.front_ends);
    whole("miss_latency", figure("constant.cold") - figure("dram.latency"));
    whole("l1.latency", figure("constant.latency") - figure("shared.latency"));
    whole("l3.latency", figure("l2.latency"));
    table("texture");
    whole("l1.latency", figure("texture.latency") - base_.timing->price_of(OperationClass::Texture).latency);
  }

  void launches() {
    table("launch");
    whole("cycles", figure("launch.empty"));
    fraction("block_interval", figure("block.interval_32"));
    whole("block_cycles", figure("block.turnaround_32"));
    whole("warp_cycles", (figure("block.turnaround_1024") - figure("block.turnaround_32")) / 31);
  }

  void l1() {
    table("l1");
    // The benchmark's own blocks leave shared memory what the system reserves for the most that an SM holds.
    constexpr double kStep = 32 << 10;
    const double reserved = figure("device.blocks") * figure("device.reserved_shared_bytes");
    whole("bytes", std::ceil((figure("l1.bytes") + reserved) / kStep) * kStep);
    whole("latency", figure("l1.latency") - figure("shared.latency"));
    fraction("request_cycles", figure("port.load_scattered") / kWarpSize);
    fraction("receive_sector_cycles", figure("port.load") / kWideSectors);
    fraction("send_sector_cycles", figure("port.store") / kWideSectors);
    fraction("shortest_write_cycles", figure("port.store_scattered") / kWarpSize);
  }

  void l2() {
    // Half of all atomic operations go to the far half of an L2 that has two.
    const auto bridge = [&] { return 2 * (figure("l2.atomic_latency") - figure("l2.latency")); };
    // Half of all writes cross, and there are half as many bridges as slices: so each takes what a slice would.
    const auto crossing = [&](const std::string& name, double requests) {
      return figure(name) / requests * slices() * core_per_cycle();
    };
    const auto sector = [&] {
      return (crossing("l2.store_narrow", 1) - crossing("l2.store_sectors", 16)) / (kLineSectors - 1);
    };
    table("l2");
    whole("halves", bridge() > figure("l2.latency") / 2 ? 2 : 1);
    whole("latency", (figure("l2.latency") - figure("l1.latency")) * core_per_cycle());
    fraction("sector_cycles", figure("l2.load") / kWideSectors * slices() * core_per_cycle());
    fraction("atomic_cycles", figure("l2.atomic_one_word") / kWarpSize * core_per_cycle());
    whole("bridge_latency", bridge() * core_per_cycle());
    fraction("bridge_sector_cycles", sector());
    fraction("bridge_request_cycles", crossing("l2.store_sectors", 16) - sector());
    fraction("bridge_partial_cycles",
             (crossing("l2.store_every_sector", 8) - crossing("l2.store_sectors", 16) + sector()) / kLineSectors);
  }

  void channel() {
    const auto efficiency = [&] {
      const double peak = 2 * memory_per_cycle() * slices() * kChannelBits / 8;
      return std::min(1.0, kWideSectors * kSectorBytes / figure("dram.load") / peak);
    };
    table("channel");
    // A miss crosses the bridge as often as an atomic operation does.
    whole("latency", (figure("dram.latency") - figure("l2.atomic_latency")) * core_per_cycle());
    fraction("efficiency", efficiency());
    fraction("activation_clocks", figure("dram.load_scattered") / kWarpSize * slices() * memory_per_cycle());
    fraction("turnaround_share", (figure("dram.copy") - figure("dram.store")) / figure("dram.load") - 1);
  }

  const Figures& figures_;
  gpu::Card base_;
  std::vector<std::string> used_;
  std::string text_;
};

}  // namespace

std::string derive_card(const Figures& figures) { return Deriver(figures).derive(); }

}  // namespace warpsim::calibrate
