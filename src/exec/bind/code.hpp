#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "exec/cpu_level.hpp"
#include "exec/step.hpp"
#include "ir/kernel.hpp"
#include "ir/liveness.hpp"

namespace warpsim::exec {

/// The bytes that one lane of a register takes in its slot; 0 for a predicate.
constexpr unsigned lane_bytes_of(ir::Type type) {
  if (type == ir::Type::Pred) return 0;
  return ir::bytes_of(type) < 4 ? 4 : ir::bytes_of(type);
}

struct alignas(64) CacheLine {
  std::array<std::byte, 64> bytes;
};

/// A step whose operands need other steps around it.
struct Sequence {
  std::vector<Step> before;
  Step main;
  std::vector<Step> after;
};

/// A row that holds a special register for as long as a block runs.
struct SpecialRow {
  ir::Operand operand;
  unsigned lane_bytes = 4;
  Slot slot;
};

/// Which of a warp's two supplies of fuel a jump burns. Running out is how a loop gives others a turn.
enum class Loop : std::uint32_t {
  Plain,
  Polling,  ///< It reads something that other threads or time may change, so it may be waiting for them.
  None,     ///< The jump goes forwards.
};

/// The mode of a branch.
struct Jump {
  ir::Pc target = 0;
  Loop loop = Loop::None;
};

/// The mode of a block's barrier.
struct BarrierMode {
  ir::Operation reduction = ir::Operation::None;
  bool waits = true;
  bool is_syncthreads = false;  ///< Barrier 0, for the whole block, with nothing to reduce.
};

/// A kernel's steps, and the layout of the three banks that they work on.
struct Code {
  Code(const ir::Kernel& source, CpuLevel cpu) : kernel(source), liveness(source), level(cpu) {}

  const ir::Kernel& kernel;
  ir::Liveness liveness;
  CpuLevel level;

  std::vector<Step> steps;    ///< One for each pc.
  std::vector<Slot> members;  ///< For each pc of a warp-wide operation, the row that names its lanes.
  std::vector<Slot> registers;
  /// For a `Variable` that is not Local, its address in its own space; for a Local one, its offset in the frame.
  std::vector<std::uint64_t> variable_addresses;

  /// Warp-wide operations once more, with every operand copied through scratch rows: the same rows for the same
  /// mnemonic, so that lanes which meet from different instructions can run as one.
  std::map<ir::Pc, Sequence> rendezvous;

  std::uint32_t register_bytes = 0;
  std::uint32_t block_wide_bytes = 0;
  std::vector<CacheLine> constants;
  std::vector<SpecialRow> thread_rows;  ///< They depend on the thread alone.
  std::vector<SpecialRow> block_rows;   ///< They depend on the block.
  std::vector<SpecialRow> launch_rows;

  bool uses_reserved_shared = false;
  bool grows_stack = false;  ///< By recursion or `alloca`, past what the kernel's `stack_bytes` counts.
  bool has_loops = false;
  std::vector<bool> steering;  ///< See `find_steering_registers`.

  std::vector<std::shared_ptr<const void>> kept;
};

}  // namespace warpsim::exec
