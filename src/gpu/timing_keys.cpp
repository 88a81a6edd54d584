#include <fmt/format.h>

#include "gpu/keys.hpp"

namespace warpsim::gpu {
namespace {

constexpr Bounds kDelay{0, 100'000};
constexpr Bounds kShortDelay{0, 1024};

void add_cache(KeyList& keys, std::string_view table, CacheTiming& cache) {
  keys.table(table);
  keys.add("bytes", &cache.bytes, {32, 1 << 22}, "bytes", "capacity");
  keys.add("line_bytes", &cache.line_bytes, {32, 4096, true}, "bytes", "a line");
  keys.add("ways", &cache.ways, {1, 64}, "", "lines in a set");
  keys.add("latency", &cache.latency, kDelay, "cycles", "of a hit, beyond the operation's own");
}

void add_issue(KeyList& keys, FrontEndTiming& front_end, PipeUnits& units) {
  keys.table("front_end");
  keys.add("clock_divider", &front_end.clock_divider, {1, 8, true}, "cycles", "back-end cycles in one of its own");
  keys.add("scheduling", Choice(&front_end.scheduling, {"round-robin", "greedy"}), "which ready warp it picks");
  keys.add("warp_interval", &front_end.warp_interval, {1, 64}, "cycles", "between two issues of one warp");
  keys.add("divergence_cycles", &front_end.divergence_cycles, kShortDelay, "cycles",
           "to turn to a branch's other side");
  keys.add("barrier_cycles", &front_end.barrier_cycles, kShortDelay, "cycles", "between warps that a barrier lets go");
  keys.add("sfu_multiply_cycles", &front_end.sfu_multiply_cycles, {0, 64}, "cycles", "an SFU's multiply; 0 for none");

  keys.table("units");
  keys.add("multiplier", &units.multiplier, {0, 512}, "", "SPs of an SM that multiply integers beside the rest");
  keys.add("integer", &units.integer, {0, 512}, "", "integer units of an SM");
  keys.add("double", &units.double_precision, {0, 512}, "", "double-precision units of an SM");
  keys.add("tensor", &units.tensor, {0, 512}, "", "tensor cores of an SM");
  keys.add("load_store", &units.load_store, {0, 512}, "", "load-store units of an SM");
}

void add_prices(KeyList& keys, Timing& timing) {
  for (std::size_t kind = 0; kind < kOperationClassCount; ++kind) {
    Price& price = timing.prices[kind];
    keys.table(fmt::format("operation.{}", kOperationClassNames[kind]));
    keys.add("pipe",
             Choice(&price.pipe, {"sp", "multiplier", "integer", "double", "sfu", "tensor", "load-store", "none"}),
             "the units that do it");
    keys.add("cycles", &price.cycles, kShortDelay, "cycles", "one unit's time for one thread");
    keys.add("latency", &price.latency, {1, 100'000}, "cycles", "until what depends on it can issue");
  }
}

void add_shared(KeyList& keys, SharedTiming& shared) {
  keys.table("shared");
  keys.add("banks", &shared.banks, {1, 64, true}, "", "banks of 32 bits");
  keys.add("request_lanes", &shared.request_lanes, {8, 32, true}, "lanes", "that can conflict with each other");
  keys.add("broadcast", Choice(&shared.broadcast, {"one-word", "every-word"}), "what one pass gives to several lanes");
  keys.add("pass_cycles", &shared.pass_cycles, {0.25, 64}, "cycles", "one pass over the banks");
  keys.add("latency", &shared.latency, kDelay, "cycles", "beyond the operation's own");
  keys.add("operand_cycles", &shared.operand_cycles, kShortDelay, "cycles", "the pipe's extra time for a read");
  keys.add("replay_cycles", &shared.replay_cycles, kShortDelay, "cycles", "the pipe's time for each repeat");
  keys.add("atomic_cycles", &shared.atomic_cycles, kShortDelay, "cycles", "between atomic operations on one bank");
  keys.add("backlog_cycles", &shared.backlog_cycles, kShortDelay, "cycles", "the work that the banks' queue holds");
  keys.add("l1_lines_per_pass", &shared.l1_lines_per_pass, {0, 32}, "lines",
           "of a global access; 0 if it takes no pass");
}

void add_constant(KeyList& keys, ConstantTiming& constant) {
  keys.table("constant");
  keys.add("miss_latency", &constant.miss_latency, kDelay, "cycles", "beyond a global read's");
  keys.add("pass_cycles", &constant.pass_cycles, kShortDelay, "cycles", "the pipe's time for each further address");
  keys.add("operation_bytes", &constant.operation_bytes, {1, 32}, "bytes", "the mean size of a machine operation");
  add_cache(keys, "constant.l1", constant.l1);
  add_cache(keys, "constant.instruction_l1", constant.instruction_l1);
  add_cache(keys, "constant.l2", constant.l2);
  add_cache(keys, "constant.l3", constant.l3);
}

void add_launch(KeyList& keys, LaunchTiming& launch) {
  keys.table("launch");
  keys.add("cycles", &launch.cycles, kDelay, "cycles", "before the first block");
  keys.add("block_interval", &launch.block_interval, kDelay, "cycles", "between two blocks anywhere on the chip");
  keys.add("sm_block_interval", &launch.sm_block_interval, kDelay, "cycles", "between two blocks on one SM");
  keys.add("block_cycles", &launch.block_cycles, kDelay, "cycles", "from a block's placing to its first issue");
  keys.add("warp_cycles", &launch.warp_cycles, kShortDelay, "cycles", "between the starts of a block's warps");
  keys.add("frees_warps", &launch.frees_warps, "whether a warp makes room before its block has ended");
}

void add_interconnect(KeyList& keys, InterconnectTiming& link) {
  keys.table("interconnect");
  keys.add("core_cycles", &link.core_cycles, kDelay, "core cycles", "to a partition and back");
  keys.add("transaction_cycles", &link.transaction_cycles, kShortDelay, "cycles", "between transactions of one SM");
  keys.add("tpc_bytes_per_cycle", &link.tpc_bytes_per_cycle, {0.25, 4096}, "bytes/cycle", "one TPC's link");
  keys.add("backlog_cycles", &link.backlog_cycles, kDelay, "cycles", "the work that an SM's queue holds");
  keys.add("stripe_bytes", &link.stripe_bytes, {128, 1 << 20, true}, "bytes", "dealt to the partitions in turn");
  keys.add("queue_cycles", &link.queue_cycles, kDelay, "cycles", "the work that a partition's queue holds");
  keys.add("atomic_cycles", &link.atomic_cycles, kDelay, "cycles", "between atomic operations on one address");
}

void add_dram(KeyList& keys, DramTiming& dram) {
  constexpr std::string_view kClocks = "memory clocks";
  keys.table("dram");
  keys.add("banks", &dram.banks, {1, 256, true}, "", "in one partition");
  keys.add("row_bytes", &dram.row_bytes, {256, 1 << 16, true}, "bytes", "a row, across the partition's bus");
  keys.add("reorder_window", &dram.reorder_window, {0, 1 << 16}, "transactions",
           "how far a row hit can jump the queue");
  keys.add("read_clocks", &dram.read_clocks, kShortDelay, kClocks, "CL");
  keys.add("activate_clocks", &dram.activate_clocks, kShortDelay, kClocks, "tRCD");
  keys.add("precharge_clocks", &dram.precharge_clocks, kShortDelay, kClocks, "tRP");
  keys.add("row_cycle_clocks", &dram.row_cycle_clocks, kShortDelay, kClocks, "tRC");
  keys.add("bank_to_bank_clocks", &dram.bank_to_bank_clocks, kShortDelay, kClocks, "tRRD");
  keys.add("shortest_write_clocks", &dram.shortest_write_clocks, kShortDelay, kClocks, "the bus's time for any write");
  keys.add("efficiency", &dram.efficiency, {0.01, 1}, "", "the time left by refresh and turning the bus round");
}

void add_tlb(KeyList& keys, std::string_view table, TlbTiming& tlb) {
  keys.table(table);
  keys.add("entries", &tlb.entries, {1, 1 << 16}, "", "pages that it holds");
  keys.add("page_bytes", &tlb.page_bytes, {4096, 1 << 30, true}, "bytes", "what one entry covers");
  keys.add("ways", &tlb.ways, {1, 64}, "", "entries in a set");
  keys.add("miss_cycles", &tlb.miss_cycles, kDelay, "cycles", "what a miss adds");
}

void add_texture(KeyList& keys, TextureTiming& texture) {
  keys.table("texture");
  keys.add("threads_per_core_cycle", &texture.threads_per_core_cycle, {1, 128}, "threads", "what one TEX takes");
  add_cache(keys, "texture.l1", texture.l1);
}

void add_texture_l2(KeyList& keys, TextureTiming& texture) {
  add_cache(keys, "texture.l2", texture.l2);
  keys.add("miss_latency", &texture.miss_latency, kDelay, "cycles", "beyond a global read's");
}

void add_l1(KeyList& keys, L1Timing& l1) {
  keys.table("l1");
  keys.add("bytes", &l1.bytes, {1024, 1 << 24}, "bytes", "with shared memory");
  keys.add("carve_outs", std::span<std::uint32_t>(l1.carve_outs), {0, 1 << 14}, "KB",
           "what shared memory can be given");
  keys.add("ways", &l1.ways, {1, 64}, "", "lines in a set");
  keys.add("latency", &l1.latency, kDelay, "cycles", "of a hit, beyond the operation's own");
  keys.add("request_cycles", &l1.request_cycles, kShortDelay, "cycles", "the port's time to ask for a line");
  keys.add("receive_sector_cycles", &l1.receive_sector_cycles, kShortDelay, "cycles", "its time for a sector read");
  keys.add("send_sector_cycles", &l1.send_sector_cycles, kShortDelay, "cycles", "its time for a sector written");
  keys.add("shortest_write_cycles", &l1.shortest_write_cycles, kShortDelay, "cycles", "its time for any write");
  keys.add("merge_lines", &l1.merge_lines, {1, 256}, "lines", "the latest writes, which can take in later ones");
  keys.add("merge_cycles", &l1.merge_cycles, kDelay, "cycles", "for how long they can");
  keys.add("backlog_cycles", &l1.backlog_cycles, kDelay, "cycles", "the work that the port's queue holds");
  keys.add("queue_cycles", &l1.queue_cycles, kDelay, "cycles", "the work that the crossbar holds for a slice");
}

void add_l2(KeyList& keys, L2Timing& l2) {
  constexpr std::string_view kCycles = "core cycles";
  keys.table("l2");
  keys.add("halves", &l2.halves, {1, 2}, "", "2 if an SM is wired to half of the slices");
  keys.add("ways", &l2.ways, {1, 64}, "", "lines in a set");
  keys.add("stripe_bytes", &l2.stripe_bytes, {128, 4096, true}, "bytes", "dealt to the slices in turn");
  keys.add("half_stripe_bytes", &l2.half_stripe_bytes, {4096, 1 << 24, true}, "bytes", "dealt to the halves");
  keys.add("latency", &l2.latency, kDelay, kCycles, "of a near hit, beyond a hit in the L1");
  keys.add("sector_cycles", &l2.sector_cycles, kShortDelay, kCycles, "a slice's time for a sector");
  keys.add("atomic_cycles", &l2.atomic_cycles, kShortDelay, kCycles, "its time for an atomic operation on one");
  keys.add("bridge_latency", &l2.bridge_latency, kDelay, kCycles, "to the far half and back");
  keys.add("bridge_request_cycles", &l2.bridge_request_cycles, kShortDelay, kCycles, "a bridge's time for a request");
  keys.add("bridge_sector_cycles", &l2.bridge_sector_cycles, kShortDelay, kCycles, "and for each sector");
  keys.add("bridge_partial_cycles", &l2.bridge_partial_cycles, kShortDelay, kCycles, "or for one written in part");
  keys.add("partial_lines", &l2.partial_lines, {1, 1 << 24}, "lines", "that can be written in part at once");
  keys.add("write_backlog_cycles", &l2.write_backlog_cycles, kDelay, "cycles", "the DRAM's work that stops writes");
}

void add_channel(KeyList& keys, ChannelTiming& channel) {
  constexpr std::string_view kClocks = "memory clocks";
  keys.table("channel");
  keys.add("latency", &channel.latency, kDelay, "core cycles", "what a miss adds to a hit in the L2");
  keys.add("activation_clocks", &channel.activation_clocks, kShortDelay, kClocks, "the least time for a closed row");
  keys.add("refresh_interval_clocks", &channel.refresh_interval_clocks, {100, 1'000'000}, kClocks, "tREFI");
  keys.add("efficiency", &channel.efficiency, {0.1, 1}, "", "the time left by refresh");
  keys.add("write_batch_bytes", &channel.write_batch_bytes, {32, 1 << 20}, "bytes", "writes that go out together");
  keys.add("turnaround_share", &channel.turnaround_share, {0, 16}, "", "what turning the bus round adds to a batch");
}

}  // namespace

std::vector<Key> timing_keys(Timing& timing) {
  KeyList keys;
  add_issue(keys, timing.front_end, timing.units);
  add_prices(keys, timing);
  add_shared(keys, timing.shared);
  add_constant(keys, timing.constant);
  add_launch(keys, timing.launch);
  add_texture(keys, timing.texture);

  keys.table("global");
  keys.add("coalescing", Choice(&timing.global.coalescing, {"in-order", "segments", "sectors"}),
           "how lanes share transactions");
  keys.add("path", Choice(&timing.global.path, {"uncached", "cached"}), "what lies between an SM and the DRAM");
  return std::move(keys.keys);
}

std::vector<Key> path_keys(Timing& timing, MemoryPath path) {
  KeyList keys;
  switch (path) {
    case MemoryPath::Uncached:
      add_interconnect(keys, timing.interconnect);
      add_dram(keys, timing.dram);
      add_tlb(keys, "tlb.l1", timing.tlb_l1);
      add_tlb(keys, "tlb.l2", timing.tlb_l2);
      add_texture_l2(keys, timing.texture);
      break;
    case MemoryPath::Cached:
      add_l1(keys, timing.l1);
      add_l2(keys, timing.l2);
      add_channel(keys, timing.channel);
      break;
  }
  return std::move(keys.keys);
}

}  // namespace warpsim::gpu
