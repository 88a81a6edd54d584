#pragma once

// What the detectors share: the state of the process, and that of one launch.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/analysis/kernel_facts.hpp"
#include "check/order/work_order.hpp"
#include "check/reporter.hpp"
#include "check/shadow/regions.hpp"
#include "events/observer.hpp"
#include "results/finding.hpp"

namespace warpsim::check {

struct Process {
  Reporter reporter;
  Origins origins;
  WorkOrder works;
  Regions regions;
  bool has_faulted = false;  ///< After which CUDA refuses every call, and so nothing can be freed.
};

/// The memory that an access falls in.
struct Target {
  Shadow* shadow = nullptr;        ///< Null for local memory.
  const Region* region = nullptr;  ///< Null for shared and local memory.
};

struct Scene {
  Process& process;
  const Run& run;
  KernelFacts& facts;
  std::vector<std::uint64_t> module_variables;
  Dim3 cluster;
  std::uint32_t dynamic_shared_bytes = 0;

  const ir::Kernel& kernel() const { return facts.kernel(); }
  const ir::Instruction& instruction(ir::Pc pc) const { return kernel().instructions[pc]; }

  /// For a finding that is one and the same wherever an instruction raises it.
  Reporter::Key key(results::FindingKind kind, ir::Pc pc) const {
    return {kind, reinterpret_cast<std::uint64_t>(&instruction(pc)), 0};
  }

  Reporter::Key key(results::FindingKind kind, const events::Site& site, unsigned lane) const {
    return key(kind, place_of(site, lane));
  }

  /// The instruction that the user would look for: the lane's own, or its call into a function of the toolkit.
  ir::Pc place_of(const events::Site& site, unsigned lane) const;

  results::FindingLocation location(ir::Pc pc, std::string action, std::uint64_t block,
                                    std::optional<unsigned> thread) const;
  results::FindingLocation location(const events::Site& site, unsigned lane, std::string action) const;

  /// A finding with the launch's host stack.
  results::Finding finding(std::string message, std::vector<results::FindingLocation> locations,
                           std::string help) const;

  /// Says in the finding which variable or allocation holds an address.
  void name_memory(results::Finding& finding, ir::Space space, std::uint64_t address) const;
};

}  // namespace warpsim::check
