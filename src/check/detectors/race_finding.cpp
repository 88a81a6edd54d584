#include "check/detectors/race_finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "check/wording.hpp"

namespace warpsim::check {
namespace {

/// A kernel's access is known by its instruction, and a copy by the host's calls.
std::uint64_t identity_of(const Race::Side& side) {
  const Origin& origin = side.origin;
  if (origin.kernel == nullptr) return side.run.work->stack.hash();
  return reinterpret_cast<std::uint64_t>(&origin.kernel->instructions[origin.pc]);
}

std::string noun_of(const Race::Side& side) {
  const Manner& manner = side.origin.manner;
  if (side.origin.kernel == nullptr) {
    return fmt::format("{} by {}", manner.writes() ? "write" : "read", side.run.work->what);
  }
  if (manner.action > Manner::Action::Write) return "atomic update";
  if (manner.is_asynchronous) return "asynchronous copy";
  return manner.writes() ? "write" : "read";
}

std::string with_article(const std::string& noun) { return (noun.starts_with('a') ? "an " : "a ") + noun; }

struct Diagnosis {
  std::string where;
  std::string help;
};

Diagnosis diagnose(const Race& race) {
  const auto& [earlier, later] = std::tie(race.earlier, race.later);
  if (&earlier.run != &later.run) {
    const std::string& first = earlier.run.work->where;
    return {fmt::format("in {}", first),
            fmt::format("nothing makes {} wait for {}: record an event after the one and have the other wait for it "
                        "(cudaStreamWaitEvent, or an edge in a graph), or put both in one stream",
                        later.run.work->where, first)};
  }
  if (earlier.moment.time == Record::kInFlight) {
    return {"that may still be under way",
            "the thread that starts a copy must wait for it; other threads then need a barrier after that wait"};
  }

  const Manner& first = earlier.origin.manner;
  const Manner& second = later.origin.manner;
  const bool is_one_line = earlier.origin.kernel->instructions[earlier.origin.pc].location.line ==
                           later.origin.kernel->instructions[later.origin.pc].location.line;
  const std::string_view or_atomic = is_one_line ? "; for threads that update one place, use an atomic" : "";

  if (earlier.moment.block != later.moment.block) {
    if (first.is_strong() && second.is_strong() && std::min(first.scope, second.scope) < ir::Scope::Gpu) {
      return {"in another block", "an atomic is atomic only within its scope: give both the scope of the device"};
    }
    if (race.region == nullptr) {
      return {"in another block", fmt::format("put cluster.sync() between them{}", or_atomic)};
    }
    return {"in another block",
            fmt::format("__syncthreads() does not order blocks: use two launches, or pass an atomic flag with "
                        "__threadfence() before it is set and after it is seen{}",
                        or_atomic)};
  }
  if (earlier.moment.thread / kWarpSize != later.moment.thread / kWarpSize) {
    return {"in another warp", fmt::format("put __syncthreads() between them{}", or_atomic)};
  }
  return {"in another lane of the warp",
          fmt::format("lanes need not move in step, volatile or not: put __syncthreads() between them, or __syncwarp() "
                      "if no other warp takes part{}",
                      or_atomic)};
}

results::Finding finding_of(const Race& race, const Scene* scene) {
  Diagnosis diagnosis = diagnose(race);
  results::Finding finding{.help = std::move(diagnosis.help)};
  for (const Race::Side* side : {&race.later, &race.earlier}) {
    const bool is_kernel = side->origin.kernel != nullptr;
    if (is_kernel) finding.locations.push_back(location_of(*side));
    finding.host_traces.push_back(trace_of(*side->run.work, is_kernel ? "" : noun_of(*side)));
  }
  if (&race.earlier.run == &race.later.run) finding.host_traces.pop_back();
  if (race.region != nullptr) {
    name_region(finding, *race.region, race.address);
  } else {
    scene->name_memory(finding, ir::Space::Shared, race.address);
  }
  finding.message = fmt::format("{} races with {} {}, on {}", noun_of(race.later), with_article(noun_of(race.earlier)),
                                diagnosis.where, finding.memory ? noun_for(*finding.memory) : "shared memory");
  return finding;
}

}  // namespace

results::FindingLocation location_of(const Race::Side& side) {
  results::FindingLocation location = location_in(*side.origin.kernel, side.origin.pc, noun_of(side));
  location.block = side.run.grid.position_of(side.moment.block - side.run.first_block);
  location.thread = side.run.block.position_of(side.moment.thread);
  return location;
}

void report_race(const Race& race, Reporter& reporter, const Scene* scene) {
  const auto [low, high] = std::minmax({identity_of(race.earlier), identity_of(race.later)});
  reporter.report({results::FindingKind::Race, low, high}, 1, [&] { return finding_of(race, scene); });
}

}  // namespace warpsim::check
