#pragma once

// A kernel as one card's machine operations. They compute nothing: the engine executes the IR, and tells the timing
// model of each block that a warp enters and of each access that it makes. So lowering keeps three promises.
//
//  1. Block i here stands for block i of the IR, and work never moves from one block to another on the same path,
//     except for arithmetic, which needs no addresses.
//  2. An operation that touches memory names the IR instruction, in the same block, whose addresses it uses. An IR
//     access may be named twice (a wide one, split) or never (merged into a neighbour, or held in a register).
//  3. No access moves across an `ordered` operation, and those keep their order.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/compiler.hpp"

namespace warpsim::gpu {
struct Card;
}
namespace warpsim::ir {
struct Kernel;
}

namespace warpsim::lower {

using gpu::OperationClass;

/// A place in a warp's scoreboard: first the general registers, of 32 bits, then predicates and the other small files.
using Register = std::uint16_t;

/// The memory that an operation touches. On arithmetic it is an operand read straight from shared or constant memory.
struct Access {
  /// Not an access of the program: each lane touches byte `offset` of its own spill area, in local memory.
  static constexpr std::uint32_t kSpill = ~std::uint32_t{0};

  std::uint32_t pc = 0;      ///< the IR instruction that gives the space, the lanes and their addresses; or kSpill
  std::int32_t offset = 0;   ///< added to each of those addresses
  std::uint32_t bytes = 0;   ///< for each lane; 0 means as many as the IR's access has
  bool combined = false;     ///< an atomic whose lanes on one address go as one; in global memory they all have one
  std::uint8_t repeats = 1;  ///< of a shared access that is really a loop of several
};

struct Operation {
  OperationClass kind = OperationClass::Move;
  std::string_view mnemonic;  ///< for people; static storage
  std::uint32_t pc = 0;       ///< the IR instruction that it came from, hence its line of source
  /// The IR instruction's effect depends on time or on other warps (clock, atomic, volatile or ordered access, fence,
  /// barrier, call): it happens when this operation issues. Each such instruction has exactly one ordered operation.
  bool ordered = false;
  bool slow_integer = false;  ///< one of several that stand for a multiply, a division or a remainder
  bool subroutine = false;    ///< all such operations of the kernel share one copy of their code
  std::vector<Register> reads;
  std::vector<Register> writes;
  std::optional<Access> access;  ///< if the guard was false in every lane, the engine reports none
};

struct Block {
  std::vector<Operation> operations;  ///< in the order of issue; may be empty
  /// The branch round this block is gone, so it issues even if no lane enters it. It directly follows the block that
  /// branched, or the other side. After block b, a warp issues b + 1 with no lanes if that is predicated and is not the
  /// block that it enters next; and so on for b + 2. A predicated block holds no ordered operation but volatile
  /// accesses.
  bool predicated = false;
};

/// An instruction that the card never had. It is priced as docs/lowering.md says; `--strict` refuses it.
struct ForeignInstruction {
  std::string feature;   ///< "shuffle", "double precision"
  std::string since;     ///< the first compute capability that had it: "3.0"
  std::uint32_t pc = 0;  ///< its first use
};

struct Kernel {
  std::vector<Block> blocks;
  std::uint32_t registers = 0;        ///< general registers of a thread: what occupancy counts
  std::uint32_t scoreboard_size = 0;  ///< one more than the highest Register
  std::uint32_t spill_bytes = 0;      ///< a thread's local memory beyond what the IR asks for
  Register first_predicate = 0;       ///< where the general registers end
  Register first_scalar = 0;          ///< where the address or uniform registers begin
  std::vector<ForeignInstruction> foreign;
};

struct Options {
  /// As `-maxrregcount`: a thread spills rather than take more registers than this.
  std::optional<std::uint32_t> register_limit;
  /// As if every integer multiply, division and remainder were one operation.
  bool fast_integers = false;
};

/// The register count is that of the program's own machine code for this card, if it has any, and else an estimate.
/// Throws an Error if the card names a pass or an instruction set that does not exist.
Kernel lower(const ir::Kernel& kernel, const gpu::Card& card, const Options& options = {});

/// One line of a listing: "mad.f32 r3 = r1, r3, [memory]".
std::string describe(const Operation& operation, const Kernel& kernel);

/// Every block's operations, each with its class and the line of source that it came from.
std::string listing(const Kernel& lowered, const ir::Kernel& kernel);

}  // namespace warpsim::lower
