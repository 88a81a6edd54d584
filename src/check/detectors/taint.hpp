#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "check/detectors/definedness.hpp"
#include "check/scene.hpp"

namespace warpsim::check {

/// Where an undefined value came from.
struct Cause {
  ir::Pc source = 0;  ///< A read of uninitialised memory, or a shuffle from a lane that took no part.
  bool is_shuffle = false;
  std::optional<ir::Pc> use;  ///< The first instruction that did more than move it.
  unsigned thread = 0;        ///< That ran `source`.
  ir::Space space = ir::Space::Global;
  std::uint64_t address = 0;  ///< Or the shuffle's lane.
};

struct Taint {
  std::uint64_t undefined = 0;
  Cause cause;
};

/// Follows undefined values through the registers of one warp, which is traced only while it holds any.
///
/// Compilers compute with values that they then discard, so arithmetic alone is no finding. It becomes one when the
/// result decides a branch or an address, or leaves the block.
class WarpTaint {
 public:
  explicit WarpTaint(const Scene& scene) : scene_(&scene) {}

  /// Null if the operand is defined.
  const Taint* find(const ir::Operand& operand, unsigned lane) const;
  LaneMask lanes_of(const ir::Operand& operand) const;
  void set(const events::Warp& warp, const ir::Operand& destination, unsigned lane, Taint taint);

  void on_instruction(const events::Site& arrival);
  void on_warp_sync(std::span<const events::Site> sites);

  /// The undefined value has had an effect at `site`.
  void report(const Cause& cause, const events::Site& site, unsigned lane) const;

 private:
  struct Holder {
    LaneMask lanes = 0;
    std::array<Taint, kWarpSize> taints;
  };

  events::Site pass_guard(events::Site site, const ir::Operand& guard) const;
  void check_operands(const events::Site& site, const ir::Instruction& instruction) const;
  void pass_through_frame(const events::Site& site, const ir::Instruction& instruction);
  void pass_through_call(const events::Site& site, const ir::Instruction& instruction, unsigned lane);
  void move_variable(std::uint32_t from, std::optional<std::uint32_t> to, unsigned lane);
  Cause used_at(Cause cause, const events::Site& site, unsigned lane) const;
  void compute(const events::Site& site, const ir::Instruction& instruction, unsigned lane);
  void shuffle(std::span<const events::Site> sites, LaneMask present);
  void reduce(std::span<const events::Site> sites);
  void clear(const ir::Operand& destination, LaneMask lanes);
  void drop_dead(const events::Site& site);

  const Scene* scene_;
  std::map<std::uint64_t, Holder> holders_;  ///< The registers, arguments and results that some lane has tainted.
  std::vector<Bits> sources_;
  std::vector<Taint> results_;
};

}  // namespace warpsim::check
