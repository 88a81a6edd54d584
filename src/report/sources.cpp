#include "report/sources.hpp"

#include "base/text.hpp"

namespace warpsim::report {

std::span<const std::string> Sources::lines_of(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (is_new) entry->second = source_lines(file);
  return entry->second;
}

std::string_view Sources::line_at(const advice::Location& location) {
  const auto lines = lines_of(location.file);
  return location.line >= 1 && location.line <= lines.size() ? lines[location.line - 1] : std::string_view();
}

}  // namespace warpsim::report
