#include "exec/simt/warp_sync.hpp"

#include <algorithm>

namespace warpsim::exec {
namespace {

using Meeting = std::vector<Group*>;

/// The waiting groups that `first` needs, directly or through each other; none if some member is not among them.
Meeting gather(Warp& warp, Group& first) {
  Meeting meeting{&first};
  LaneMask present = first.lanes;
  LaneMask needed = first.awaited;
  for (std::size_t known = 0; known != meeting.size();) {
    known = meeting.size();
    warp.for_each_group([&](Group& group) {
      if (group.wait != Wait::WarpSync || (group.lanes & needed & ~present) == 0) return;
      meeting.push_back(&group);
      present |= group.lanes;
      needed |= group.awaited;
    });
  }
  return (needed & warp.alive & ~present) == 0 ? meeting : Meeting();
}

/// Lanes may meet from different instructions only if these are the same operation.
bool can_run_as_one(const Code& code, const Meeting& meeting) {
  const ir::Pc pc = meeting.front()->pc;
  const ir::Instruction& first = code.kernel.instructions[pc];
  return std::ranges::all_of(meeting, [&](const Group* group) {
    if (group->pc == pc) return true;
    const bool can_meet = first.opcode == ir::Opcode::WarpSync || code.rendezvous.contains(pc);
    return can_meet && ir::mnemonic(code.kernel.instructions[group->pc]) == ir::mnemonic(first);
  });
}

void execute(Warp& warp, const Meeting& meeting) {
  const Code& code = *warp.code;
  const ir::Pc pc = meeting.front()->pc;
  LaneMask lanes = 0;
  for (const Group* group : meeting) lanes |= group->lanes;
  if (!code.rendezvous.contains(pc)) return code.steps[pc].run(code.steps[pc], warp, lanes);

  for (const Group* group : meeting) {
    for (const Step& step : code.rendezvous.at(group->pc).before) step.run(step, warp, group->lanes);
  }
  const Step& main = code.rendezvous.at(pc).main;
  main.run(main, warp, lanes);
  for (const Group* group : meeting) {
    for (const Step& step : code.rendezvous.at(group->pc).after) step.run(step, warp, group->lanes);
  }
}

void hold(Warp& warp, const Meeting& meeting) {
  std::vector<events::Site> sites;
  if (warp.observer != nullptr) {
    for (const Group* group : meeting) sites.push_back({&warp, group->pc, group->lanes});
    warp.observer->on_warp_sync(sites);
  }
  execute(warp, meeting);
  for (const events::Site& site : sites) {
    if (warp.observer->wants_paths) warp.observer->on_path(site, site.pc + 1);
  }
  for (Group* group : meeting) {
    group->wait = Wait::None;
    ++group->pc;
  }
}

}  // namespace

LaneMask members_of(const Warp& warp, const Step& step, LaneMask lanes) {
  const auto* masks = warp.row<LaneMask>(warp.code->members[step.pc]);
  LaneMask members = 0;
  for (const unsigned lane : EachLane(lanes)) members |= masks[lane];
  return members & warp.alive;
}

void wait_for_members(Warp& warp, const Step& step) {
  // Lanes with different masks are different meetings, and one must not wait for the other's members.
  const auto* masks = warp.row<LaneMask>(warp.code->members[step.pc]);
  while (warp.current.lanes != 0) {
    const LaneMask members = masks[first_lane(warp.current.lanes)];
    LaneMask alike = 0;
    for (const unsigned lane : EachLane(warp.current.lanes)) alike |= masks[lane] == members ? lane_bit(lane) : 0;
    Group& group = warp.split(alike, step.pc);
    group.wait = Wait::WarpSync;
    group.awaited = members;
  }
  run_completed_meetings(warp);
}

void run_completed_meetings(Warp& warp) {
  warp.for_each_group([&](Group& group) {
    if (group.wait != Wait::WarpSync) return;
    const Meeting meeting = gather(warp, group);
    if (!meeting.empty() && can_run_as_one(*warp.code, meeting)) hold(warp, meeting);
  });
}

}  // namespace warpsim::exec
