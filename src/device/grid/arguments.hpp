#pragma once

#include <algorithm>
#include <cstring>

#include "device/status.hpp"
#include "exec/services.hpp"

namespace warpsim::device {

/// A kernel's call of an external function, with types.
class Arguments {
 public:
  explicit Arguments(const exec::ExternalCall& call) : call_(call) {}

  const exec::ExternalCall& call() const { return call_; }

  template <class T = std::uint64_t>
  T get(std::size_t index) const {
    if (index >= call_.arguments.size() || call_.arguments[index].size() < sizeof(T)) {
      throw Failure(Status::InvalidPtx, "a kernel calls {} with arguments that it does not take", call_.name);
    }
    T value;
    std::memcpy(&value, call_.arguments[index].data(), sizeof value);
    return value;
  }

  /// Through the pointer that is argument `index`.
  void store(std::size_t index, const auto& value) const {
    std::memcpy(call_.memory(get(index), sizeof value), &value, sizeof value);
  }

  void give(const auto& value) const {
    std::copy_n(reinterpret_cast<const std::byte*>(&value), std::min(sizeof value, call_.result.size()),
                call_.result.begin());
  }

 private:
  const exec::ExternalCall& call_;
};

}  // namespace warpsim::device
