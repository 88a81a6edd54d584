#include "check/order/work_order.hpp"

#include <algorithm>
#include <limits>

#include "base/error.hpp"

namespace warpsim::check {
namespace {

/// A program that never waits for the whole device would have us keep every run.
constexpr std::size_t kMostRuns = std::size_t{1} << 16;
constexpr std::uint32_t kChainsTried = 64;

}  // namespace

events::Mark WorkOrder::submit(const events::Submission& submission, std::span<const events::Mark> after) {
  auto work = std::make_shared<events::Work>(
      events::Work{std::string(submission.what), std::string(submission.where), HostStack::here(), host()});
  for (const events::Mark& earlier : after) {
    if (!earlier) continue;
    work->before.join(earlier->before);
    earlier->make_known_to(work->before);
  }

  work->chain = chain_for(work->before, after);
  if (work->chain == chain_lengths_.size()) chain_lengths_.push_back(0);
  if (ends_before(work->chain, host())) unseen_chains_.push_back(work->chain);
  work->position = chain_lengths_[work->chain]++;
  return work;
}

/// A chain whose last work comes before the new one, or else a new chain.
std::uint32_t WorkOrder::chain_for(const Clock& before, std::span<const events::Mark> after) const {
  for (const events::Mark& earlier : after) {
    if (earlier && ends_before(earlier->chain, before)) return earlier->chain;
  }
  const std::uint32_t chains = chain_lengths_.size();
  for (std::uint32_t chain = chains - std::min(chains, kChainsTried); chain < chains; ++chain) {
    if (ends_before(chain, before)) return chain;
  }
  return chains;
}

bool WorkOrder::ends_before(std::uint32_t chain, const Clock& clock) const {
  return clock.at(events::Work::actor_of(chain)) >= chain_lengths_[chain];
}

void WorkOrder::host_saw_finish(const events::Work& work) {
  if (work.is_known_to(host())) return;
  Clock finished = work.before;
  work.make_known_to(finished);
  host_.add(finished);
  std::erase_if(unseen_chains_, [&](std::uint32_t chain) { return ends_before(chain, host()); });
  if (unseen_chains_.empty()) forget_the_past();
}

/// The device is idle and the host knows it, so whatever comes now follows all that has been.
void WorkOrder::forget_the_past() {
  runs_.clear();
  learnt_.clear();
  if (has_flags()) flags_ = decltype(flags_)();
  horizon_ = next_block_;
}

std::shared_ptr<const Run> WorkOrder::start(const events::Mark& work, Dim3 grid, Dim3 block) {
  constexpr BlockSerial kMostBlocks = std::numeric_limits<BlockSerial>::max();
  if (grid.count() > kMostBlocks - next_block_) {
    throw Error("check follows at most {} blocks in a process; choose launches with --kernel or --launches",
                kMostBlocks);
  }
  Run run{work, grid, block, next_block_, static_cast<BlockSerial>(next_block_ + grid.count()), work->before, horizon_};
  next_block_ = run.end_block;

  for (const auto& [chain, lessons] : learnt_) {
    const auto unknown = lessons.lower_bound(work->before.at(events::Work::actor_of(chain)));
    if (unknown != lessons.begin()) run.before.join(std::prev(unknown)->second);
  }
  if (!runs_.empty() && run.follows(*runs_.back())) {
    const Run& last = *runs_.back();
    run.ordered_below = last.ordered_below == last.first_block ? last.end_block : last.ordered_below;
  }

  if (runs_.size() == kMostRuns) {
    horizon_ = runs_.front()->end_block;
    runs_.pop_front();
  }
  return runs_.emplace_back(std::make_shared<const Run>(std::move(run)));
}

const std::shared_ptr<const Run>& WorkOrder::run_of(BlockSerial block) const {
  return *std::ranges::upper_bound(runs_, block, {}, [](const auto& run) { return run->end_block; });
}

void WorkOrder::learn(const Run& run, const Clock& clock) {
  learnt_[run.work->chain].try_emplace(run.work->position, run.before).first->second.join(clock);
}

void WorkOrder::release(const Run& run, std::uint64_t flag, const Clock& clock) {
  Flag& entry = flags_[flag];
  if (entry.end_block <= run.ordered_below) entry = {{}, run.first_block, run.end_block};
  entry.released.add(clock);
  entry.first_block = std::min(entry.first_block, run.first_block);
  entry.end_block = std::max(entry.end_block, run.end_block);
}

const Clock* WorkOrder::acquire(const Run& run, std::uint64_t flag) {
  const auto found = flags_.find(flag);
  if (found == flags_.end() || found->second.end_block <= run.ordered_below) return nullptr;
  const Flag& entry = found->second;
  if (entry.first_block < run.first_block || entry.end_block > run.end_block) learn(run, entry.released.clock());
  return &entry.released.clock();
}

}  // namespace warpsim::check
