#include "device/grid/print_buffer.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <optional>

#include "base/rounding.hpp"
#include "device/status.hpp"
#include "exec/services.hpp"

namespace warpsim::device {
namespace {

constexpr int kWidestField = 1 << 16;

/// %[flags][width][.precision][size]type. As on a card, `*` may stand for the width but not for the precision.
class Formatter {
 public:
  Formatter(const exec::ExternalCall& call, std::uint64_t arguments) : call_(call), next_argument_(arguments) {}

  Printed format(std::string_view text) {
    rest_ = text;
    while (!rest_.empty()) {
      printed_.text += take(rest_.find('%'));
      if (!rest_.empty()) convert();
    }
    return std::move(printed_);
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_any_of(std::string_view letters) { return take(rest_.find_first_not_of(letters)); }

  bool accept(char letter) { return rest_.starts_with(letter) && !take(1).empty(); }

  template <class T>
  T argument() {
    T value;
    next_argument_ = round_up(next_argument_, sizeof value);
    std::memcpy(&value, call_.memory(next_argument_, sizeof value), sizeof value);
    next_argument_ += sizeof value;
    ++printed_.arguments;
    return value;
  }

  int number() {
    int value = 0;
    for (const char digit : take_any_of("0123456789")) value = std::min(value * 10 + digit - '0', kWidestField);
    return value;
  }

  void convert() {
    const std::string_view whole = rest_;
    take(1);
    flags_ = take_any_of("#0- +");
    width_ = accept('*') ? std::clamp(argument<int>(), -kWidestField, kWidestField) : number();
    precision_ = accept('.') ? number() : -1;
    const std::string_view size = take_any_of("hlzjtL");
    const std::string_view type = take(1);
    const auto is_one_of = [&](std::string_view types) { return !type.empty() && types.find(type) != types.npos; };

    if (type == "%") {
      printed_.text += '%';
    } else if (is_one_of("diouxX") && (size.empty() || size == "h" || size == "hh")) {
      print(size, type, argument<int>());
    } else if (is_one_of("diouxX")) {
      print("ll", type, argument<long long>());
    } else if (is_one_of("eEfFgGaA")) {
      print("", type, argument<double>());
    } else if (type == "c") {
      print("", type, argument<int>());
    } else if (type == "p") {
      print("", type, argument<void*>());
    } else if (type == "s") {
      const auto address = argument<std::uint64_t>();
      const std::size_t most = precision_ < 0 ? SIZE_MAX : precision_;
      print("", type, address == 0 ? "(null)" : read_string(call_, address, most).c_str());
    } else {
      printed_.text += whole.substr(0, whole.size() - rest_.size());
    }
  }

  /// The host's C library does the converting, as it does for a real card.
  void print(std::string_view size, std::string_view type, auto value) {
    const std::string format = fmt::format("%{}*.*{}{}", flags_, size, type);
    std::string& text = printed_.text;
    const std::size_t start = text.size();
    const int length = std::snprintf(nullptr, 0, format.c_str(), width_, precision_, value);
    text.resize(start + std::max(length, 0));
    std::snprintf(text.data() + start, text.size() - start + 1, format.c_str(), width_, precision_, value);
  }

  const exec::ExternalCall& call_;
  std::uint64_t next_argument_;
  std::string_view rest_;
  Printed printed_;

  std::string_view flags_;
  int width_ = 0;
  int precision_ = -1;
};

}  // namespace

bool PrintBuffer::admit(std::size_t bytes, std::uint64_t limit) {
  const std::uint64_t capacity = std::max(limit, kLeastCapacity);
  const std::scoped_lock lock(mutex_);
  if (admitted_ + bytes <= capacity) {
    admitted_ += bytes;
    return true;
  }
  tell_user(fmt::format(
      "kernels have printed {} MiB since the host last waited for them, and the rest is dropped: synchronise "
      "more often, or raise cudaLimitPrintfFifoSize",
      capacity >> 20));
  return false;
}

void PrintBuffer::append(const Pages& pages) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [block, page] : pages) text_ += page;
}

void PrintBuffer::flush() {
  const std::scoped_lock lock(mutex_);
  if (text_.empty()) return;
  std::fwrite(text_.data(), 1, text_.size(), stdout);
  std::fflush(stdout);
  admitted_ -= text_.size();
  text_ = std::string();
}

Printed format_printf(const exec::ExternalCall& call, std::uint64_t format, std::uint64_t arguments) {
  if (format == 0) return {.arguments = -1};
  return Formatter(call, arguments).format(read_string(call, format));
}

std::string read_string(const exec::ExternalCall& call, std::uint64_t address, std::size_t most) {
  std::string text;
  while (text.size() < most) {
    const auto letter = static_cast<char>(*call.memory(address + text.size(), 1));
    if (letter == '\0') break;
    text += letter;
  }
  return text;
}

}  // namespace warpsim::device
