#include "report/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "report/json.hpp"
#include "report/words.hpp"

namespace warpsim::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestName = 60;

/// The counts that most often explain a change in time.
constexpr std::array<std::pair<const char*, std::string_view>, 4> kCounts{{
    {"/warp_instructions", "warp instructions"},
    {"/global_load_transactions", "load transactions"},
    {"/global_store_transactions", "store transactions"},
    {"/accesses/shared/transactions", "shared passes"},
}};

/// All the launches of one kernel, or of all.
struct Totals {
  std::uint64_t launches = 0;
  std::uint64_t cycles = 0;
  double seconds = 0;
  std::array<std::uint64_t, kCounts.size()> counts{};
  std::uint64_t registers = 0;
  double occupancy = 0;
  std::set<std::string> causes;

  void add(const Json& launch) {
    ++launches;
    cycles += launch.at("cycles").get<std::uint64_t>();
    seconds += launch.at("seconds").get<double>();
    for (std::size_t index = 0; index < kCounts.size(); ++index) {
      counts[index] += launch.value(Json::json_pointer(kCounts[index].first), std::uint64_t{0});
    }
    registers = launch.value("registers_per_thread", registers);
    occupancy = launch.value("occupancy", occupancy);
    for (const Json& advice : launch.value("advice", Json::array()))
      causes.insert(advice.at("cause").get<std::string>());
  }
};

struct Run {
  std::string card;
  double shader_mhz = 0;
  std::vector<std::string> order;
  std::map<std::string, Totals> kernels;
  Totals all;
};

Run read_run(const fs::path& path) try {
  const Json report = Json::parse(read_file(path));
  if (report.at("schema") != 1) {
    throw Error("{} has schema {}, and this warpsim reads schema 1", path.string(), to_text(report.at("schema")));
  }
  Run run{report.at("gpu").get<std::string>(), report.value(Json::json_pointer("/card/shader_mhz"), 0.0)};
  for (const Json& launch : report.at("launches")) {
    const auto [entry, is_new] = run.kernels.try_emplace(launch.at("kernel").get<std::string>());
    if (is_new) run.order.push_back(entry->first);
    entry->second.add(launch);
    run.all.add(launch);
  }
  return run;
} catch (const Json::exception& error) {
  const std::string_view cause = error.what();
  throw Error("{} is not a report from `warpsim profile --json`:{}", path.string(),
              printable(cause.substr(cause.find(']') + 1), 160));
}

class Comparer {
 public:
  Comparer(Run before, Run after, std::optional<double> max_slowdown)
      : before_(std::move(before)),
        after_(std::move(after)),
        max_slowdown_(max_slowdown),
        same_clock_(before_.card == after_.card && before_.shader_mhz == after_.shader_mhz) {}

  Comparison compare() && {
    std::vector<std::string> names = before_.order;
    std::ranges::copy_if(after_.order, std::back_inserter(names),
                         [&](const std::string& name) { return !before_.kernels.contains(name); });
    for (const std::string& name : names) name_width_ = std::max(name_width_, std::min(width_of(name), kLongestName));

    if (!same_clock_) {
      text_ += fmt::format("Before: {} at {:g} MHz. After: {} at {:g} MHz.\n", printable(before_.card, kLongestName),
                           before_.shader_mhz, printable(after_.card, kLongestName), after_.shader_mhz);
    }
    write_row("Kernel", "Before", "After", "Change");
    for (const std::string& name : names) {
      compare_time(name, before_.kernels[name], after_.kernels[name]);
      explain(before_.kernels[name], after_.kernels[name]);
    }
    // A kernel that is new or renamed has nothing to be compared with, but it still counts here.
    compare_time("All kernels", before_.all, after_.all);
    const bool passed = judge();
    return {std::move(text_), passed};
  }

 private:
  void write_row(std::string_view name, std::string_view before, std::string_view after, std::string_view change) {
    text_ +=
        fmt::format("{:{}} {:>20} {:>20}  {}\n", short_name(name, name_width_), name_width_, before, after, change);
  }

  std::string time_of(const Totals& totals) const {
    if (totals.launches == 0) return "-";
    return same_clock_ ? as_count(totals.cycles, "cycle") : as_time(totals.seconds);
  }

  void compare_time(const std::string& name, const Totals& before, const Totals& after) {
    if (before.launches == 0 || after.launches == 0) {
      const std::string_view change = before.launches > 0 ? "gone" : after.launches > 0 ? "new" : "same";
      return write_row(name, time_of(before), time_of(after), change);
    }
    const double old_time = same_clock_ ? before.cycles : before.seconds;
    const double new_time = same_clock_ ? after.cycles : after.seconds;
    const double percent = advice::ratio(100 * (new_time - old_time), old_time);
    std::string change = "same";
    if (percent > 0) change = fmt::format("{:.2f}% slower", percent);
    if (percent < 0)
      change = fmt::format("{:.2f}% less time, {:.2f}x as fast", -percent, advice::ratio(old_time, new_time));
    if (max_slowdown_ && percent > *max_slowdown_) {
      too_slow_ = true;
      change += ": over the limit";
    }
    write_row(name, time_of(before), time_of(after), change);
  }

  void explain(const Totals& before, const Totals& after) {
    if (before.launches == 0 || after.launches == 0) return;
    const auto tell = [&](std::string_view what, const std::string& old_value, const std::string& new_value) {
      if (old_value != new_value) text_ += fmt::format("    {}: {} -> {}\n", what, old_value, new_value);
    };
    const auto causes = [](const Totals& totals) {
      return totals.causes.empty() ? "none" : printable(fmt::format("{}", fmt::join(totals.causes, ", ")), 200);
    };
    tell("launches", as_count(before.launches), as_count(after.launches));
    for (std::size_t index = 0; index < kCounts.size(); ++index) {
      tell(kCounts[index].second, as_count(before.counts[index]), as_count(after.counts[index]));
    }
    tell("registers a thread", as_count(before.registers), as_count(after.registers));
    tell("occupancy", as_percent(before.occupancy), as_percent(after.occupancy));
    tell("advice", causes(before), causes(after));
  }

  bool judge() {
    if (!max_slowdown_) return true;
    if (before_.all.launches == 0 || after_.all.launches == 0) {
      text_ += "Failed: a report with no launches shows nothing about speed.\n";
      return false;
    }
    text_ += fmt::format("{} more than {:g}% slower.\n",
                         too_slow_ ? "Failed: what is over the limit is" : "Passed: nothing is", *max_slowdown_);
    return !too_slow_;
  }

  Run before_;
  Run after_;
  std::optional<double> max_slowdown_;
  bool same_clock_;  ///< Then cycles are compared, which are exact.
  bool too_slow_ = false;
  std::size_t name_width_ = width_of("All kernels");
  std::string text_;
};

}  // namespace

Comparison compare_profiles(const fs::path& before, const fs::path& after, std::optional<double> max_slowdown) {
  Run first = read_run(before);
  return Comparer(std::move(first), read_run(after), max_slowdown).compare();
}

}  // namespace warpsim::report
