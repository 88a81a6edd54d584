#include "memory/snapshot.hpp"

#include <algorithm>
#include <cstring>

#include "memory/address_space.hpp"

namespace warpsim::memory {
namespace {

constexpr std::uint64_t kPageBytes = 64 << 10;

bool all_zeros(Range range) {
  const std::byte* bytes = host_pointer(range.begin);
  return bytes[0] == std::byte{} && std::memcmp(bytes, bytes + 1, range.size - 1) == 0;
}

}  // namespace

Snapshot::Snapshot(const AddressSpace& space) {
  for (const Allocation& allocation : space.allocations()) {
    for (std::uint64_t address = allocation.range.begin; address < allocation.range.end(); address += kPageBytes) {
      Page& page = pages_.emplace_back(Page{{address, std::min(kPageBytes, allocation.range.end() - address)}});
      if (!all_zeros(page.range)) page.bytes.assign(host_pointer(address), host_pointer(page.range.end()));
    }
  }
}

void Snapshot::restore() const {
  for (const auto& [range, bytes] : pages_) {
    std::byte* memory = host_pointer(range.begin);
    if (bytes.empty()) {
      if (!all_zeros(range)) std::memset(memory, 0, range.size);
    } else if (std::memcmp(memory, bytes.data(), range.size) != 0) {
      std::memcpy(memory, bytes.data(), range.size);
    }
  }
}

}  // namespace warpsim::memory
