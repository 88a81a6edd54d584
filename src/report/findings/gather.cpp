#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "report/findings/findings.hpp"
#include "report/findings/phrases.hpp"
#include "report/findings/records.hpp"
#include "report/findings/symbols.hpp"

namespace warpsim::report {
namespace {

using results::Finding;
using results::FindingKind;
using Places = std::set<std::string>;

/// Without lines, the copies of an unrolled loop look like different places. So the memory stands in for the line.
std::string place_of(const results::FindingLocation& location, const Finding& finding) {
  if (location.line != 0) return fmt::format("{}:{}", location.file, location.line);
  if (const auto& memory = finding.memory) return fmt::format("{} {} {}", location.kernel, memory->name, memory->bytes);
  return fmt::format("{} {}", location.kernel, location.ptx_line);
}

/// What tells one bug from another of its kind: the kernel's lines, or else the host's calls.
Places places_of(const Finding& finding) {
  Places places;
  for (const auto& location : finding.locations) places.insert(place_of(location, finding));
  if (!places.empty()) return places;
  for (const results::HostTrace& trace : finding.host_traces) {
    std::string calls;
    for (const results::HostFrame& frame : trace.frames) calls += fmt::format("{}+{} ", frame.object, frame.offset);
    places.insert(calls);
  }
  return places;
}

std::vector<Finding> merged(std::vector<Finding> occurrences) {
  std::vector<Finding> findings;
  std::map<std::pair<FindingKind, Places>, std::size_t> index_of;
  for (Finding& occurrence : occurrences) {
    const auto [entry, is_new] = index_of.try_emplace({occurrence.kind, places_of(occurrence)}, findings.size());
    if (is_new) {
      findings.push_back(std::move(occurrence));
    } else {
      findings[entry->second].count += occurrence.count;
    }
  }
  return findings;
}

/// A read that races with the first write finds nothing there if it happens to come first. The bug is the race.
void drop_echoes_of_races(std::vector<Finding>& findings) {
  std::set<std::pair<std::string, std::string>> racy_reads;
  const auto subject = [](const Finding& finding, const results::FindingLocation& location) {
    return std::pair(place_of(location, finding), fmt::format("{} {}", finding.memory->name, finding.memory->bytes));
  };
  for (const Finding& finding : findings) {
    if (finding.kind != FindingKind::Race || !finding.memory) continue;
    const auto& locations = finding.locations;
    if (locations.size() == 2 && place_of(locations[0], finding) == place_of(locations[1], finding) &&
        locations[0].line != 0) {
      continue;  // `sum += x` needs a first value, whoever comes first
    }
    for (const auto& location : locations) racy_reads.insert(subject(finding, location));
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.kind == FindingKind::Uninitialized && finding.memory && !finding.locations.empty() &&
           racy_reads.contains(subject(finding, finding.locations.back()));
  });
}

/// At its innermost line that is not in an installed header, such as the toolkit's or the standard library's.
void locate_call(Finding& finding, const results::HostTrace& trace) {
  const auto own = std::ranges::find_if(trace.frames, [](const results::HostFrame& frame) {
    return frame.line != 0 && (frame.file.find("/include/") == std::string::npos || path_from_here(frame.file));
  });
  if (own == trace.frames.end()) return;
  finding.locations.push_back(
      {.file = own->file, .line = own->line, .function = own->function, .action = trace.action});
}

}  // namespace

std::vector<Finding> gather_findings(std::string_view records) {
  std::vector<Finding> findings = merged(read_finding_records(records));
  drop_echoes_of_races(findings);
  std::ranges::stable_partition(findings, [](const Finding& finding) { return !is_warning(finding.kind); });

  HostSymbols symbols;
  for (Finding& finding : findings) {
    for (results::HostTrace& trace : finding.host_traces) {
      symbols.resolve(trace);
      if (!trace.action.empty()) locate_call(finding, trace);
    }
  }
  return findings;
}

bool CheckReport::has_errors() const {
  return std::ranges::any_of(findings, [](const Finding& finding) { return !is_warning(finding.kind); });
}

}  // namespace warpsim::report
