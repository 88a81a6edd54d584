#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace warpsim {

/// Input that warpsim cannot take. The message is for the user: it names the cause, and what to do about it.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace warpsim
