#pragma once

// What the engine tells of a launch: one call for a warp, never one for each lane. `pc` indexes the ir::Kernel, which
// has whatever else there is to know about the instruction.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/lanes.hpp"
#include "ir/instruction.hpp"

namespace warpsim::events {

struct Block {
  std::uint64_t index = 0;  ///< In the grid; x runs fastest.
  std::uint32_t slot = 0;   ///< Small, distinct among the launch's resident blocks, and used again after this one ends.
  std::uint32_t rank = 0;   ///< In its cluster, whose blocks have consecutive slots.
  std::span<std::byte> shared;
};

/// Thread `32 * index + lane` of a block.
class Warp {
 public:
  /// An operand's bits in one lane, valid for the sources of the instruction being told. A predicate gives 0 or 1.
  virtual std::uint64_t value_of(const ir::Operand& operand, unsigned lane) const = 0;
  /// The pc of a lane's call at a depth below its own; 0 is the call that the kernel itself made.
  virtual std::uint32_t call_at(std::uint32_t call_depth, unsigned lane) const = 0;

  const Block* block = nullptr;
  std::uint32_t index = 0;
  LaneMask alive = 0;           ///< The threads that exist and have not exited.
  std::uint32_t depth = 0;      ///< How many calls deep the running lanes are.
  std::uint32_t frame = 0;      ///< The local address of their function's frame.
  mutable bool traced = false;  ///< An observer sets this to hear `on_instruction`. It is false when a block starts.

 protected:
  ~Warp() = default;
};

/// Some lanes of a warp at one instruction.
struct Site {
  const Warp* warp = nullptr;
  std::uint32_t pc = 0;
  LaneMask lanes = 0;
};

enum class AccessKind : std::uint8_t { Load, Store, Atomic };

/// How the addresses of the active lanes of one half-warp lie.
struct HalfWarp {
  enum class Shape : std::uint8_t { Idle, Uniform, Contiguous, Scattered };
  Shape shape = Shape::Idle;
  std::uint64_t base = 0;  ///< Uniform: the address. Contiguous: what lane 0 of the half has, or would have if active.
};

/// An instruction that touches several spaces, blocks or runs of memory is told as several accesses.
struct Access {
  Site site;
  AccessKind kind = AccessKind::Load;
  ir::Space space = ir::Space::Global;  ///< Global, Shared, Local or Const. Generic addresses are resolved.
  std::uint32_t size = 0;               ///< Bytes for each lane.
  const Block* owner = nullptr;         ///< Whose shared memory it is: the warp's own block, or one of its cluster.
  /// One for each of the 32 lanes: an offset in the block's shared or the thread's local memory, else an address.
  const std::uint64_t* addresses = nullptr;
  std::array<HalfWarp, 2> halves;
};

enum class MbarrierAction : std::uint8_t { Initialised, Arrived, PhaseCompleted, WaitSucceeded };

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_block_start(const Block& /*block*/) {}
  virtual void on_block_end(const Block& /*block*/) {}

  /// After the lanes ran [site.pc, end), which lies in one basic block. Told only if `wants_paths`.
  virtual void on_path(const Site& /*site*/, std::uint32_t /*end*/) {}
  /// Before each instruction of a traced warp, with all the lanes that come to it, whatever its guard says.
  virtual void on_instruction(const Site& /*site*/) {}

  /// Before the access is checked or done; reads of kernel parameters are not told. Returns the lanes that are to go
  /// ahead: the others load zero or store nothing, and raise no fault.
  virtual LaneMask on_access(const Access& access) { return access.site.lanes; }
  /// After an atomic access, with the lanes whose comparison held (all of them, if it has none).
  virtual void on_atomic_done(const Site& /*site*/, LaneMask /*written*/) {}
  /// A texture or surface instruction, once for each texel that its lanes touch. Its bytes cannot be refused.
  virtual void on_texels(const Access& /*access*/) {}

  virtual void on_fence(const Site& /*site*/) {}
  /// `cp.async` commits and waits, and their bulk forms.
  virtual void on_async_group(const Site& /*site*/) {}
  /// For one lane, on the barrier at `offset` in the shared memory of `owner`.
  virtual void on_mbarrier(const Site& /*site*/, MbarrierAction /*action*/, const Block& /*owner*/,
                           std::uint32_t /*offset*/) {}

  /// Before a warp-wide operation (`bar.warp.sync`, `shfl`, `vote`, `mma`, ...), once its members have met. If they
  /// met from several instructions, there is a site for each.
  virtual void on_warp_sync(std::span<const Site> /*sites*/) {}

  virtual void on_barrier_arrive(const Site& /*site*/, unsigned /*barrier*/) {}
  /// All that the barrier counts have arrived or exited, and those that waited go on.
  virtual void on_barrier_complete(const Block& /*block*/, unsigned /*barrier*/) {}
  virtual void on_cluster_arrive(const Site& /*site*/) {}
  virtual void on_cluster_complete(const Block& /*first*/) {}
  virtual void on_cluster_wait_done(const Site& /*site*/) {}

  virtual void on_exit(const Site& /*site*/) {}

  bool wants_paths = false;
};

}  // namespace warpsim::events
