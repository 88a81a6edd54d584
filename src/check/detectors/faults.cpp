#include "check/detectors/faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "check/wording.hpp"

namespace warpsim::check {
namespace {

using exec::Waiter;
using results::FindingKind;

constexpr std::size_t kMostPlaces = 4;

/// All the threads that wait at one instruction.
struct Crowd {
  Waiter first;
  std::uint64_t threads = 0;
};

/// Those that spin come first, since the others mostly wait for them.
std::vector<Crowd> crowds_of(const std::vector<Waiter>& waiters) {
  std::map<std::pair<bool, ir::Pc>, Crowd> by_place;
  for (const Waiter& waiter : waiters) {
    Crowd& crowd = by_place.try_emplace({waiter.reason != Waiter::Reason::Spin, waiter.pc}, waiter).first->second;
    crowd.threads += count_lanes(waiter.lanes);
  }
  std::vector<Crowd> crowds;
  for (const auto& [place, crowd] : by_place) {
    if (crowds.size() < kMostPlaces) crowds.push_back(crowd);
  }
  return crowds;
}

std::string wait_of(const Waiter& waiter) {
  switch (waiter.reason) {
    case Waiter::Reason::Barrier:
      return fmt::format("wait at barrier {}", waiter.subject);
    case Waiter::Reason::WarpSync:
      return fmt::format("wait for the lanes {:#010x} of the mask", waiter.subject);
    case Waiter::Reason::ClusterBarrier:
      return "wait at the cluster's barrier";
    case Waiter::Reason::Spin:
      break;
  }
  return waiter.subject != 0 ? "wait for a value that nobody will write" : "loop that nothing will end";
}

/// The test that keeps a loop going, if it stands on another line than the read that it repeats.
std::optional<ir::Pc> loop_test_of(const ir::Kernel& kernel, ir::Pc read) {
  const ir::BasicBlock& block = kernel.blocks[kernel.block_of[read]];
  if (block.loop_header == ir::kNoBlock) return std::nullopt;
  for (ir::BlockId id = block.loop_header; id < block.loop_end; ++id) {
    const auto leaves = [&](ir::BlockId next) { return next < block.loop_header || next >= block.loop_end; };
    if (std::ranges::none_of(kernel.blocks[id].successors, leaves)) continue;
    const ir::Pc test = kernel.blocks[id].end_pc - 1;
    const std::uint32_t line = kernel.instructions[test].location.line;
    if (line != 0 && line != kernel.instructions[read].location.line) return test;
    break;
  }
  return std::nullopt;
}

/// The engine's message starts with the line and the thread, which a finding gives by itself.
std::string cause_of(const exec::Fault& fault) {
  constexpr std::string_view kEndOfThread = "): ";
  const std::string message = fault.what();
  const std::size_t end = message.find(kEndOfThread);
  return end == std::string::npos ? message : message.substr(end + kEndOfThread.size());
}

results::Finding finding_of(const Scene& scene, const std::vector<Crowd>& crowds) {
  const auto location = [&](const Waiter& waiter, ir::Pc pc, std::string action) {
    return scene.location(pc, std::move(action), waiter.block, waiter.warp * kWarpSize + first_lane(waiter.lanes));
  };
  std::vector<results::FindingLocation> locations;
  std::uint64_t threads = 0;
  for (const Crowd& crowd : crowds) {
    const std::string others = crowd.threads > 1 ? fmt::format(" ({} in all)", counted(crowd.threads, "thread")) : "";
    locations.push_back(location(crowd.first, crowd.first.pc, wait_of(crowd.first) + others));
    threads += crowd.threads;
  }

  const Waiter& first = crowds.front().first;
  const std::string message =
      fmt::format("the launch can never finish: {} would wait for ever", counted(threads, "thread"));
  if (first.reason != Waiter::Reason::Spin) {
    return scene.finding(message, std::move(locations),
                         "each barrier or mask here counts on threads that are waiting at another");
  }
  if (const auto test = loop_test_of(scene.kernel(), first.pc)) {
    locations.insert(locations.begin() + 1, location(first, *test, "the loop's test, made"));
  }
  results::Finding finding = scene.finding(
      message, std::move(locations),
      "look for a path that keeps a lock, a flag that is never set, or a wait for a block that cannot start yet");
  scene.name_memory(finding, ir::Space::Global, first.subject);
  return finding;
}

}  // namespace

void report_deadlock(const Scene& scene, const exec::Fault& fault) {
  const std::vector<Crowd> crowds = crowds_of(fault.waiters);
  if (crowds.empty()) return report_fault(scene, fault);
  const Waiter& first = crowds.front().first;
  const FindingKind kind = first.reason == Waiter::Reason::Spin ? FindingKind::Deadlock : FindingKind::Barrier;
  Reporter::Key key = scene.key(kind, first.pc);
  std::get<2>(key) = crowds.size();  // it says more than a finding of a barrier at the same place
  scene.process.reporter.report(key, 1, [&] { return finding_of(scene, crowds); });
}

void report_fault(const Scene& scene, const exec::Fault& fault) {
  FindingKind kind{};
  switch (fault.kind) {
    case exec::FaultKind::IllegalAddress:
    case exec::FaultKind::InvalidAddressSpace:
    case exec::FaultKind::InvalidPc:
    case exec::FaultKind::StackOverflow:
      kind = FindingKind::OutOfBounds;
      break;
    case exec::FaultKind::MisalignedAddress:
      kind = FindingKind::Misaligned;
      break;
    case exec::FaultKind::Deadlock:
      kind = FindingKind::Deadlock;
      break;
    default:
      return;
  }
  scene.process.reporter.report(scene.key(kind, fault.pc), 1, [&] {
    return scene.finding(cause_of(fault), {scene.location(fault.pc, "fault raised", fault.block, fault.thread)}, "");
  });
}

}  // namespace warpsim::check
