#include "device/status.hpp"

#include <cstdio>
#include <mutex>
#include <new>
#include <set>

namespace warpsim::device {

Status status_of_exception() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    tell_user(failure.what());
    return failure.status();
  } catch (const std::bad_alloc&) {
    tell_user("the host has run out of memory");
    return Status::OutOfMemory;
  } catch (const std::exception& error) {
    tell_user(error.what());
    return Status::Unknown;
  }
}

void tell_user(std::string_view message) {
  constexpr std::size_t kMostMessages = 200;
  static std::mutex mutex;
  static auto& told = *new std::set<std::string>;
  if (message.empty()) return;
  const std::scoped_lock lock(mutex);
  if (told.size() == kMostMessages || !told.emplace(message).second) return;
  std::fputs(fmt::format("warpsim: {}\n", message).c_str(), stderr);
  if (told.size() == kMostMessages) std::fputs("warpsim: no more such messages will be shown\n", stderr);
}

}  // namespace warpsim::device
