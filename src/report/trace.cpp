// The Trace Event format, which Perfetto and chrome://tracing open. Its "processes" and "threads" are only groups of
// tracks and tracks: a process of the program has a group for its streams and NVTX ranges, and one for each SM.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/json.hpp"
#include "report/profile.hpp"

namespace warpsim::report {
namespace {

using results::Activity;

struct Track {
  std::size_t group = 0;
  std::size_t number = 0;
};

class Trace {
 public:
  Track track(const std::string& group, const std::string& name) {
    const auto [group_entry, group_is_new] = groups_.try_emplace(group, groups_.size() + 1);
    const std::size_t pid = group_entry->second;
    if (group_is_new) describe({pid, 0}, "process", group, pid);
    const auto [entry, is_new] = tracks_.try_emplace({pid, name}, tracks_.size() + 1);
    if (is_new) describe({pid, entry->second}, "thread", name, entry->second);
    return {pid, entry->second};
  }

  void slice(Track track, std::string_view category, std::string_view name, double start_seconds, double seconds,
             Json details = Json::object()) {
    add({{"ph", "X"},
         {"pid", track.group},
         {"tid", track.number},
         {"cat", category},
         {"name", name},
         {"ts", rounded(start_seconds * 1e6)},
         {"dur", rounded(seconds * 1e6)},
         {"args", std::move(details)}});
  }

  std::string text() const { return fmt::format("{{\"displayTimeUnit\": \"ns\", \"traceEvents\": [{}]}}\n", events_); }

 private:
  void add(const Json& event) { events_ += (events_.empty() ? "\n" : ",\n") + to_text(event); }

  void describe(Track track, const std::string& level, const std::string& name, std::size_t rank) {
    const auto tell = [&](const std::string& what, Json value) {
      add({{"ph", "M"},
           {"pid", track.group},
           {"tid", track.number},
           {"name", level + '_' + what},
           {"args", {{what, std::move(value)}}}});
    };
    tell("name", name);
    tell("sort_index", rank);
  }

  std::map<std::string, std::size_t> groups_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> tracks_;
  std::string events_;
};

std::string host_group(std::uint32_t process) { return fmt::format("Process {}", process); }

Track stream_track(Trace& trace, std::uint32_t process, std::uint64_t stream) {
  return trace.track(host_group(process), fmt::format("Stream {}", stream));
}

void add_activity(Trace& trace, std::uint32_t process, const Activity& activity) {
  if (activity.kind == Activity::Kind::Range) {
    trace.slice(trace.track(host_group(process), fmt::format("NVTX, thread {}", activity.track)), "nvtx", activity.name,
                activity.start_seconds, activity.seconds);
    return;
  }
  if (activity.kind == Activity::Kind::Routine) {
    trace.slice(stream_track(trace, process, activity.track), "library", activity.name + " (not timed)",
                activity.start_seconds, 0);
    return;
  }
  constexpr std::string_view kNames[] = {"copy to device", "copy to host", "copy on device", "fill"};
  trace.slice(stream_track(trace, process, activity.track), "copy", kNames[static_cast<std::size_t>(activity.kind)],
              activity.start_seconds, activity.seconds, {{"bytes", activity.bytes}});
}

/// Slices of one track must not overlap, so each SM has as many tracks for blocks as it ever holds at once.
class BlockPlaces {
 public:
  std::size_t take(double begin, double end) {
    auto place = std::ranges::find_if(free_from_, [&](double time) { return time <= begin; });
    if (place == free_from_.end()) place = free_from_.emplace(place);
    *place = end;
    return place - free_from_.begin();
  }

 private:
  std::vector<double> free_from_;
};

void add_blocks(Trace& trace, const Profile& profile, const Launch& launch, std::map<std::string, BlockPlaces>& sms) {
  const auto time_of = [&](std::uint64_t cycle) { return launch.start_seconds + profile.card.seconds(cycle); };
  std::vector<results::BlockSpan> spans = launch.block_spans;
  std::ranges::stable_sort(spans, {}, &results::BlockSpan::begin);
  for (const results::BlockSpan& span : spans) {
    if (span.warp_ends.empty()) continue;
    const double begin = time_of(span.begin);
    const double end = time_of(std::ranges::max(span.warp_ends));
    const std::string sm = fmt::format("{}, SM {}", host_group(launch.process), span.sm);
    const std::size_t place = sms[sm].take(begin, end);
    const Dim3 position = launch.grid.position_of(span.block);
    trace.slice(trace.track(sm, fmt::format("Place {}", place)), "block",
                fmt::format("block ({}, {}, {})", position.x, position.y, position.z), begin, end - begin,
                {{"kernel", profile.kernels[launch.kernel].name()}});
    for (std::size_t warp = 0; warp < span.warp_ends.size(); ++warp) {
      trace.slice(trace.track(sm, fmt::format("Place {}, warp {}", place, warp)), "warp", fmt::format("warp {}", warp),
                  begin, time_of(span.warp_ends[warp]) - begin);
    }
  }
}

}  // namespace

std::string profile_trace(const Profile& profile) {
  Trace trace;
  for (const auto& [process, activity] : profile.activities) add_activity(trace, process, activity);
  for (const Launch& launch : profile.launches) {
    trace.slice(stream_track(trace, launch.process, launch.stream), "kernel", profile.kernels[launch.kernel].name(),
                launch.start_seconds, launch.metrics.seconds,
                {{"cycles", launch.metrics.cycles}, {"blocks", launch.grid.count()}});
  }
  std::map<std::string, BlockPlaces> sms;
  for (const Launch& launch : profile.launches) add_blocks(trace, profile, launch, sms);
  return trace.text();
}

}  // namespace warpsim::report
