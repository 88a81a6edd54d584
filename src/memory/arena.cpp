#include "memory/arena.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/rounding.hpp"

namespace warpsim::memory {
namespace {

constexpr int kPrivate = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

/// Settles for less where the process's address space is capped.
Range reserve_addresses() {
  for (std::uint64_t size = kArenaPlace.size; size > 2 * kGranule; size /= 2) {
    void* begin = mmap(host_pointer(kArenaPlace.begin), size, PROT_NONE, kPrivate, -1, 0);
    if (begin != MAP_FAILED) return {address_of(begin), size};
  }
  throw Error("no address space is left for the device's memory: raise the limit that `ulimit -v` shows");
}

}  // namespace

Arena::Arena() : reserved_(reserve_addresses()) {
  free_.insert({round_up(reserved_.begin, kGranule), reserved_.size - kGranule});
}

Arena::~Arena() { munmap(host_pointer(reserved_.begin), reserved_.size); }

std::optional<Range> Arena::take(std::uint64_t bytes, std::uint64_t alignment) {
  if (bytes > reserved_.size || alignment > reserved_.size) return std::nullopt;
  const std::uint64_t size = round_up(bytes, kGranule);
  const auto begin = free_.take(size, alignment);
  if (!begin) return std::nullopt;
  if (mprotect(host_pointer(*begin), size, PROT_READ | PROT_WRITE) != 0) {
    free_.insert({*begin, size});
    return std::nullopt;
  }
  return Range{*begin, size};
}

void Arena::give_back(Range granules) {
  clear(granules);
  free_.insert(granules);
}

bool Arena::attach(Range granules, int file, std::uint64_t offset) {
  return mmap(host_pointer(granules.begin), granules.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
              static_cast<off_t>(offset)) != MAP_FAILED;
}

void Arena::drop_pages(Range range) {
  const std::uint64_t page = sysconf(_SC_PAGESIZE);
  const std::uint64_t begin = round_up(range.begin, page);
  const std::uint64_t end = range.end() / page * page;
  if (begin < end) madvise(host_pointer(begin), end - begin, MADV_DONTNEED);
}

void Arena::clear(Range granules) {
  if (mmap(host_pointer(granules.begin), granules.size, PROT_READ | PROT_WRITE, kPrivate | MAP_FIXED, -1, 0) ==
      MAP_FAILED) {
    throw Error("the host refused to take back {} bytes of device memory", granules.size);
  }
}

}  // namespace warpsim::memory
