#include "report/sources.hpp"

#include <filesystem>
#include <fstream>

namespace warpsim::report {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::vector<std::string> read_lines(const std::string& path) {
  std::vector<std::string> lines;
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return lines;  // a pipe such as /dev/stdin would block
  std::ifstream file(path, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (lines.empty() && line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace

std::span<const std::string> Sources::lines_of(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (is_new) entry->second = read_lines(file);
  return entry->second;
}

std::string_view Sources::line_at(const advice::Location& location) {
  const auto lines = lines_of(location.file);
  return location.line >= 1 && location.line <= lines.size() ? lines[location.line - 1] : std::string_view();
}

}  // namespace warpsim::report
