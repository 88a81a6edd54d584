#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "base/dim3.hpp"
#include "base/lanes.hpp"
#include "gpu/compiler.hpp"

namespace warpsim::gpu {

struct Timing;  // gpu/timing.hpp: only the code that lowers, times or draws a kernel needs it

struct Capability {
  std::uint32_t major = 0;
  std::uint32_t minor = 0;

  /// As in a PTX target: 13 for sm_13.
  constexpr std::uint32_t number() const { return major * 10 + minor; }
};

struct Clocks {
  double shader_mhz = 0;  ///< The back end's. A "cycle" with no other word is one of these.
  double core_mhz = 0;    ///< The texture units' and the level-2 cache's.
  double memory_mhz = 0;  ///< Data moves on both edges.
};

struct ChipLayout {
  std::uint32_t tpcs = 0;
  std::uint32_t sms_per_tpc = 0;
};

struct SmLayout {
  std::uint32_t front_ends = 0;  ///< Each has an equal share of the SM's warps, SPs, SFUs and registers.
  std::uint32_t sps = 0;
  std::uint32_t sps_per_group = 0;  ///< SPs are set in pairs on the G80.
  std::uint32_t sfus = 0;
  std::uint32_t registers_per_sp = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t max_warps = 0;
  std::uint32_t max_blocks = 0;
};

struct MemoryLayout {
  std::uint64_t bytes = 0;
  std::uint32_t partitions = 0;
  std::uint32_t partition_bus_bits = 0;
  std::uint64_t l2_bytes = 0;  ///< Zero where global memory is not cached.
  std::uint64_t persisting_l2_bytes = 0;
  bool ecc = false;
};

enum class RegisterAllocation : std::uint8_t {
  PerBlock,  ///< A block takes one run of the SM's registers.
  PerWarp,   ///< Each warp takes a run of its front end's registers.
};

/// How a block's needs are rounded up when it is given a place on an SM.
struct Allocation {
  RegisterAllocation registers = RegisterAllocation::PerBlock;
  std::uint32_t register_unit = 0;
  std::uint32_t warp_unit = 0;
  std::uint32_t shared_unit_bytes = 0;
  std::uint32_t reserved_shared_bytes = 0;  ///< The system's, in every block.
  bool parameters_in_shared = false;
};

struct Limits {
  std::uint32_t threads_per_block = 0;
  Dim3 block;
  Dim3 grid;
  std::uint32_t blocks_per_cluster = 0;  ///< Zero on a card without clusters.
  std::uint32_t registers_per_thread = 0;
  std::uint32_t shared_bytes_per_block = 0;
  std::uint32_t shared_bytes_per_block_optin = 0;  ///< For a kernel that has asked for more.
  std::uint32_t local_bytes_per_thread = 0;
  std::uint32_t constant_bytes = 0;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t pitch_bytes = 0;
};

/// The largest images, in texels; surfaces have the same. Where there are layers, the last number counts them.
struct TextureLimits {
  std::uint32_t alignment_bytes = 0;
  std::uint32_t pitch_alignment_bytes = 0;
  std::uint32_t linear_1d = 0;
  std::uint32_t array_1d = 0;
  std::uint32_t mipmapped = 0;  ///< Along each side.
  std::uint32_t gather = 0;     ///< Along each side.
  std::uint32_t cubemap = 0;
  std::uint32_t surface_1d = 0;
  std::array<std::uint32_t, 2> array_2d{};
  std::array<std::uint32_t, 3> linear_2d{};  ///< Width, height, and pitch in bytes.
  std::array<std::uint32_t, 3> array_3d{};
  std::array<std::uint32_t, 3> array_3d_alternate{};
  std::array<std::uint32_t, 2> layered_1d{};
  std::array<std::uint32_t, 3> layered_2d{};
  std::array<std::uint32_t, 2> layered_cubemap{};
};

/// What the real card could do beyond running kernels. Its instructions follow from its capability.
struct Features {
  std::uint32_t copy_engines = 0;  ///< Zero where copies cannot overlap kernels.
  bool concurrent_kernels = false;
  bool l1_cache = false;  ///< For global and local memory.
};

/// What the host sees on the simulated clock, around the kernels.
struct HostLink {
  double to_device_gb_per_second = 0;  ///< From pinned memory.
  double to_host_gb_per_second = 0;
  double pageable_share = 0;       ///< Of those rates, what a copy from or to ordinary memory reaches.
  double copy_microseconds = 0;    ///< What even an empty copy takes.
  double launch_microseconds = 0;  ///< The driver's part of a launch, which its cycles leave out.
  double wait_microseconds = 0;    ///< From the end of the card's work until a waiting host goes on.
  double device_copy_share = 0;    ///< Of the memory's peak, what a copy or a fill inside the card reaches.
};

/// How close the timing model comes to the real card.
struct Accuracy {
  double mean_error_percent = 0;  ///< Zero if it has not been measured.
  std::string measured_against;
};

/// A card's description, as read from gpus/NAME.toml. Every number has been checked against its range.
struct Card {
  std::string name;         ///< As given to --gpu: "g80".
  std::string device_name;  ///< As CUDA reports it.
  std::string summary;      ///< One line, for a list of cards.
  Capability capability;
  Clocks clock;
  ChipLayout chip;
  SmLayout sm;
  MemoryLayout memory;
  Allocation allocation;
  Limits limits;
  TextureLimits texture;
  Features features;
  HostLink host;
  Compiler compiler;
  Accuracy accuracy;
  std::shared_ptr<const Timing> timing;  ///< Null for a card that can run and check programs but not time them.

  std::uint32_t sms() const { return chip.tpcs * chip.sms_per_tpc; }
  std::uint32_t registers_per_sm() const { return sm.sps * sm.registers_per_sp; }
  std::uint32_t threads_per_sm() const { return sm.max_warps * kWarpSize; }
  std::uint32_t bus_bits() const { return memory.partitions * memory.partition_bus_bits; }

  double seconds(double cycles) const { return cycles / (clock.shader_mhz * 1e6); }
  /// With a multiply-add, which counts as two, on every SP in every cycle.
  double peak_flops() const { return 2.0 * sms() * sm.sps * clock.shader_mhz * 1e6; }
  double peak_bytes_per_second() const { return 2.0 * clock.memory_mhz * 1e6 * bus_bits() / 8; }
};

}  // namespace warpsim::gpu
