#include <span>

#include "gpu/keys.hpp"

namespace warpsim::gpu {
namespace {

constexpr double kKi = 1024;
constexpr double kMi = kKi * kKi;
constexpr Bounds kMegahertz{1, 100'000};
constexpr Bounds kPositive{1, 2'147'483'647};
constexpr Bounds kAny{0, 2'147'483'647};

void add_chip(KeyList& keys, Card& card) {
  keys.table("capability");
  keys.add("major", &card.capability.major, {1, 99}, "", "compute capability");
  keys.add("minor", &card.capability.minor, {0, 9}, "", "compute capability");

  keys.table("clock");
  keys.add("shader_mhz", &card.clock.shader_mhz, kMegahertz, "MHz", "the back end's clock");
  keys.add("core_mhz", &card.clock.core_mhz, kMegahertz, "MHz", "the clock of the TEX and the interconnect");
  keys.add("memory_mhz", &card.clock.memory_mhz, kMegahertz, "MHz", "the DRAM's clock, with data on both edges");

  keys.table("chip");
  keys.add("tpcs", &card.chip.tpcs, {1, 256}, "", "TPCs");
  keys.add("sms_per_tpc", &card.chip.sms_per_tpc, {1, 8}, "", "SMs that share one TEX");

  keys.table("sm");
  keys.add("front_ends", &card.sm.front_ends, {1, 8}, "", "warp schedulers");
  keys.add("sps", &card.sm.sps, {1, 512}, "", "stream processors");
  keys.add("sps_per_group", &card.sm.sps_per_group, {1, 64}, "", "SPs that are set together");
  keys.add("sfus", &card.sm.sfus, {1, 128}, "", "special function units");
  keys.add("registers_per_sp", &card.sm.registers_per_sp, {32, 64 * kKi}, "registers", "an SP's register file");
  keys.add("shared_bytes", &card.sm.shared_bytes, {kKi, kMi}, "bytes", "shared memory");
  keys.add("max_warps", &card.sm.max_warps, {1, 128}, "warps", "resident at once");
  keys.add("max_blocks", &card.sm.max_blocks, {1, 128}, "blocks", "resident at once");

  keys.table("memory");
  keys.add("bytes", &card.memory.bytes, {kMi, kMi * kMi}, "bytes", "device memory");
  keys.add("partitions", &card.memory.partitions, {1, 256}, "", "memory partitions");
  keys.add("partition_bus_bits", &card.memory.partition_bus_bits, {8, 4096}, "bits", "one partition's bus");
  keys.add("l2_bytes", &card.memory.l2_bytes, {0, 512 * kMi}, "bytes", "level-2 cache of global memory");
  keys.add("persisting_l2_bytes", &card.memory.persisting_l2_bytes, kAny, "bytes", "the part that can be set aside");
  keys.add("ecc", &card.memory.ecc, "error correction");
}

void add_limits(KeyList& keys, Allocation& allocation, Limits& limits) {
  keys.table("allocation");
  keys.add("registers", Choice(&allocation.registers, {"per-block", "per-warp"}), "what takes a run of registers");
  keys.add("register_unit", &allocation.register_unit, {1, 4096}, "registers", "a run is a multiple of this");
  keys.add("warp_unit", &allocation.warp_unit, {1, 8}, "warps", "a block has registers for a multiple of this");
  keys.add("shared_unit_bytes", &allocation.shared_unit_bytes, {1, 4096}, "bytes", "a block takes a multiple of this");
  keys.add("reserved_shared_bytes", &allocation.reserved_shared_bytes, {0, 4096}, "bytes", "the system's, a block");
  keys.add("parameters_in_shared", &allocation.parameters_in_shared, "whether parameters take shared memory");

  keys.table("limits");
  keys.add("threads_per_block", &limits.threads_per_block, {1, 1024}, "threads", "the largest block");
  keys.add("block", &limits.block, {1, 1024}, "threads", "a block's longest sides");
  keys.add("grid", &limits.grid, kPositive, "blocks", "a grid's longest sides");
  keys.add("blocks_per_cluster", &limits.blocks_per_cluster, {0, 16}, "blocks", "the largest cluster; 0 for none");
  keys.add("registers_per_thread", &limits.registers_per_thread, {8, 255}, "registers", "more values spill");
  keys.add("shared_bytes_per_block", &limits.shared_bytes_per_block, {1, kMi}, "bytes", "static and dynamic");
  keys.add("shared_bytes_per_block_optin", &limits.shared_bytes_per_block_optin, {1, kMi}, "bytes", "on request");
  keys.add("local_bytes_per_thread", &limits.local_bytes_per_thread, {1, kMi}, "bytes", "local memory");
  keys.add("constant_bytes", &limits.constant_bytes, {1, kMi}, "bytes", "constant memory");
  keys.add("parameter_bytes", &limits.parameter_bytes, {1, 32 * kKi}, "bytes", "a kernel's parameters");
  keys.add("pitch_bytes", &limits.pitch_bytes, kPositive, "bytes", "the longest row of a pitched copy");
}

void add_texture_limits(KeyList& keys, TextureLimits& texture) {
  using List = std::span<std::uint32_t>;
  keys.table("limits.texture");
  keys.add("alignment_bytes", &texture.alignment_bytes, {1, 4096, true}, "bytes", "of a texture's start");
  keys.add("pitch_alignment_bytes", &texture.pitch_alignment_bytes, {1, 4096, true}, "bytes", "of its rows");
  keys.add("linear_1d", &texture.linear_1d, kAny, "texels", "in linear memory");
  keys.add("array_1d", &texture.array_1d, kAny, "texels", "in an array");
  keys.add("mipmapped", &texture.mipmapped, kAny, "texels", "each side");
  keys.add("gather", &texture.gather, kAny, "texels", "each side");
  keys.add("cubemap", &texture.cubemap, kAny, "texels", "each side");
  keys.add("surface_1d", &texture.surface_1d, kAny, "texels", "in an array");
  keys.add("array_2d", List(texture.array_2d), kAny, "texels", "width and height");
  keys.add("linear_2d", List(texture.linear_2d), kAny, "texels", "width, height, and pitch in bytes");
  keys.add("array_3d", List(texture.array_3d), kAny, "texels", "width, height and depth");
  keys.add("array_3d_alternate", List(texture.array_3d_alternate), kAny, "texels", "width, height and depth");
  keys.add("layered_1d", List(texture.layered_1d), kAny, "texels", "width and layers");
  keys.add("layered_2d", List(texture.layered_2d), kAny, "texels", "width, height and layers");
  keys.add("layered_cubemap", List(texture.layered_cubemap), kAny, "texels", "side and layers");
}

void add_surroundings(KeyList& keys, Features& features, HostLink& host) {
  keys.table("features");
  keys.add("copy_engines", &features.copy_engines, {0, 16}, "", "copies that can overlap a kernel");
  keys.add("concurrent_kernels", &features.concurrent_kernels, "whether kernels can overlap");
  keys.add("l1_cache", &features.l1_cache, "whether an SM caches global and local memory");

  keys.table("host");
  keys.add("to_device_gb_per_second", &host.to_device_gb_per_second, {0.001, 1e4}, "GB/s", "from pinned memory");
  keys.add("to_host_gb_per_second", &host.to_host_gb_per_second, {0.001, 1e4}, "GB/s", "to pinned memory");
  keys.add("pageable_share", &host.pageable_share, {0.001, 1}, "", "of those rates, for ordinary memory");
  keys.add("copy_microseconds", &host.copy_microseconds, {0, 1e4}, "us", "the fixed cost of a copy");
  keys.add("launch_microseconds", &host.launch_microseconds, {0, 1e4}, "us", "the driver's part of a launch");
  keys.add("wait_microseconds", &host.wait_microseconds, {0, 1e4}, "us", "until a waiting host goes on");
  keys.add("device_copy_share", &host.device_copy_share, {0.001, 1}, "", "of the peak, for copies inside the card");
}

void add_compiler(KeyList& keys, Compiler& compiler) {
  keys.table("compiler");
  keys.add("instruction_set", &compiler.instruction_set, "what PTX is lowered to");
  keys.add("passes", &compiler.passes, "the optional passes of lowering");
  keys.add("predicated_operations", &compiler.predicated_operations, {0, 64}, "operations", "where lanes may diverge");
  keys.add("predicated_uniform", &compiler.predicated_uniform, {0, 64}, "operations", "where they cannot");
  keys.add("register_target", &compiler.register_target, {0, 255}, "registers", "loads move up below this");
  keys.add("reserved_registers", &compiler.reserved_registers, {0, 7}, "registers", "beyond the live values");
  keys.add("minimum_registers", &compiler.minimum_registers, {1, 64}, "registers", "the fewest that a thread has");
}

}  // namespace

std::vector<Key> card_keys(Card& card) {
  KeyList keys;
  keys.add("name", &card.name, "as reports call it");
  keys.add("device_name", &card.device_name, "as CUDA reports it");
  keys.add("summary", &card.summary, "one line, for a list of cards");
  add_chip(keys, card);
  add_limits(keys, card.allocation, card.limits);
  add_texture_limits(keys, card.texture);
  add_surroundings(keys, card.features, card.host);
  add_compiler(keys, card.compiler);

  keys.table("accuracy");
  keys.add("mean_error_percent", &card.accuracy.mean_error_percent, {0, 1000}, "%", "measured; 0 if it has not been");
  keys.add("measured_against", &card.accuracy.measured_against, "the figures behind it");
  return std::move(keys.keys);
}

}  // namespace warpsim::gpu
