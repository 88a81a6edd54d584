#include "timing/pipeline_log.hpp"

#include <algorithm>
#include <utility>

#include "base/rounding.hpp"
#include "timing/listing.hpp"
#include "timing/sm/back_end.hpp"
#include "timing/sm/front_end.hpp"
#include "timing/sm/warp.hpp"

namespace warpsim::timing {
namespace {

/// No page could show more.
constexpr std::uint64_t kLongestWindow = 1'000'000;

std::uint8_t bit_of(gpu::Pipe pipe) { return 1U << static_cast<unsigned>(pipe); }

}  // namespace

PipelineLog::PipelineLog(const Window& window, const gpu::Card& card, Dim3 grid, Dim3 cluster,
                         std::uint32_t warps_per_block)
    : window_(window),
      period_(card.timing->front_end.clock_divider),
      front_ends_(card.sm.front_ends),
      grid_(grid),
      cluster_(cluster),
      warps_per_block_(warps_per_block),
      seats_(FrontEnd::kSeats * card.sm.front_ends) {
  window_.cycles = std::min(window_.cycles, kLongestWindow);
}

void PipelineLog::start_warp(const Warp& warp) {
  const std::uint64_t block = block_index(grid_, cluster_, warp.cluster->index, warp.stream.index / warps_per_block_);
  seats_[warp.slot] = {{block, warp.stream.index % warps_per_block_, warp.front_end}, std::nullopt, warp.started};
}

PipelineLog::Slot& PipelineLog::slot_at(std::uint32_t front_end, Cycles cycle) {
  return slots_[(cycle - *begin_).count() / period_.count() * front_ends_ + front_end];
}

void PipelineLog::add_wait(std::uint32_t warp, OperationId operation, Cycles begin, Cycles end, Stall why) {
  if (begin >= end) return;
  std::vector<results::PipelineWindow::Wait>& waits = result_.waits;
  const bool continues =
      !waits.empty() && waits.back().warp == warp && waits.back().why == why && Cycles(waits.back().end) == begin;
  if (!continues) waits.push_back({static_cast<std::uint64_t>(begin.count()), 0, warp, operation, why});
  waits.back().end = end.count();
}

void PipelineLog::add(const Warp& warp, const Issue& issue, Stall route_busy) {
  if (!begin_) {
    const std::int64_t begin = std::min<std::uint64_t>(window_.begin.value_or(issue.cycle.count()), kNever.count());
    begin_ = Cycles(begin / period_.count() * period_.count());
    end_ = Cycles(begin + window_.cycles);
    slots_.resize(divide_up((end_ - *begin_).count(), period_.count()) * front_ends_);
  }
  for (Cycles at = std::max(issue.cycle, *begin_); at < std::min(issue.cycle + issue.hold, end_); at += period_) {
    slot_at(warp.front_end, at).held_pipes |= bit_of(issue.pipe);
  }
  Seat& seat = seats_[warp.slot];
  const Cycles waited_from = std::max(std::exchange(seat.free_from, issue.cycle + period_), *begin_);
  if (issue.cycle < *begin_ || waited_from >= end_) return;
  if (!seat.listed) {
    seat.listed = result_.warps.size();
    result_.warps.push_back(seat.identity);
  }

  const Cycles until = std::min(issue.cycle, end_);
  const Cycles ready = std::max(waited_from, warp.wait.until);
  const Cycles first_chance = std::min(Cycles(round_up(ready.count(), period_.count())), until);
  add_wait(*seat.listed, issue.operation, waited_from, first_chance, warp.wait.why);
  for (Cycles at = first_chance; at < until; at += period_) {
    const Slot& slot = slot_at(warp.front_end, at);
    Stall why = slot.issued ? Stall::NotPicked : route_busy;
    if ((slot.held_pipes & bit_of(issue.pipe)) != 0) why = busy_stall(issue.pipe);
    add_wait(*seat.listed, issue.operation, at, at + period_, why);
  }

  if (issue.cycle >= end_) return;
  // In its first cycle the pipe was free, and others that wanted it were simply not picked.
  Slot& slot = slot_at(warp.front_end, issue.cycle);
  slot.issued = true;
  slot.held_pipes &= ~bit_of(issue.pipe);
  result_.issues.push_back({static_cast<std::uint64_t>(issue.cycle.count()), *seat.listed, issue.operation, issue.lanes,
                            unit_of(issue.pipe), static_cast<std::uint32_t>(issue.hold.count())});
}

results::PipelineWindow PipelineLog::finish(Cycles launch_end) {
  result_.sm = window_.sm;
  result_.begin = std::min(begin_.value_or(Cycles()), launch_end).count();
  result_.end = std::min(end_, launch_end).count();
  return std::move(result_);
}

}  // namespace warpsim::timing
