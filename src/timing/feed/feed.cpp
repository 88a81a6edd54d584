#include "timing/feed/feed.hpp"

#include <algorithm>
#include <utility>

#include "timing/memory/partition.hpp"

namespace warpsim::timing {
namespace {

using exec::Pause;

/// About how many IR instructions a warp executes ahead: enough to repay the call, few enough to stay in the cache.
constexpr unsigned kLookahead = 64;

/// PTX lets no sleep last longer.
constexpr std::uint64_t kLongestSleep = 1'000'000;

bool is_sleep(const ir::Instruction& instruction) { return instruction.opcode == ir::Opcode::Nanosleep; }

}  // namespace

void Stream::start(exec::Stepper& its_stepper, unsigned its_index, unsigned its_threads, ReadWords* its_block_reads) {
  trace.clear();
  stepper = &its_stepper;
  index = its_index;
  block_reads = its_block_reads;
  pause = Pause::Waiting;
  finished_block = ir::kNoBlock;
  lanes = kAllLanes;
  threads = its_threads;
  lanes_owed = scatter(warp_on_chip) % threads;
  regrouped_away = false;
}

Feed::Feed(const gpu::Card& card, const Code& code, std::optional<results::Cause> without, std::uint64_t first_cycle,
           results::LaunchProfile& profile)
    : code_(code),
      profile_(profile),
      recorder_(card, code, without, profile),
      first_cycle_(first_cycle),
      regroups_(without == results::Cause::Divergence),
      sleeps_(std::ranges::any_of(code.kernel.instructions, is_sleep)) {
  wants_paths = true;
}

bool Feed::refill(Stream& stream, Cycles now) {
  stream_ = &stream;
  do {
    if (stream.pause == Pause::Exited) return false;
    if (stream.pause == Pause::Waiting) {
      if (stream.stepper->is_waiting(stream.index)) return false;
      stream.pause = Pause::Budget;
      add_lead_up();  // what it starts or goes on with may itself be timed
    } else {
      advance(stream, now);
    }
  } while (!stream.trace.step());
  return true;
}

std::uint64_t Feed::execute_timed(Stream& stream, Cycles now) {
  sleep_nanoseconds_ = 0;
  advance(stream, now);
  return sleep_nanoseconds_;
}

void Feed::advance(Stream& stream, Cycles now) {
  stream_ = &stream;
  if (stream.trace.accesses_in_runs == stream.trace.accesses.size()) stream.trace.clear();
  stream.pause = stream.stepper->advance(stream.index, kLookahead, first_cycle_ + now.count());
  if (stream.pause == Pause::Timed) add_lead_up();
}

void Feed::add_lead_up() {
  const events::Site next = stream_->stepper->next(stream_->index);
  const Range lead_up = code_.instructions[next.pc].lead_up;
  if (!lead_up.empty()) add_run(code_.kernel.block_of[next.pc], lead_up, next.lanes, true);
}

void Feed::on_path(const events::Site& site, std::uint32_t end) {
  if (sleeps_) site.warp->traced = true;
  const ir::BlockId block = code_.kernel.block_of[site.pc];
  if (end != code_.kernel.blocks[block].end_pc) return;
  add_run(block, code_.blocks[block].tail, site.lanes, false);
  stream_->finished_block = block;
}

void Feed::on_instruction(const events::Site& site) {
  const ir::Instruction& instruction = code_.kernel.instructions[site.pc];
  if (!is_sleep(instruction)) return;
  if (instruction.guard && site.warp->value_of(*instruction.guard, first_lane(site.lanes)) == 0) return;
  sleep_nanoseconds_ = std::min(site.warp->value_of(instruction.sources[0], first_lane(site.lanes)), kLongestSleep);
}

LaneMask Feed::on_access(const events::Access& access) {
  recorder_.record(owner(), access);
  return access.site.lanes;
}

void Feed::on_texels(const events::Access& access) { recorder_.record_texels(owner(), access); }

/// What lies between the warp's last run and one in `block`. Returns whether it has turned to other lanes.
bool Feed::enter(ir::BlockId block, LaneMask lanes) {
  const LaneMask lanes_before = std::exchange(stream_->lanes, lanes);
  const ir::BlockId before = std::exchange(stream_->finished_block, ir::kNoBlock);
  if (before == ir::kNoBlock) return false;

  const Code::Block& left = code_.blocks[before];
  const LaneMask staying = lanes & lanes_before;
  if (left.ends_in_branch && staying != 0 && staying != lanes_before) ++profile_.operations[left.all.end - 1].splits;

  // Predicated operations issue even if no lane wants them.
  for (ir::BlockId next = before + 1; next != block && next < code_.blocks.size(); ++next) {
    const Code::Block& skipped = code_.blocks[next];
    if (!skipped.predicated) break;
    if (!skipped.all.empty() && !stream_->regrouped_away) stream_->trace.runs.push_back({.operations = skipped.all});
  }
  return staying == 0 && !code_.blocks[block].predicated;
}

void Feed::add_run(ir::BlockId block, Range operations, LaneMask lanes, bool ends_timed) {
  const bool turns = enter(block, lanes);
  for (const AccessUser& spill : code_.blocks[block].spills) {
    if (spill.operation >= operations.first && spill.operation < operations.end) {
      recorder_.record_spill(owner(), spill, lanes);
    }
  }

  // The engine made the accesses in the IR's order, and lowering may have changed that.
  Trace& trace = stream_->trace;
  const std::uint32_t first_access = std::exchange(trace.accesses_in_runs, trace.accesses.size());
  const std::span accesses = std::span(trace.accesses).subspan(first_access);
  if (!std::ranges::is_sorted(accesses, {}, &Access::operation)) std::ranges::sort(accesses, {}, &Access::operation);

  if (operations.empty()) return;
  const Run run{operations, lanes, first_access, trace.accesses_in_runs, ends_timed, turns};
  if (regroups_) return add_regrouped(run, code_.blocks[block].predicated);
  trace.runs.push_back(run);
}

/// As if the lanes that take each path were gathered into full warps: a run with n of 32 lanes is issued n times in
/// 32. The other times there remain only the operations that reach memory or that must be executed.
void Feed::add_regrouped(const Run& run, bool predicated) {
  Stream& stream = *stream_;
  if (!predicated) {
    stream.lanes_owed += count_lanes(run.lanes);
    stream.regrouped_away = stream.lanes_owed < stream.threads;
    stream.lanes_owed %= stream.threads;
  }
  const auto keep = [&](Range operations) {
    stream.trace.runs.push_back({operations, run.lanes, run.first_access, run.end_access,
                                 run.ends_timed && operations.end == run.operations.end});
  };
  if (!stream.regrouped_away) return keep(run.operations);
  for (OperationId id = run.operations.first; id < run.operations.end; ++id) {
    const Route route = code_.operations[id].route;
    const bool timed = run.ends_timed && id + 1 == run.operations.end;
    if (timed || route == Route::Memory || route == Route::Texture) keep({id, id + 1});
  }
}

}  // namespace warpsim::timing
