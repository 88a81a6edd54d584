#include "check/detectors/lifetimes.hpp"

#include <fmt/format.h>

#include <utility>

#include "check/detectors/race_finding.hpp"
#include "check/transfer.hpp"
#include "check/wording.hpp"

namespace warpsim::check {
namespace {

using events::MemoryKind;
using results::Finding;
using results::FindingKind;

/// Whether it is for the program to free. A `__managed__` variable has a name.
bool is_owed(const events::Allocation& allocation) {
  const MemoryKind kind = allocation.kind;
  return allocation.name.empty() && kind != MemoryKind::Foreign && kind != MemoryKind::Variable &&
         kind != MemoryKind::Internal;
}

}  // namespace

void LifetimeDetector::allocated(const events::Allocation& allocation) {
  const bool has_host_caller = allocation.kind != MemoryKind::Heap && allocation.name.empty();
  process_.regions.add(allocation, has_host_caller ? HostStack::here() : HostStack{});
  if (is_owed(allocation)) ++owed_frees_;
}

void LifetimeDetector::freed(std::uint64_t address, const events::Mark& work) {
  const std::shared_ptr<Region> region = process_.regions.at(address);
  if (!region || !region->is_live()) return;
  if (work) {
    find_unordered_uses(*region, *process_.works.start(work));
    retire(*region, work->stack);
  } else {
    retire(*region, region->kind != MemoryKind::Heap ? HostStack::here() : HostStack{});
  }
}

void LifetimeDetector::retire(Region& region, HostStack stack) {
  region.free(std::move(stack));
  // Whoever owns foreign memory may go on using it. Leaks are counted up until no more can come.
  if (region.kind == MemoryKind::Foreign) process_.regions.remove(region);
  if (is_owed(region) && --owed_frees_ == 0) process_.reporter.flush();
}

/// A use that happened to run before a stream-ordered free might as well have run after it.
void LifetimeDetector::find_unordered_uses(Region& region, const Run& free) {
  if (!region.was_touched() || free.ordered_below == free.first_block) return;
  const BlockSerial first_doubtful = std::max(free.ordered_below, process_.works.horizon());
  for (std::uint64_t line = region.address / kLineBytes * kLineBytes; line < region.end(); line += kLineBytes) {
    region.shadow().for_each_record(region.shadow().line_at(line), [&](const Record& record) {
      if (record.bytes == 0 || record.block < first_doubtful) return;
      const Run& user = *process_.works.run_of(record.block);
      if (free.follows(user)) return;

      const unsigned byte = std::countr_zero(record.bytes);
      const Origin& origin = process_.origins[record.origin()];
      process_.reporter.report({FindingKind::UseAfterFree, free.work->stack.hash(), record.origin() + 1}, 1, [&] {
        Finding finding{.host_traces = {trace_of(*user.work), trace_of(*free.work)},
                        .help = "make the stream that frees wait for the one that uses, with an event"};
        if (origin.kernel != nullptr) {
          finding.locations = {location_of({origin, user, {record.block, record.toucher().first_thread_at(byte)}})};
        }
        name_region(finding, region, line + byte);
        finding.message = fmt::format("{} in {} uses {}, which {} frees without waiting for it", user.work->what,
                                      user.work->where, noun_for(*finding.memory), free.work->where);
        return finding;
      });
    });
  }
}

template <class Complete>
void LifetimeDetector::report_call(FindingKind kind, Complete complete) {
  const HostStack stack = HostStack::here();
  process_.reporter.report({kind, stack.hash(), 0}, 1, [&] {
    Finding finding{.host_traces = {stack.trace("called from", "called")}};
    complete(finding);
    return finding;
  });
  process_.reporter.flush();
}

void LifetimeDetector::free_refused(std::uint64_t address) {
  const std::shared_ptr<Region> region = process_.regions.at(address);
  const bool is_repeated = region && !region->is_live();
  report_call(is_repeated ? FindingKind::UseAfterFree : FindingKind::OutOfBounds, [&](Finding& finding) {
    if (!region) {
      finding.message = fmt::format("free of the address {:#x}, which is in no allocation", address);
      return;
    }
    name_region(finding, *region, address);
    const std::string noun = noun_for(*finding.memory);
    if (is_repeated) {
      finding.message = fmt::format("second free of {}", noun);
    } else if (address != region->address) {
      finding.message =
          fmt::format("free of an address {} inside {}", counted(address - region->address, "byte"), noun);
      finding.help = "free the pointer that the allocation returned";
    } else {
      finding.message = fmt::format("free of {} by a function that does not go with how it was made", noun);
    }
  });
}

void LifetimeDetector::range_refused(const events::Pitched& range, const events::Extent& extent, bool is_destination) {
  const std::shared_ptr<Region> region = process_.regions.near(range.address);
  const bool is_freed = region && !region->is_live() && region->contains(range.address, range.address);
  report_call(is_freed ? FindingKind::UseAfterFree : FindingKind::OutOfBounds, [&](Finding& finding) {
    const std::string what = fmt::format("{} of {}", is_destination ? "a copy's or a memset's write" : "a copy's read",
                                         counted(span_of(range, extent), "byte"));
    if (!region) {
      finding.message = fmt::format("{} at the address {:#x}, which is in no allocation", what, range.address);
      finding.help = "check the pointer, and the direction of the copy";
      return;
    }
    name_region(finding, *region, range.address);
    finding.message = is_freed ? fmt::format("{} in {} that has been freed", what, noun_for(*finding.memory))
                               : fmt::format("{}, {}", what, overrun_of(*finding.memory));
  });
}

void LifetimeDetector::abandoned(std::uint64_t address) {
  const std::shared_ptr<Region> region = process_.regions.at(address);
  if (!region || !region->is_live()) return;
  if (is_owed(*region) && !process_.has_faulted) {
    process_.reporter.report({FindingKind::Leak, region->allocated_by.hash(), 0}, 1, [&] {
      Finding finding;
      name_region(finding, *region, address);
      for (results::HostTrace& trace : finding.host_traces) trace.action = "allocated";
      finding.message = fmt::format("{}{} is never freed", noun_for(*finding.memory),
                                    region->kind == MemoryKind::Heap ? ", from malloc or new in a kernel," : "");
      return finding;
    });
  }
  retire(*region, HostStack{});
}

}  // namespace warpsim::check
