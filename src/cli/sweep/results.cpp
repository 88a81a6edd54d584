#include "cli/sweep/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "cli/host/terminal.hpp"

namespace warpsim::cli {
namespace {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;

Row heading(const Grid& grid, const Row& more) {
  Row row;
  for (const Axis& axis : grid.axes()) row.push_back(axis.name);
  row.insert(row.end(), more.begin(), more.end());
  return row;
}

Row row_of(const Point& point, const Row& more) {
  Row row = point.values;
  row.insert(row.end(), more.begin(), more.end());
  return row;
}

/// Quoted where it must be, and never something that a spreadsheet would take for a formula.
std::string csv_field(std::string text) {
  if (!text.empty() && std::strchr("=+-@\t\r", text[0]) != nullptr) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string csv_line(Row row) {
  std::ranges::transform(row, row.begin(), csv_field);
  return fmt::format("{}\n", fmt::join(row, ","));
}

Json with_totals(Json object, const Totals& totals) {
  object["launches"] = totals.launches;
  object["cycles"] = totals.cycles;
  object["seconds"] = totals.seconds;
  return object;
}

/// A number, a switch or a list as such, and anything else as text.
Json json_value(const std::string& text) {
  Json value = Json::parse(text, nullptr, false);
  return value.is_discarded() ? Json(text) : value;
}

}  // namespace

std::optional<PointResult> read_point_result(const std::filesystem::path& report) try {
  PointResult result;
  const Json profile = Json::parse(read_file(report));
  for (const Json& launch : profile.at("launches")) {
    const std::string name = launch.at("kernel");
    auto kernel = std::ranges::find(result.kernels, name, &PointResult::Kernel::name);
    if (kernel == result.kernels.end()) kernel = result.kernels.insert(kernel, {name, {}});
    for (Totals* totals : {&kernel->totals, &result.totals}) {
      ++totals->launches;
      totals->cycles += launch.at("cycles").get<std::uint64_t>();
      totals->seconds += launch.at("seconds").get<double>();
    }
  }
  return result;
} catch (const std::exception&) {
  return std::nullopt;
}

std::string sweep_table(const SweepResults& results) {
  std::vector<Row> rows{heading(results.grid, {"kernel", "launches", "cycles", "time (us)", "speed-up"})};
  std::vector<PointResult::Kernel> first_seen;
  for (std::size_t index = 0; index < results.points.size(); ++index) {
    const Point& point = results.grid.points()[index];
    const auto& result = results.points[index];
    if (!result || result->kernels.empty()) {
      rows.push_back(row_of(point, {result ? "(no launch)" : "(failed)"}));
      continue;
    }
    std::vector<PointResult::Kernel> kernels = result->kernels;
    if (kernels.size() > 1) kernels.push_back({"(all)", result->totals});
    for (const auto& [name, totals] : kernels) {
      auto first = std::ranges::find(first_seen, name, &PointResult::Kernel::name);
      if (first == first_seen.end()) first = first_seen.insert(first, {name, totals});
      rows.push_back(row_of(point, {fmt::format("{:.48}", name), fmt::to_string(totals.launches),
                                    fmt::to_string(totals.cycles), fmt::format("{:.2f}", totals.seconds * 1e6),
                                    fmt::format("{:.2f}", first->totals.seconds / totals.seconds)}));
    }
  }
  return table(rows, '<' + std::string(results.grid.axes().size() - 1, '>') + "<>>>>");
}

std::string sweep_csv(const SweepResults& results) {
  std::string csv = csv_line(heading(results.grid, {"status", "kernel", "launches", "cycles", "seconds"}));
  for (std::size_t index = 0; index < results.points.size(); ++index) {
    const Point& point = results.grid.points()[index];
    const auto& result = results.points[index];
    if (!result || result->kernels.empty()) {
      csv += csv_line(row_of(point, {result ? "ok" : "failed", "", "", "", ""}));
      continue;
    }
    for (const auto& [name, totals] : result->kernels) {
      csv += csv_line(row_of(point, {"ok", name, fmt::to_string(totals.launches), fmt::to_string(totals.cycles),
                                     fmt::to_string(totals.seconds)}));
    }
  }
  return csv;
}

std::string sweep_json(const SweepResults& results) {
  Json points = Json::array();
  for (std::size_t index = 0; index < results.points.size(); ++index) {
    const Point& point = results.grid.points()[index];
    const auto& result = results.points[index];
    Json entry{{"gpu", Grid::card_of(point)}, {"settings", Json::object()}, {"status", result ? "ok" : "failed"}};
    for (std::size_t axis = 1; axis < point.values.size(); ++axis) {
      entry["settings"][results.grid.axes()[axis].name] = json_value(point.values[axis]);
    }
    if (result) {
      entry = with_totals(entry, result->totals);
      entry["kernels"] = Json::array();
      for (const auto& [name, totals] : result->kernels)
        entry["kernels"].push_back(with_totals({{"kernel", name}}, totals));
    }
    points.push_back(entry);
  }
  return Json{{"schema", 1}, {"points", points}}.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace warpsim::cli
