// A finding has one JSON form, both for the user and for the way from the program's process to the command.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/findings/findings.hpp"
#include "report/findings/records.hpp"

namespace warpsim::report {
namespace {

using Json = nlohmann::ordered_json;
using results::Finding;

constexpr int kSchema = 1;

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json json_of(const results::FindingLocation& location) {
  Json json = {{"file", location.file},         {"line", location.line},     {"column", location.column},
               {"function", location.function}, {"kernel", location.kernel}, {"ptx_line", location.ptx_line},
               {"action", location.action}};
  if (const auto& thread = location.thread) json["thread"] = {thread->x, thread->y, thread->z};
  if (const auto& block = location.block) json["block"] = {block->x, block->y, block->z};
  return json;
}

Json json_of(const results::HostTrace& trace) {
  Json frames = Json::array();
  for (const results::HostFrame& frame : trace.frames) {
    frames.push_back({{"function", frame.function},
                      {"file", frame.file},
                      {"line", frame.line},
                      {"object", frame.object},
                      {"offset", frame.offset}});
  }
  return {{"title", trace.title}, {"action", trace.action}, {"frames", std::move(frames)}};
}

Json json_of(const Finding& finding) {
  Json json = {{"kind", name_of(finding.kind)}, {"severity", severity_of(finding.kind)},
               {"message", finding.message},    {"count", finding.count},
               {"locations", Json::array()},    {"host_traces", Json::array()},
               {"help", finding.help}};
  for (const auto& location : finding.locations) json["locations"].push_back(json_of(location));
  for (const auto& trace : finding.host_traces) json["host_traces"].push_back(json_of(trace));
  if (const auto& memory = finding.memory) {
    json["memory"] = {
        {"space", memory->space}, {"name", memory->name}, {"bytes", memory->bytes}, {"offset", memory->offset}};
  }
  return json;
}

std::optional<Dim3> position_from(const Json& json, const char* key) {
  if (!json.contains(key)) return std::nullopt;
  return Dim3{json[key].at(0), json[key].at(1), json[key].at(2)};
}

results::FindingLocation location_from(const Json& json) {
  return {.file = json.at("file"),
          .line = json.at("line"),
          .column = json.at("column"),
          .function = json.at("function"),
          .kernel = json.at("kernel"),
          .ptx_line = json.at("ptx_line"),
          .action = json.at("action"),
          .thread = position_from(json, "thread"),
          .block = position_from(json, "block")};
}

results::HostTrace trace_from(const Json& json) {
  results::HostTrace trace{.title = json.at("title"), .action = json.at("action")};
  for (const Json& frame : json.at("frames")) {
    trace.frames.push_back({.object = frame.at("object"), .offset = frame.at("offset")});
  }
  return trace;
}

Finding finding_from(const Json& json) {
  Finding finding{.kind = results::finding_kind_named(json.at("kind").get<std::string>()).value(),
                  .message = json.at("message"),
                  .help = json.at("help"),
                  .count = json.at("count")};
  for (const Json& location : json.at("locations")) finding.locations.push_back(location_from(location));
  for (const Json& trace : json.at("host_traces")) finding.host_traces.push_back(trace_from(trace));
  if (json.contains("memory")) {
    const Json& memory = json["memory"];
    finding.memory = {memory.at("space"), memory.at("name"), memory.at("bytes"), memory.at("offset")};
  }
  return finding;
}

}  // namespace

std::string finding_record(const Finding& finding) { return text_of(json_of(finding), -1); }

std::vector<Finding> read_finding_records(std::string_view records) {
  std::vector<Finding> findings;
  while (!records.empty()) {
    const std::string_view line = records.substr(0, records.find('\n'));
    records.remove_prefix(std::min(line.size() + 1, records.size()));
    const Json json = Json::parse(line, nullptr, false);
    if (json.is_object()) findings.push_back(finding_from(json));
  }
  return findings;
}

std::string findings_json(const CheckReport& report) {
  Json findings = Json::array();
  for (const Finding& finding : report.findings) findings.push_back(json_of(finding));
  return text_of({{"schema", kSchema}, {"findings", std::move(findings)}, {"suppressed", report.suppressed}}, 2);
}

}  // namespace warpsim::report
