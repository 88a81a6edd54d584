#include "report/findings/phrases.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace warpsim::report {
namespace {

/// The signatures of templates run to pages, and their start is what identifies them.
std::string abridged(const std::string& function) {
  constexpr std::size_t kLongest = 100;
  return function.size() <= kLongest ? function : fmt::format("{:.{}}...", function, kLongest);
}

std::string position(Dim3 at) {
  if (at.z != 0) return fmt::format("({}, {}, {})", at.x, at.y, at.z);
  return at.y != 0 ? fmt::format("({}, {})", at.x, at.y) : fmt::to_string(at.x);
}

}  // namespace

std::optional<std::string> path_from_here(const std::string& file) {
  std::error_code no_folder;
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  const auto relative = path.is_relative() ? path : path.lexically_relative(std::filesystem::current_path(no_folder));
  if (relative.empty() || *relative.begin() == "..") return std::nullopt;
  return relative.string();
}

std::string describe(const results::FindingLocation& location) {
  std::string text = location.action;
  if (location.thread) text += " by thread " + position(*location.thread);
  if (location.block) text += (location.thread ? " of block " : " in block ") + position(*location.block);
  if (!location.function.empty()) return text + fmt::format(", in {}", abridged(location.function));
  return text + fmt::format(", in {}", abridged(location.kernel));
}

std::string describe(const results::FindingMemory& memory) {
  if (memory.name.empty()) {
    return fmt::format("offset {} of {} bytes of {} memory", memory.offset, memory.bytes, memory.space);
  }
  return fmt::format("offset {} of '{}', {} bytes of {} memory", memory.offset, memory.name, memory.bytes,
                     memory.space);
}

std::string describe(const results::HostFrame& frame) {
  const std::string function = frame.function.empty() ? "??" : abridged(frame.function);
  if (frame.line != 0) {
    return fmt::format("{} at {}:{}", function, path_from_here(frame.file).value_or(frame.file), frame.line);
  }
  return fmt::format("{} ({}+{:#x})", function, std::filesystem::path(frame.object).filename().string(), frame.offset);
}

}  // namespace warpsim::report
