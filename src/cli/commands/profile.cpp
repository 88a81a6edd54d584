#include "report/profile.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdio>
#include <utility>

#include "base/error.hpp"
#include "cli/commands/commands.hpp"
#include "cli/host/terminal.hpp"

namespace warpsim::cli {
namespace {

constexpr std::uint64_t kUsualWindowCycles = 5000;
constexpr std::uint64_t kMostWindowCycles = 100'000;

void choose_window(device::Settings& settings, const std::string& range) {
  settings.pipeline_cycles = kUsualWindowCycles;
  if (range.empty()) return;
  const auto read = [](std::string_view text, std::uint64_t& number) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc{} && end == text.end();
  };
  const std::size_t colon = range.find(':');
  std::uint64_t end = 0;
  if (colon == std::string::npos || !read(range.substr(0, colon), settings.pipeline_begin) ||
      !read(range.substr(colon + 1), end) || end <= settings.pipeline_begin ||
      end - settings.pipeline_begin > kMostWindowCycles) {
    throw Error("--pipeline-cycles {} must be FROM:TO, with TO after FROM by at most {}", range, kMostWindowCycles);
  }
  settings.pipeline_cycles = end - settings.pipeline_begin;
}

}  // namespace

Ending profile(Job job, const ProfileOptions& options) {
  job.settings.mode = device::Settings::Mode::Profile;
  job.settings.trace = !options.trace.empty();
  if (!options.html.empty()) choose_window(job.settings, options.pipeline_cycles);
  const Simulation simulation(job);
  const gpu::Card& card = simulation.card();
  if (job.settings.pipeline_sm >= card.sms()) {
    throw Error("--pipeline-sm {}: the SMs of {} are numbered 0 to {}", job.settings.pipeline_sm, card.name,
                card.sms() - 1);
  }
  require_writable({options.json, options.html, options.trace});

  const Ending ending = simulation.run();

  const report::Profile profile = report::gather_profile(simulation.results(), card, shell_line(job.program));
  if (!options.json.empty()) write_output(options.json, report::profile_json(profile));
  if (!options.html.empty()) write_output(options.html, report::profile_page(profile));
  if (!options.trace.empty()) write_output(options.trace, report::profile_trace(profile));
  std::fputs(report::profile_text(profile, {wants_colour(), terminal_columns()}).c_str(), stderr);

  if (ending.signal != 0) say(fmt::format("the program ended by {}; these launches had finished", ending.describe()));
  if (profile.launches.empty() && !job.settings.kernel_pattern.empty()) {
    say(fmt::format("no launch matched --kernel '{}'", job.settings.kernel_pattern));
  }
  if (std::error_code error; std::filesystem::is_regular_file(options.html, error)) {
    say(fmt::format("the report is in {}", std::filesystem::absolute(options.html).string()));
  }
  return ending;
}

}  // namespace warpsim::cli
