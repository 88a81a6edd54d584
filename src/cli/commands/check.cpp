#include <cstdio>
#include <utility>

#include "base/files.hpp"
#include "cli/commands/commands.hpp"
#include "cli/host/terminal.hpp"
#include "device/settings/marks.hpp"
#include "report/findings/findings.hpp"
#include "report/findings/suppressions.hpp"

namespace warpsim::cli {
namespace {

std::string records_in(const std::filesystem::path& folder) {
  std::string records;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() == ".findings") records += read_file(file) + '\n';
  }
  return records;
}

}  // namespace

Ending check(Job job, const CheckOptions& options) {
  job.settings.mode = device::Settings::Mode::Check;
  const Simulation simulation(std::move(job));
  report::Suppressions suppressions;
  for (const std::string& file : options.suppressions) suppressions.read(file);
  require_writable({options.json, options.sarif, options.html});

  const Ending ending = simulation.run();

  const report::CheckReport report = suppressions.apply(report::gather_findings(records_in(simulation.results())));
  if (!options.json.empty()) write_output(options.json, report::findings_json(report));
  if (!options.sarif.empty()) write_output(options.sarif, report::findings_sarif(report));
  if (!options.html.empty()) write_output(options.html, report::findings_html(report));
  std::fputs(report::findings_text(report, wants_colour()).c_str(), stderr);
  const bool incomplete = has_mark(simulation.results(), device::Mark::KernelRefused);
  if (incomplete) {
    say("the check is incomplete: a kernel could not be run, for the reason given above");
  } else if (!has_mark(simulation.results(), device::Mark::LaunchChecked)) {
    say("no launch was checked: the program made none, or none that --kernel matches");
  }
  return ending.succeeded() && (report.has_errors() || incomplete) ? Ending{.status = 1} : ending;
}

}  // namespace warpsim::cli
