// SARIF 2.1.0: https://docs.oasis-open.org/sarif/sarif/v2.1.0/

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <nlohmann/json.hpp>

#include "report/findings/findings.hpp"
#include "report/findings/phrases.hpp"

namespace warpsim::report {
namespace {

using Json = nlohmann::ordered_json;
using results::Finding;

/// In the order of FindingKind.
constexpr std::array<std::string_view, results::kFindingKindNames.size()> kRuleDescriptions = {
    "An access, copy or free outside its variable or allocation",
    "An access whose address is no multiple of its size",
    "A use, or a second free, of freed memory",
    "A use of memory that nothing has written",
    "Two accesses, one of them a write, that nothing orders",
    "A barrier or a warp-wide operation that its threads do not reach alike",
    "A launch that can never finish",
    "An allocation that is never freed",
};

Json message(std::string_view text) { return {{"text", text}}; }

std::string uri_of(const std::string& file) {
  const std::string path = path_from_here(file).value_or(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path) {
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos;
    uri += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json location_of(const std::string& file, std::uint32_t line, std::uint32_t column, const std::string& function) {
  Json location = Json::object();
  if (line != 0) {
    Json region = {{"startLine", line}};
    if (column != 0) region["startColumn"] = column;
    location["physicalLocation"] = {{"artifactLocation", {{"uri", uri_of(file)}}}, {"region", std::move(region)}};
  }
  if (!function.empty()) {
    location["logicalLocations"] = Json::array({{{"fullyQualifiedName", function}, {"kind", "function"}}});
  }
  return location;
}

Json location_of(const results::HostFrame& frame) { return location_of(frame.file, frame.line, 0, frame.function); }

std::vector<Json> locations_of(const Finding& finding) {
  std::vector<Json> locations;
  for (const results::FindingLocation& place : finding.locations) {
    const std::string& function = place.function.empty() ? place.kernel : place.function;
    Json& location = locations.emplace_back(location_of(place.file, place.line, place.column, function));
    location["id"] = locations.size();
    location["message"] = message(describe(place));
  }
  return locations;
}

Json stack_of(const results::HostTrace& trace) {
  Json frames = Json::array();
  for (const results::HostFrame& frame : trace.frames) {
    frames.push_back({{"location", location_of(frame)}, {"module", frame.object}});
  }
  return {{"message", message(trace.title)}, {"frames", std::move(frames)}};
}

Json result_of(const Finding& finding) {
  std::string text = finding.message;
  if (finding.memory) text += "\nMemory: " + describe(*finding.memory);
  if (!finding.help.empty()) text += "\nHelp: " + finding.help;

  Json result = {{"ruleId", name_of(finding.kind)},    {"ruleIndex", static_cast<int>(finding.kind)},
                 {"level", severity_of(finding.kind)}, {"message", message(text)},
                 {"occurrenceCount", finding.count},   {"locations", Json::array()}};
  for (Json& location : locations_of(finding)) {
    result[result["locations"].empty() ? "locations" : "relatedLocations"].push_back(std::move(location));
  }
  for (const results::HostTrace& trace : finding.host_traces) result["stacks"].push_back(stack_of(trace));
  return result;
}

Json rules() {
  Json rules = Json::array();
  for (std::size_t kind = 0; kind < kRuleDescriptions.size(); ++kind) {
    rules.push_back({{"id", results::kFindingKindNames[kind]}, {"shortDescription", message(kRuleDescriptions[kind])}});
  }
  return rules;
}

}  // namespace

std::string findings_sarif(const CheckReport& report) {
  Json run = {{"tool", {{"driver", {{"name", "warpsim"}, {"rules", rules()}}}}}, {"results", Json::array()}};
  for (const Finding& finding : report.findings) run["results"].push_back(result_of(finding));
  const Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({std::move(run)})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace warpsim::report
