// The terminal report: a screen for each kernel.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include "advice/terms.hpp"
#include "report/profile.hpp"
#include "report/sources.hpp"
#include "report/words.hpp"

namespace warpsim::report {
namespace {

using advice::Metrics;
using advice::ratio;
using advice::term_of;
using results::Unit;
using Phrases = std::vector<std::string>;

constexpr std::size_t kMostKernelsInFull = 6;
constexpr std::size_t kMostKernelsListed = 20;
constexpr std::size_t kMostStalls = 5;
constexpr std::size_t kMostLines = 3;
constexpr std::size_t kMostAdvice = 3;
constexpr std::size_t kMargin = 15;  // the width of a row's label
constexpr std::size_t kFewestColumns = 60;
constexpr std::size_t kMostColumns = 120;

constexpr std::string_view kBold = "1";
constexpr std::string_view kFaint = "2";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kCyan = "36";

std::string bar(double share) {
  constexpr long kCells = 10;
  std::string cells;
  for (long cell = 0; cell < kCells; ++cell) cells += cell < std::lround(share * kCells) ? "█" : "░";
  return cells;
}

Phrases split_words(std::string_view text) {
  Phrases words;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(' ', start), text.size());
    words.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

/// The largest causes, in whole percents that add up to 100.
Phrases stall_phrases(const results::Slots& slots) {
  std::vector<std::size_t> order(results::kStalls);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin() + 1, order.end(), [&](auto a, auto b) { return slots.values[a] > slots.values[b]; });
  Phrases phrases;
  double so_far = 0;
  long told = 0;
  for (const std::size_t stall : std::span(order).first(kMostStalls)) {
    so_far += slots.values[stall];
    const long percent = std::lround(100 * ratio(so_far, advice::total(slots))) - told;
    told += percent;
    if (percent > 0)
      phrases.push_back(fmt::format("{}% {}", percent, term_of(static_cast<results::Stall>(stall)).label));
  }
  if (told < 100) phrases.push_back(fmt::format("{}% other", 100 - told));
  return phrases;
}

Phrases busy_phrases(const Metrics& metrics) {
  const auto gauge = [](std::string_view label, double use) {
    return fmt::format("{} {} {}", label, bar(use), as_percent(use));
  };
  Phrases phrases{gauge("front end", metrics.front_end_use)};
  for (std::size_t index = 0; index < results::kUnits; ++index) {
    const auto unit = static_cast<Unit>(index);
    if (unit == Unit::Sp || unit == Unit::Sfu || metrics.unit_use[unit] >= 0.1) {
      phrases.push_back(gauge(term_of(unit).label, metrics.unit_use[unit]));
    }
  }
  phrases.push_back(gauge("memory", metrics.memory_use));
  return phrases;
}

std::string against_fewest(const advice::Traffic& traffic, std::string_view what) {
  return fmt::format("{:.1f} {} (at best {:.1f})", ratio(traffic.transactions, traffic.requests), what,
                     ratio(traffic.fewest_transactions, traffic.requests));
}

Phrases coalescing_phrases(const Metrics& metrics) {
  Phrases phrases;
  if (metrics.global_loads.requests > 0) phrases.push_back(against_fewest(metrics.global_loads, "transactions a load"));
  if (metrics.global_stores.requests > 0) {
    phrases.push_back(against_fewest(metrics.global_stores, "transactions a store"));
  }
  return phrases;
}

/// "Bank conflicts at a.cu:12, 14: 2.50x as fast without"
std::string title_of(const advice::Advice& advice) {
  std::string title(term_of(advice.cause).label);
  const advice::Location* previous = nullptr;
  for (const advice::Location& location : advice.locations) {
    const bool same_file = previous != nullptr && previous->file == location.file;
    title += (previous == nullptr ? " at " : ", ") + (same_file ? std::to_string(location.line) : as_place(location));
    previous = &location;
  }
  return advice.speedup ? fmt::format("{}: {:.2f}x as fast without", title, *advice.speedup) : title;
}

class TextReport {
 public:
  TextReport(const Profile& profile, const TextStyle& style)
      : profile_(profile), colour_(style.colour), columns_(std::clamp(style.columns, kFewestColumns, kMostColumns)) {}

  std::string write() && {
    write_heading();
    std::vector<std::size_t> in_full = kernels_by_time(profile_);
    in_full.resize(std::min(in_full.size(), kMostKernelsInFull));
    std::ranges::sort(in_full);
    for (const std::size_t index : in_full) write_kernel(profile_.kernels[index]);
    if (profile_.kernels.size() > 1) write_summary();
    write_untimed();
    return std::move(text_);
  }

 private:
  std::string paint(std::string_view code, std::string_view text) const {
    return colour_ && !code.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
  }

  std::string margin(std::string_view label) const { return paint(kCyan, fmt::format("  {:{}}", label, kMargin - 2)); }

  /// Phrases are kept whole. The first line starts at `indent`, and the others are indented to match.
  std::string filled(const Phrases& phrases, std::string_view separator, std::size_t indent) const {
    std::string lines;
    std::size_t column = indent;
    for (const std::string& phrase : phrases) {
      if (column > indent) {
        const bool fits = column + width_of(separator) + width_of(phrase) <= columns_;
        lines += fits ? std::string(separator) : '\n' + std::string(indent, ' ');
        column = fits ? column + width_of(separator) : indent;
      }
      lines += phrase;
      column += width_of(phrase);
    }
    return lines;
  }

  void row(std::string_view label, const Phrases& phrases) {
    if (!phrases.empty()) text_ += margin(label) + filled(phrases, " · ", kMargin) + '\n';
  }

  void prose(std::string_view label, std::string_view text, std::string_view code = {}) {
    text_ += margin(label) + paint(code, filled(split_words(text), " ", kMargin)) + '\n';
  }

  void note(std::string_view text) { text_ += filled(split_words(text), " ", 0) + '\n'; }

  void write_untimed() {
    std::map<std::string, std::uint64_t> calls;
    for (const auto& [process, activity] : profile_.activities) {
      if (activity.kind == results::Activity::Kind::Routine) ++calls[activity.name];
    }
    Phrases phrases;
    for (const auto& [name, count] : calls) phrases.push_back(fmt::format("{} ({})", name, as_count(count, "call")));
    if (!phrases.empty()) text_ += '\n';
    row("Not timed", phrases);
  }

  void write_heading() {
    const gpu::Card& card = profile_.card;
    text_ += fmt::format("\n{}: {} at {:g} MHz\n",
                         paint(kBold, printable(fmt::format("{} ({})", card.device_name, card.name), columns_)),
                         as_count(card.sms(), "SM"), card.clock.shader_mhz);
    note(profile_.launches.empty() ? "No launch was profiled." : accuracy_of(card));
  }

  void write_kernel(const Kernel& kernel) {
    const results::LaunchProfile& sum = kernel.sum;
    const Metrics& metrics = kernel.metrics;
    text_ += fmt::format("\n{}\n", paint(kBold, short_name(kernel.name(), columns_)));
    row("Time", time_phrases(kernel));
    row("Work", {fmt::format("grid {}", as_shape(sum.grid)), fmt::format("blocks of {} threads", as_shape(sum.block)),
                 as_count(metrics.warp_instructions, "warp instruction")});
    row("Occupancy",
        {fmt::format("{} ({} of {} warps), bound by {}", as_percent(metrics.occupancy.fraction),
                     metrics.occupancy.warps, profile_.card.sm.max_warps, name_of(metrics.occupancy.bound_by)),
         as_count(sum.registers_per_thread, "register"), as_size(sum.shared_bytes) + " shared"});
    row("Busy", busy_phrases(metrics));
    row("Issue slots", stall_phrases(metrics.slots));
    row("Coalescing", coalescing_phrases(metrics));
    if (metrics.shared.requests > 0) row("Banks", {against_fewest(metrics.shared, "passes a shared access")});
    row("Divergence", {fmt::format("{:.1f} of 32 lanes active", metrics.lanes_per_instruction()),
                       as_percent(ratio(metrics.divergent_branches, metrics.branches)) + " of branches split a warp"});
    write_foreign(*sum.listing);
    write_lines(kernel);
    write_advice(kernel);
  }

  Phrases time_phrases(const Kernel& kernel) const {
    const Metrics& metrics = kernel.metrics;
    Phrases phrases{as_time(metrics.seconds), as_count(metrics.cycles, "cycle")};
    if (kernel.launches > 1) {
      phrases.push_back(
          kernel.fewest_cycles == kernel.most_cycles
              ? fmt::format("{} of {}", as_count(kernel.launches, "launch"), as_count(kernel.most_cycles, "cycle"))
              : fmt::format("{} of {} to {}", as_count(kernel.launches, "launch"), as_count(kernel.fewest_cycles),
                            as_count(kernel.most_cycles, "cycle")));
    }
    if (const auto& estimate = kernel.sum.estimate) {
      phrases.push_back(fmt::format("an estimate, within about {:.1f}%", 100 * estimate->error));
    }
    if (metrics.flops > 0) phrases.push_back(as_rate(ratio(metrics.flops, metrics.seconds), "FLOP"));
    if (metrics.dram_bytes() > 0) {
      phrases.push_back(fmt::format("{} of {}", as_rate(ratio(metrics.dram_bytes(), metrics.seconds), "B"),
                                    as_rate(profile_.card.peak_bytes_per_second(), "B")));
    }
    return phrases;
  }

  void write_foreign(const results::Listing& listing) {
    Phrases features;
    for (const auto& foreign : listing.foreign)
      features.push_back(fmt::format("{} (from {})", foreign.feature, foreign.since));
    if (features.empty()) return;
    prose("Emulated",
          fmt::format("The real card never had: {}. The cost here is notional; --strict refuses the kernel.",
                      fmt::join(features, ", ")));
  }

  void write_lines(const Kernel& kernel) {
    const std::vector<advice::LineCost> lines = advice::cost_by_line(kernel.sum);
    if (lines.empty()) prose("Lines", "Build with nvcc -lineinfo to see the cost of each line.");
    for (std::size_t rank = 0; rank < std::min(lines.size(), kMostLines); ++rank) {
      const advice::LineCost& line = lines[rank];
      if (rank > 0 && line.share < 0.02) break;
      const std::string start = fmt::format("{:>4} {}  ", as_percent(line.share), as_place(line.location));
      std::string_view source = sources_.line_at(line.location);
      source.remove_prefix(std::min(source.find_first_not_of(" \t"), source.size()));
      text_ += margin(rank == 0 ? "Lines" : "") + start +
               paint(kFaint, printable(source, columns_ - kMargin - width_of(start))) + '\n';
    }
  }

  void write_advice(const Kernel& kernel) {
    if (kernel.advice.empty()) prose("Limit", "Nothing to mend. " + advice::limit_of(kernel.metrics).explanation);
    for (std::size_t rank = 0; rank < std::min(kernel.advice.size(), kMostAdvice); ++rank) {
      const advice::Advice& advice = kernel.advice[rank];
      prose(fmt::format("Advice {}", rank + 1), title_of(advice), kYellow);
      prose("", advice.evidence + ' ' + advice.remedy);
    }
  }

  void write_summary() {
    constexpr std::string_view kRow = "{:{}} {:>8} {:>9} {:>5}  {}\n";
    constexpr std::size_t kOtherColumns = 45;
    std::vector<std::size_t> order = kernels_by_time(profile_);
    order.resize(std::min(order.size(), kMostKernelsListed));
    std::size_t name_width = width_of("Kernel");
    for (const std::size_t index : order) name_width = std::max(name_width, width_of(profile_.kernels[index].name()));
    name_width = std::min(name_width, columns_ - kOtherColumns);
    double seconds = 0;
    for (const Kernel& kernel : profile_.kernels) seconds += kernel.metrics.seconds;

    text_ += '\n' + paint(kBold, fmt::format(kRow, "Kernel", name_width, "Launches", "Time", "Share", "First advice"));
    for (const std::size_t index : order) {
      const Kernel& kernel = profile_.kernels[index];
      text_ += fmt::format(kRow, short_name(kernel.name(), name_width), name_width, as_count(kernel.launches),
                           as_time(kernel.metrics.seconds), as_percent(ratio(kernel.metrics.seconds, seconds)),
                           kernel.advice.empty() ? "none" : term_of(kernel.advice.front().cause).key);
    }
    if (profile_.kernels.size() > kMostKernelsInFull) {
      note(fmt::format(
          "The costliest {} of {} kernels are shown in full. --kernel picks others; --html and --json hold all.",
          kMostKernelsInFull, profile_.kernels.size()));
    }
  }

  const Profile& profile_;
  bool colour_;
  std::size_t columns_;
  Sources sources_;
  std::string text_;
};

}  // namespace

std::string profile_text(const Profile& profile, const TextStyle& style) { return TextReport(profile, style).write(); }

}  // namespace warpsim::report
