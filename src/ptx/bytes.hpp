#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/error.hpp"

// Checked reads from a binary image.
namespace warpsim::ptx {

inline std::string_view slice(std::string_view image, std::uint64_t offset, std::uint64_t size) {
  if (offset > image.size() || size > image.size() - offset) {
    throw Error("the device code is cut short or damaged: a part of it lies past its end. Build it again");
  }
  return image.substr(offset, size);
}

template <class T>
T read_at(std::string_view image, std::uint64_t offset) {
  T value;
  const std::string_view bytes = slice(image, offset, sizeof value);
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

inline std::string_view up_to_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

}  // namespace warpsim::ptx
