#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "timing/chip/texture_unit.hpp"
#include "timing/memory/constant_cache.hpp"
#include "timing/simulation.hpp"
#include "timing/sm/back_end.hpp"
#include "timing/sm/front_end.hpp"
#include "timing/sm/register_file.hpp"
#include "timing/sm/shared_memory.hpp"
#include "timing/sm/warp.hpp"

namespace warpsim::timing {

/// Statement 2: a Streaming Multiprocessor is a front end that issues and a back end that computes, with registers
/// and shared memory. Later chips have several such pairs in an SM, each with its own share of the warps.
class Sm {
 public:
  Sm(std::uint32_t index, Simulation& simulation, TextureUnit& tex, ConstantCache& tpc_constants);
  Sm(const Sm&) = delete;
  Sm& operator=(const Sm&) = delete;

  /// Gives one of its places to a block, and returns the warps there, for the caller to bind to the engine and start.
  std::span<Warp> admit(std::uint32_t place, Cycles now);
  void start(Warp& warp, Cycles first_issue);
  /// Takes an ended block away. Returns whether another can start in its place at once; if not, the place is kept
  /// spare.
  bool dismiss(std::uint32_t place, Cycles now);
  /// A spare place, if the warps that have ended leave room for another block.
  std::optional<std::uint32_t> take_spare_place();

  /// Issues until a cluster finishes or its cycle passes `limit`. The other SMs stand at `horizon` or later, so beyond
  /// that it stops before any operation that they could notice. Returns how many operations it issued.
  std::uint64_t run(Cycles horizon, Cycles limit);

  /// Lets the cluster's parked warps go on, on whichever SM, if what they wait for has come.
  void release(ResidentCluster& cluster, Cycles now);

  /// Adds its use to the profile.
  void report(results::LaunchProfile& profile) const;

 private:
  struct Scheduler {
    FrontEnd front_end;
    BackEnd back_end;
    std::uint32_t running = 0;  ///< Warps.
  };

  /// What an operation's accesses add to its price.
  struct Service {
    Wait result;
    Cycles hold;
    Cycles replays;
  };

  bool has_room() const;
  Scheduler& earliest();
  Cycles free_at(Route route) const;
  void issue(Scheduler& scheduler, Warp& warp, Cycles now);
  void blame_idle_slots(const Scheduler& scheduler, const Warp& warp, gpu::Pipe pipe, Cycles now);
  void serve(Warp& warp, const Operation& operation, const Access& access, Cycles now, Service& service);
  void prepare(Warp& warp, Wait wait, Cycles now);
  Cycles fetch(std::uint32_t line, Cycles now);
  void retire(Warp& warp, Cycles now);

  std::uint32_t index_;
  Simulation& simulation_;
  const Code& code_;
  const gpu::Timing& timing_;
  PipelineLog* log_;
  std::vector<Scheduler> schedulers_;
  std::vector<Warp> warps_;
  RegisterFile registers_;
  SharedMemory shared_;
  ConstantCache constants_;
  ConstantCache instructions_;
  TextureUnit& tex_;
  std::array<OperationId, kRoutes> last_on_route_{};

  results::SmUse use_;
  Ticks tex_busy_;
  std::uint32_t resident_blocks_ = 0;
  std::vector<std::uint32_t> spare_places_;
  Cycles active_since_;
};

}  // namespace warpsim::timing
