#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpu/card.hpp"
#include "gpu/timing.hpp"
#include "ir/kernel.hpp"
#include "lower/kernel.hpp"
#include "timing/wait.hpp"

namespace warpsim::timing {

/// What an access needs besides a pipe.
enum class Route : std::uint8_t { None, Shared, Constant, Memory, Texture };
inline constexpr unsigned kRoutes = static_cast<unsigned>(Route::Texture) + 1;

Route route_of(ir::Space space);

/// What an operation does with its warp's groups of asynchronous copies.
struct AsyncGroups {
  bool commits = false;
  std::optional<std::uint8_t> waits_until;  ///< So many are left pending.
};

/// A machine operation with its price on one card: all that issuing it needs, looked up once.
struct Operation {
  gpu::OperationClass kind = gpu::OperationClass::Move;
  gpu::Pipe pipe = gpu::Pipe::Sp;
  bool may_use_sfu = false;   ///< A multiply, which goes to the SFUs when the SPs are busy.
  bool takes_a_pass = false;  ///< Over the banks of shared memory, even if it has no access.
  AsyncGroups groups;
  Route route = Route::None;  ///< As far as the code tells; a generic access may go elsewhere.
  Stall pause_reason = Stall::ArithmeticResult;
  std::uint8_t reads = 0;
  std::uint8_t writes = 0;
  std::uint32_t first_register = 0;  ///< In Code::registers: those read, then those written.
  std::uint32_t line = 0;            ///< Of the instruction cache.
  ir::Pc pc = 0;
  Cycles hold;     ///< Of its pipe.
  Cycles latency;  ///< Until its result.
  Cycles pause;    ///< Until its warp's next operation, however independent.
};

/// The operations [first, end).
struct Range {
  OperationId first = 0;
  OperationId end = 0;

  bool empty() const { return first == end; }
};

/// An operation that takes its addresses from an IR instruction.
struct AccessUser {
  OperationId operation = 0;
  lower::Access access;
};

/// A lowered kernel, laid out flat, with the tables that lead from what the engine tells to what the card issues.
struct Code {
  struct Block {
    Range all;
    Range tail;  ///< What follows its last timed instruction.
    bool predicated = false;
    bool ends_in_branch = false;
    std::vector<AccessUser> spills;
  };

  struct Instruction {
    /// If it depends on time: the operations since the last such one in its block, up to and including its own.
    Range lead_up;
    std::vector<AccessUser> users;
  };

  Code(const ir::Kernel& ir_kernel, const lower::Kernel& lowered, const gpu::Card& card);

  std::span<const lower::Register> reads_of(const Operation& operation) const {
    return {registers.data() + operation.first_register, operation.reads};
  }
  std::span<const lower::Register> writes_of(const Operation& operation) const {
    return {registers.data() + operation.first_register + operation.reads, operation.writes};
  }

  const ir::Kernel& kernel;
  std::vector<Operation> operations;
  std::vector<lower::Register> registers;
  std::vector<Block> blocks;              ///< As the IR's.
  std::vector<Instruction> instructions;  ///< As the IR's.
  std::uint32_t scoreboard_size = 0;
  std::uint32_t spill_bytes = 0;
};

/// Statements 5, 6 and 8: for how long a warp holds a pipe whose units each take `cycles` for one thread.
Cycles hold_of(const gpu::Card& card, gpu::Pipe pipe, double cycles);

}  // namespace warpsim::timing
