#pragma once

// What the timing model learns of a launch. These are raw counts: shares, rates and each source line's cost are
// derived from them. A cycle is a shader cycle, counted from the start of the launch.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/dim3.hpp"
#include "base/lanes.hpp"
#include "results/cause.hpp"
#include "results/listing.hpp"

namespace warpsim::results {

/// What became of an issue slot, which is one cycle of one warp scheduler; or why one warp did not get that slot.
enum class Stall : std::uint8_t {
  Issued,
  // A warp is ready, but the unit that it needs is not.
  SpBusy,
  IntegerBusy,
  DoubleBusy,
  SfuBusy,
  TensorBusy,
  SharedBusy,
  MemoryBusy,  ///< The load-store unit, or the queue behind it.
  TextureBusy,
  // Warps wait for a result.
  ArithmeticResult,
  SharedResult,
  ConstantResult,
  MemoryResult,
  TextureResult,
  // Warps wait for something else.
  Barrier,
  Branch,  ///< Also the fetch of the next instruction.
  Fence,   ///< Also stores that drain at the end of a warp.
  Sleep,
  NotPicked,  ///< Said of a warp, never of a slot: another warp was issued.
  NoWarp,     ///< The scheduler has no warp, or the launch is yet to reach it.
};
inline constexpr std::size_t kStalls = static_cast<std::size_t>(Stall::NoWarp) + 1;

/// A value for each enumerator.
template <class Enum, class Value, std::size_t kSize>
struct EnumArray {
  std::array<Value, kSize> values{};

  constexpr Value& operator[](Enum key) { return values[static_cast<std::size_t>(key)]; }
  constexpr const Value& operator[](Enum key) const { return values[static_cast<std::size_t>(key)]; }
};

using Slots = EnumArray<Stall, std::uint64_t, kStalls>;

/// One machine operation, over all the warps of a launch.
struct OperationCounts {
  std::uint64_t issues = 0;
  std::uint64_t lanes = 0;   ///< Active lanes, over all issues.
  std::uint64_t splits = 0;  ///< Of a branch: the issues whose lanes went different ways.

  /// The slots that it took, and the idle ones that it is to blame for: as the load whose result is awaited, the
  /// barrier, or the operation that holds a busy unit.
  Slots slots;

  // Of an access. A shared or constant access counts its passes as transactions.
  std::uint64_t transactions = 0;
  std::uint64_t fewest_transactions = 0;  ///< Had the same lanes' addresses been laid out at best.
  std::uint64_t bytes_wanted = 0;
  std::uint64_t bytes_moved = 0;

  // Of a global load, in the launch's first block alone.
  std::uint64_t lanes_watched = 0;
  std::uint64_t lanes_rereading = 0;  ///< Those that read a word that the block had read before.
};

/// One issue of an access: of the operation's issues, the first with the most transactions.
struct AccessSample {
  std::uint32_t operation = 0;
  LaneMask lanes = 0;
  std::uint32_t bytes = 0;  ///< For each lane.
  std::uint32_t transactions = 0;
  std::array<std::uint64_t, kWarpSize> addresses{};
};

struct SmUse {
  std::uint64_t blocks = 0;
  std::uint64_t issues = 0;
  std::uint64_t active_cycles = 0;  ///< Those in which it held a warp.
  std::uint64_t warp_cycles = 0;    ///< The lifetimes of its warps, added up.

  /// Cycles for which each unit was held. Where each scheduler has its own, the mean; where SMs share one, as they do
  /// a TEX, this SM's part.
  EnumArray<Unit, double, kUnits> busy_cycles;
};

struct PartitionUse {
  std::uint64_t transactions = 0;
  std::uint64_t bytes_read = 0;  ///< From DRAM itself, behind any cache.
  std::uint64_t bytes_written = 0;
  double busy_cycles = 0;
  double queued_cycles = 0;  ///< What its transactions waited for their turn, added up.
};

/// In transactions. A cache that the card lacks stays at zero.
struct CacheUse {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
};

/// Everything that one SM did over a window of cycles. What overlaps the window's ends may be given whole.
struct PipelineWindow {
  struct Warp {
    std::uint64_t block = 0;
    std::uint32_t index = 0;  ///< Within its block.
    std::uint32_t scheduler = 0;
  };

  struct Issue {
    std::uint64_t cycle = 0;
    std::uint32_t warp = 0;  ///< Indexes `warps`.
    std::uint32_t operation = 0;
    LaneMask lanes = 0;
    Unit unit = Unit::None;  ///< Where it went: a multiply has a choice.
    std::uint32_t busy_cycles = 0;
  };

  /// A warp's wait over the cycles [begin, end).
  struct Wait {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint32_t warp = 0;
    std::uint32_t operation = 0;  ///< The one that it waits to issue.
    Stall why = Stall::NotPicked;
  };

  std::uint32_t sm = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::vector<Warp> warps;
  std::vector<Issue> issues;  ///< In order of time.
  std::vector<Wait> waits;
};

struct BlockSpan {
  std::uint64_t block = 0;
  std::uint32_t sm = 0;
  std::uint64_t begin = 0;
  std::vector<std::uint64_t> warp_ends;
};

/// Spans are kept for no more of a launch's blocks than this, the first to start.
inline constexpr std::size_t kMostBlockSpans = 4096;

/// A launch whose figures are scaled up from a part of its blocks, or taken over from a launch like it.
struct Estimate {
  std::uint64_t blocks_timed = 0;
  double error = 0;  ///< The likely error of `cycles`, as a fraction.
};

/// The launch timed again with one cause taken away.
struct Replay {
  Cause without = Cause::BankConflicts;
  std::uint64_t cycles = 0;
};

struct LaunchProfile {
  std::shared_ptr<const Listing> listing;
  Dim3 grid;
  Dim3 block;
  std::uint32_t registers_per_thread = 0;
  std::uint32_t shared_bytes = 0;  ///< For each block: static and dynamic.
  std::uint32_t parameter_bytes = 0;
  std::uint32_t local_bytes = 0;  ///< For each thread, spills included.

  std::uint64_t cycles = 0;
  double seconds = 0;
  Slots slots;                              ///< Every slot of every scheduler of the chip, counted once.
  std::vector<OperationCounts> operations;  ///< As `listing->operations`.
  std::vector<AccessSample> accesses;
  std::vector<SmUse> sms;  ///< Those of one TPC are next to each other.
  std::vector<PartitionUse> partitions;
  CacheUse l1;
  CacheUse l2;
  CacheUse texture_cache;
  CacheUse constant_cache;
  std::optional<Estimate> estimate;

  // Only when asked for.
  std::optional<PipelineWindow> pipeline;
  std::vector<BlockSpan> block_spans;

  // What the device adds.
  std::uint64_t stream = 0;
  double start_seconds = 0;  ///< On the process's simulated clock.
  std::vector<Replay> replays;
};

/// Something other than a launch, on the process's simulated clock.
struct Activity {
  enum class Kind : std::uint8_t { CopyToDevice, CopyToHost, CopyOnDevice, Fill, Range, Routine };

  Kind kind = Kind::CopyToDevice;
  std::string name;         ///< Of an NVTX range, or of a library's routine, which is not timed.
  std::uint64_t track = 0;  ///< The stream; of a range, the host thread.
  std::uint64_t bytes = 0;
  double start_seconds = 0;
  double seconds = 0;
};

}  // namespace warpsim::results
