#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "device/status.hpp"

namespace warpsim::device {

/// The objects of one type that the program holds. A handle is the object's address, in both APIs, and is looked up
/// before it is believed. Work in flight keeps its objects alive after the program has destroyed their handles.
template <class T>
class Handles {
 public:
  /// `Handle` is the API's type for it.
  template <class Handle = T*>
  static Handle add(std::shared_ptr<T> object) {
    T* address = object.get();
    const std::scoped_lock lock(table().mutex);
    table().objects.emplace(address, std::move(object));
    return reinterpret_cast<Handle>(address);
  }

  /// Null if it is no handle of this type.
  static std::shared_ptr<T> find(const void* handle) {
    const std::scoped_lock lock(table().mutex);
    const auto found = table().objects.find(handle);
    return found == table().objects.end() ? nullptr : found->second;
  }

  static std::shared_ptr<T> get(const void* handle, Status otherwise = Status::InvalidHandle) {
    auto object = find(handle);
    require(object != nullptr, otherwise);
    return object;
  }

  static std::shared_ptr<T> remove(const void* handle, Status otherwise = Status::InvalidHandle) {
    const std::scoped_lock lock(table().mutex);
    auto entry = table().objects.extract(handle);
    require(!entry.empty(), otherwise);
    return std::move(entry.mapped());
  }

 private:
  struct Table {
    std::mutex mutex;
    std::unordered_map<const void*, std::shared_ptr<T>> objects;
  };

  /// Never destroyed: programs call CUDA from their own static destructors.
  static Table& table() {
    static Table& instance = *new Table;
    return instance;
  }
};

}  // namespace warpsim::device
