#pragma once

#include <cstddef>

namespace warpsim::check {

/// Zeroed memory, which if it is large costs nothing until it is touched.
class ZeroPages {
 public:
  ZeroPages() = default;
  /// Throws an Error if the host has no room.
  explicit ZeroPages(std::size_t bytes);
  ZeroPages(ZeroPages&& other) noexcept;
  ZeroPages& operator=(ZeroPages&& other) noexcept;
  ~ZeroPages();

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

  /// Says that all of a range is about to be touched, so that huge pages waste nothing there.
  void expect_dense(std::size_t offset, std::size_t bytes) const;

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace warpsim::check
