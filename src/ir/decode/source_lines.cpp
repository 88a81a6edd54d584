#include "ir/decode/source_lines.hpp"

#include <algorithm>
#include <array>

#include "ir/decode/kernel_builder.hpp"

namespace warpsim::ir {
namespace {

constexpr auto kToolkitFolders = std::to_array<std::string_view>({
    "-linux/include/",
    "/cuda/include/",
    "/bin/../include/",
    "/bin/..//include/",
    "/include/cccl/",
    "/include/crt/",
    "/include/cuda/",
    "/include/cub/",
    "/include/thrust/",
    "/include/cooperative_groups",
    "/include/c++/",
    "/usr/include/",
    "/site-packages/",
    "/dist-packages/",
});

/// NVRTC names its built-in headers without a folder.
constexpr auto kToolkitNames = std::to_array<std::string_view>({
    "__nv_",
    "cuda_fp",
    "cuda_bf16",
    "sm_20_",
    "sm_30_",
    "sm_32_",
    "sm_35_",
    "sm_60_",
    "sm_61_",
    "device_atomic_functions",
});

}  // namespace

bool is_toolkit_file(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name.ends_with(".cu")) return false;
  const auto in_path = [&](std::string_view folder) { return path.find(folder) != std::string_view::npos; };
  return std::ranges::any_of(kToolkitFolders, in_path) ||
         std::ranges::any_of(kToolkitNames, [&](std::string_view start) { return name.starts_with(start); });
}

void SourceLines::advance(const ptx::Location& location) {
  SourceLocation here = locate(location.position);
  if (location.inlined_at && (here.in_toolkit || !here.known())) {
    // The directive for the place of the call came earlier, and said what that was inlined into in its turn.
    const auto known = latest_.find(*location.inlined_at);
    const SourceLocation caller = known != latest_.end() ? known->second : locate(*location.inlined_at);
    if (caller.known() && (!caller.in_toolkit || !here.known())) here = caller;
  }
  latest_[location.position] = here;
  if (here.known()) current_ = here;  // line 0 is code that the compiler merged from several lines
}

SourceLocation SourceLines::locate(ptx::Position position) {
  const auto path = outline_.files.find(position.file);
  if (path == outline_.files.end()) return {};
  const auto [file, is_new] = files_.try_emplace(position.file);
  if (is_new) file->second = {.file = builder_.use_file(path->second), .in_toolkit = is_toolkit_file(path->second)};
  return {file->second.file, position.line, static_cast<std::uint16_t>(position.column), file->second.in_toolkit};
}

}  // namespace warpsim::ir
