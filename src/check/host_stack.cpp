#include "check/host_stack.hpp"

#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace warpsim::check {
namespace {

constexpr int kDeepest = 40;

/// Not by dladdr, which waits for any thread that is in a library's constructor, and that may be waiting for us.
std::optional<results::HostFrame> frame_at(std::uint64_t address) {
  struct Search {
    std::uint64_t address;
    std::optional<results::HostFrame> frame;
  } search{address};

  const auto look_in = [](dl_phdr_info* object, std::size_t, void* data) {
    auto& [wanted, frame] = *static_cast<Search*>(data);
    const std::uint64_t offset = wanted - object->dlpi_addr;
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) frame = {object->dlpi_name, offset};
    }
    return frame ? 1 : 0;
  };
  dl_iterate_phdr(look_in, &search);

  if (search.frame) {
    std::string& object = search.frame->object;
    std::error_code gone;
    const std::filesystem::path path = std::filesystem::canonical(object.empty() ? "/proc/self/exe" : object, gone);
    if (!gone) object = path;
  }
  return search.frame;
}

}  // namespace

HostStack HostStack::here() {
  std::array<void*, kDeepest> addresses;
  const std::span all(addresses.data(), backtrace(addresses.data(), kDeepest));
  // In a program built with a sanitizer, the first frames are its wrapper of `backtrace`.
  HostStack stack;
  stack.return_addresses_.assign(std::ranges::find(all, __builtin_return_address(0)), all.end());
  return stack;
}

results::HostTrace HostStack::trace(std::string title, std::string action) const {
  // Not static: leaks are reported after static objects have been destroyed.
  const std::string own_object = frame_at(reinterpret_cast<std::uint64_t>(&frame_at))->object;
  results::HostTrace trace{.title = std::move(title), .action = std::move(action)};
  for (const void* return_address : return_addresses_) {
    std::optional<results::HostFrame> call = frame_at(reinterpret_cast<std::uint64_t>(return_address) - 1);
    if (call && call->object != own_object) trace.frames.push_back(std::move(*call));
  }
  return trace;
}

std::uint64_t HostStack::hash() const {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(return_addresses_.data()), return_addresses_.size() * sizeof(void*)});
}

}  // namespace warpsim::check
