#include "check/scene.hpp"

#include <utility>

#include "check/wording.hpp"

namespace warpsim::check {

ir::Pc Scene::place_of(const events::Site& site, unsigned lane) const {
  if (is_users(instruction(site.pc))) return site.pc;
  for (std::uint32_t depth = site.warp->depth; depth-- > 0;) {
    const ir::Pc call = site.warp->call_at(depth, lane);
    if (is_users(instruction(call))) return call;
  }
  return site.pc;
}

results::FindingLocation Scene::location(ir::Pc pc, std::string action, std::uint64_t block,
                                         std::optional<unsigned> thread) const {
  results::FindingLocation location = location_in(kernel(), pc, std::move(action));
  location.block = run.grid.position_of(block);
  if (thread) location.thread = run.block.position_of(*thread);
  return location;
}

results::FindingLocation Scene::location(const events::Site& site, unsigned lane, std::string action) const {
  return location(place_of(site, lane), std::move(action), site.warp->block->index,
                  site.warp->index * kWarpSize + lane);
}

results::Finding Scene::finding(std::string message, std::vector<results::FindingLocation> locations,
                                std::string help) const {
  return {.message = std::move(message),
          .locations = std::move(locations),
          .host_traces = {trace_of(*run.work)},
          .help = std::move(help)};
}

void Scene::name_memory(results::Finding& finding, ir::Space space, std::uint64_t address) const {
  if (space == ir::Space::Local) return;
  if (space != ir::Space::Shared) {
    if (const auto region = process.regions.at(address)) name_region(finding, *region, address);
    return;
  }
  for (const ir::Variable& variable : kernel().variables) {
    const std::uint64_t start = variable.is_dynamic ? kernel().dynamic_shared_start : variable.offset;
    const std::uint64_t bytes = variable.is_dynamic ? dynamic_shared_bytes : variable.bytes;
    if (variable.space == ir::Space::Shared && address - start < bytes) {
      finding.memory = {"shared", source_name(variable.name), bytes, static_cast<std::int64_t>(address - start)};
      return;
    }
  }
}

}  // namespace warpsim::check
