#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "memory/range.hpp"

namespace warpsim::memory {

class AddressSpace;

/// The contents of every live allocation at one time. Pages of zeros take no room.
class Snapshot {
 public:
  explicit Snapshot(const AddressSpace& space);

  /// Writes only the pages that have changed since.
  void restore() const;

 private:
  struct Page {
    Range range;
    std::vector<std::byte> bytes;  ///< Empty for zeros.
  };

  std::vector<Page> pages_;
};

}  // namespace warpsim::memory
