#pragma once

#include "device/status.hpp"

namespace warpsim::api {

/// What a pointer argument points to. Null is an InvalidValue.
template <class T>
T& argument(T* pointer) {
  device::require(pointer != nullptr);
  return *pointer;
}

template <class T, class Value>
void set_if_wanted(T* pointer, const Value& value) {
  if (pointer) *pointer = static_cast<T>(value);
}

}  // namespace warpsim::api
