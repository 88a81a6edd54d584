#include "report/findings/suppressions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <string_view>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpsim::report {
namespace {

constexpr std::string_view kBlanks = " \t";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// A file goes by its path and by each tail of it that starts at a folder, with or without the line.
void add_file_names(std::vector<std::string>& names, std::string_view path, std::uint32_t line) {
  while (!path.empty()) {
    names.emplace_back(path);
    names.push_back(fmt::format("{}:{}", path, line));
    const std::size_t slash = path.find('/');
    path.remove_prefix(slash == std::string_view::npos ? path.size() : slash + 1);
  }
}

/// A function goes by its whole signature, and by its name without result, template arguments or parameters.
void add_function_names(std::vector<std::string>& names, std::string_view signature) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  if (signature.empty()) return;
  std::string name(signature);
  names.push_back(name);
  for (auto at = name.find(kAnonymous); at != std::string::npos; at = name.find(kAnonymous)) {
    name.erase(at, kAnonymous.size());
  }
  name = name.substr(0, name.find_first_of("<("));
  names.push_back(name.substr(name.rfind(' ') + 1));
}

/// Everything that a pattern may match.
std::vector<std::string> names_in(const results::Finding& finding) {
  std::vector<std::string> names = {""};
  for (const results::FindingLocation& location : finding.locations) {
    add_file_names(names, location.file, location.line);
    add_function_names(names, location.kernel);
    add_function_names(names, location.function);
  }
  for (const results::HostTrace& trace : finding.host_traces) {
    for (const results::HostFrame& frame : trace.frames) {
      add_file_names(names, frame.file, frame.line);
      add_file_names(names, frame.object, 0);
      add_function_names(names, frame.function);
    }
  }
  if (finding.memory) names.push_back(finding.memory->name);
  return names;
}

}  // namespace

void Suppressions::read(const std::filesystem::path& file) {
  unsigned number = 0;
  for (const std::string& whole_line : split_lines(read_file(file))) {
    ++number;
    const std::string_view line = trimmed(whole_line);
    if (line.empty() || line.starts_with('#')) continue;

    const std::string_view kind = line.substr(0, line.find_first_of(kBlanks));
    Rule rule{results::finding_kind_named(kind), std::string(trimmed(line.substr(kind.size())))};
    if (!rule.kind && kind != "*") {
      throw Error("{}:{}: '{}' is no kind of finding; a rule starts with * or one of {}", file.string(), number, kind,
                  fmt::join(results::kFindingKindNames, ", "));
    }
    if (rule.pattern.empty()) {
      throw Error("{}:{}: '{}' needs a pattern after it: a file, FILE:LINE, a function, a variable or *", file.string(),
                  number, kind);
    }
    rules_.push_back(std::move(rule));
  }
}

CheckReport Suppressions::apply(std::vector<results::Finding> findings) const {
  const std::size_t suppressed = std::erase_if(findings, [&](const auto& finding) { return covers(finding); });
  return {std::move(findings), suppressed};
}

bool Suppressions::covers(const results::Finding& finding) const {
  const std::vector<std::string> names = names_in(finding);
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    const auto matches = [&](const std::string& name) {
      return name == rule.pattern || fnmatch(rule.pattern.c_str(), name.c_str(), 0) == 0;
    };
    return rule.kind.value_or(finding.kind) == finding.kind && std::ranges::any_of(names, matches);
  });
}

}  // namespace warpsim::report
