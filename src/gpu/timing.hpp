#pragma once

// The numbers and policies of the timing model; docs/cards.md lists their keys. Cycles are shader cycles unless a
// name says otherwise.

#include <array>
#include <cstddef>
#include <cstdint>

#include "gpu/compiler.hpp"

namespace warpsim::gpu {

/// The units of a back end. The G80 has only SPs and SFUs. What goes to `None` takes an issue slot and nothing more.
/// `Multiplier` is those of the SPs that can also multiply integers.
enum class Pipe : std::uint8_t { Sp, Multiplier, Integer, Double, Sfu, Tensor, LoadStore, None };
inline constexpr std::size_t kPipes = static_cast<std::size_t>(Pipe::None) + 1;

/// How many of each unit an SM has, besides its SPs and SFUs.
struct PipeUnits {
  std::uint32_t multiplier = 0;
  std::uint32_t integer = 0;
  std::uint32_t double_precision = 0;
  std::uint32_t tensor = 0;
  std::uint32_t load_store = 0;
};

struct Price {
  Pipe pipe = Pipe::Sp;
  double cycles = 0;          ///< What one unit of the pipe takes for one thread.
  std::uint32_t latency = 0;  ///< Until a dependent operation can issue; after a branch or a barrier, any operation.
};

enum class Scheduling : std::uint8_t {
  RoundRobin,  ///< The next ready warp after the one last issued.
  Greedy,      ///< The same warp while it is ready, and then the oldest.
};

struct FrontEndTiming {
  std::uint32_t clock_divider = 0;  ///< Back-end cycles in one of its own.
  Scheduling scheduling = Scheduling::RoundRobin;
  std::uint32_t warp_interval = 0;      ///< Between two issues of one warp, however independent.
  std::uint32_t divergence_cycles = 0;  ///< What a warp waits when it turns from one side of a branch to the other.
  std::uint32_t barrier_cycles = 0;     ///< Between two warps that a barrier lets go.
  double sfu_multiply_cycles = 0;  ///< What an SFU takes for a multiply that finds the SPs busy; zero if it cannot.
};

enum class Broadcast : std::uint8_t {
  OneWord,    ///< In each pass, only one word can go to several lanes.
  EveryWord,  ///< Lanes that want the same word never conflict.
};

struct SharedTiming {
  std::uint32_t banks = 0;          ///< Of 32 bits.
  std::uint32_t request_lanes = 0;  ///< Only lanes of one request can conflict.
  Broadcast broadcast = Broadcast::OneWord;
  double pass_cycles = 0;
  std::uint32_t latency = 0;         ///< Beyond that of the operation itself.
  std::uint32_t operand_cycles = 0;  ///< How much longer an operation holds its pipe if it reads shared memory.
  double replay_cycles = 0;  ///< For how long a repeat of the operation holds its pipe; zero if only the banks repeat.
  std::uint32_t atomic_cycles = 0;   ///< For each lane that must wait its turn at one address.
  std::uint32_t backlog_cycles = 0;  ///< An access can issue while those before it need no longer than this.
  /// Not zero if the banks are also the L1's: then global accesses take passes too, each for so many lines at most. So
  /// do shuffles, and accesses that no lane takes part in.
  std::uint32_t l1_lines_per_pass = 0;
};

struct CacheTiming {
  std::uint32_t bytes = 0;
  std::uint32_t line_bytes = 0;
  std::uint32_t ways = 0;
  std::uint32_t latency = 0;  ///< Of a hit, beyond that of the operation itself.
};

/// Constants and code have a first level each in the SM, and share a second in the TPC and a third for the chip.
struct ConstantTiming {
  CacheTiming l1;
  CacheTiming instruction_l1;
  CacheTiming l2;
  CacheTiming l3;
  std::uint32_t miss_latency = 0;     ///< Beyond that of a global read.
  double pass_cycles = 0;             ///< How much longer the pipe is held for each further address.
  std::uint32_t operation_bytes = 0;  ///< The mean size of a machine operation.
};

enum class Coalescing : std::uint8_t {
  InOrder,   ///< Lane k of a half-warp must take word k of an aligned run, or each lane goes alone.
  Segments,  ///< One transaction for each aligned segment that a half-warp touches, cut down to the part in use.
  Sectors,   ///< One transaction for each 32-byte sector that the warp touches.
};

enum class MemoryPath : std::uint8_t {
  Uncached,  ///< From the SM straight to a partition's DRAM; only textures have caches.
  Cached,    ///< Through an L1 in the SM and an L2 in slices.
};

struct GlobalTiming {
  Coalescing coalescing = Coalescing::InOrder;
  MemoryPath path = MemoryPath::Uncached;
};

/// The way from an SM to the partitions and back.
struct InterconnectTiming {
  std::uint32_t core_cycles = 0;  ///< There and back, without the DRAM's own time.
  double transaction_cycles = 0;  ///< Between two transactions of one SM.
  double tpc_bytes_per_cycle = 0;
  std::uint32_t backlog_cycles = 0;  ///< An SM issues no access while those before it need longer than this to leave.
  std::uint32_t stripe_bytes = 0;    ///< Memory is dealt to the partitions in stripes of this size.
  std::uint32_t queue_cycles = 0;    ///< How much work a partition's queue holds.
  std::uint32_t atomic_cycles = 0;   ///< Between two atomic operations on one address.
};

/// One partition's DRAM. Clocks are those of the memory.
struct DramTiming {
  std::uint32_t banks = 0;
  std::uint32_t row_bytes = 0;
  std::uint32_t reorder_window = 0;       ///< A transaction can join an open row from so many places back in the queue.
  std::uint32_t read_clocks = 0;          ///< CL: from a read to its data.
  std::uint32_t activate_clocks = 0;      ///< tRCD: from opening a row to its first access.
  std::uint32_t precharge_clocks = 0;     ///< tRP: closing a row.
  std::uint32_t row_cycle_clocks = 0;     ///< tRC: between two rows of one bank.
  std::uint32_t bank_to_bank_clocks = 0;  ///< tRRD: between two rows of any banks.
  double shortest_write_clocks = 0;       ///< What a write holds the bus for, however small.
  double efficiency = 0;                  ///< The share of its time left after refresh and turning the bus round.
};

struct TlbTiming {
  std::uint32_t entries = 0;
  std::uint32_t page_bytes = 0;
  std::uint32_t ways = 0;
  std::uint32_t miss_cycles = 0;
};

struct TextureTiming {
  std::uint32_t threads_per_core_cycle = 0;
  CacheTiming l1;                  ///< In each TPC.
  CacheTiming l2;                  ///< In each partition.
  std::uint32_t miss_latency = 0;  ///< Beyond that of a global read.
};

/// An SM's L1, and its port on the crossbar.
struct L1Timing {
  std::uint32_t bytes = 0;                     ///< With shared memory, which is carved out of it.
  std::array<std::uint32_t, 10> carve_outs{};  ///< What shared memory can be given, in KB, in ascending order.
  std::uint32_t ways = 0;
  std::uint32_t latency = 0;  ///< Of a hit, beyond that of the operation itself.
  double request_cycles = 0;  ///< To ask for a line.
  double receive_sector_cycles = 0;
  double send_sector_cycles = 0;
  double shortest_write_cycles = 0;
  std::uint32_t merge_lines = 0;     ///< So many of the latest writes can take in later ones to the same sectors,
  std::uint32_t merge_cycles = 0;    ///< until so long after their turn at the port.
  std::uint32_t backlog_cycles = 0;  ///< An SM issues no access while those before it need longer than this to leave.
  std::uint32_t queue_cycles = 0;    ///< How much work the crossbar holds for a slice.
};

/// There is a slice for each of the card's memory partitions, and it takes one request a cycle. Cycles are the core's.
struct L2Timing {
  std::uint32_t halves = 0;
  std::uint32_t ways = 0;
  std::uint32_t stripe_bytes = 0;       ///< Dealt to the slices of a half in turn.
  std::uint32_t half_stripe_bytes = 0;  ///< Dealt to the halves.
  std::uint32_t latency = 0;            ///< Of a hit in the near half, beyond that of a hit in the L1.
  double sector_cycles = 0;
  double atomic_cycles = 0;  ///< For each sector, and for each lane that must wait its turn.
  std::uint32_t bridge_latency = 0;
  double bridge_request_cycles = 0;
  double bridge_sector_cycles = 0;
  double bridge_partial_cycles = 0;        ///< For a sector that needs a mask of its bytes.
  std::uint32_t partial_lines = 0;         ///< So many can be written in part before one is completed from the DRAM.
  std::uint32_t write_backlog_cycles = 0;  ///< A slice takes no write while its channel has more work than this.
};

/// One channel of stacked DRAM. Clocks are those of the memory.
struct ChannelTiming {
  std::uint32_t latency = 0;     ///< What a miss adds to a hit in the L2, in the core's cycles.
  double activation_clocks = 0;  ///< The least that an access to a closed row takes of the channel's time.
  std::uint32_t refresh_interval_clocks = 0;
  double efficiency = 0;  ///< The share of its time that refresh leaves.
  std::uint32_t write_batch_bytes = 0;
  double turnaround_share = 0;  ///< What turning the bus round and back adds to a batch.
};

struct LaunchTiming {
  std::uint32_t cycles = 0;             ///< What even an empty launch takes, before its first block.
  double block_interval = 0;            ///< Between two blocks that start anywhere on the chip.
  std::uint32_t sm_block_interval = 0;  ///< Between two that start on one SM.
  std::uint32_t block_cycles = 0;       ///< From when a block gets its place until its first warp can issue.
  std::uint32_t warp_cycles = 0;        ///< Between the starts of a block's warps.
  bool frees_warps = false;  ///< A warp gives up its seat and registers when it ends, and not when its block does.
};

struct Timing {
  FrontEndTiming front_end;
  PipeUnits units;
  std::array<Price, kOperationClassCount> prices;
  SharedTiming shared;
  ConstantTiming constant;
  GlobalTiming global;
  LaunchTiming launch;
  TextureTiming texture;  ///< Its `l2` and `miss_latency` are of MemoryPath::Uncached alone.

  // Of MemoryPath::Uncached.
  InterconnectTiming interconnect;
  DramTiming dram;
  TlbTiming tlb_l1;
  TlbTiming tlb_l2;

  // Of MemoryPath::Cached.
  L1Timing l1;
  L2Timing l2;
  ChannelTiming channel;

  const Price& price_of(OperationClass kind) const { return prices[static_cast<std::size_t>(kind)]; }
};

struct Card;

/// How many units of the pipe one SM has.
std::uint32_t units_of(const Card& card, Pipe pipe);

}  // namespace warpsim::gpu
