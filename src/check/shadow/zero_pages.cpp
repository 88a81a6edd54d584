#include "check/shadow/zero_pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "base/rounding.hpp"

namespace warpsim::check {
namespace {

constexpr std::size_t kLeastMapped = std::size_t{64} << 10;
constexpr std::uintptr_t kHugePage = std::uintptr_t{2} << 20;

void* map_zeros(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  return pages;
}

}  // namespace

ZeroPages::ZeroPages(std::size_t bytes)
    : data_(bytes < kLeastMapped ? std::calloc(bytes, 1) : map_zeros(bytes)), bytes_(bytes) {
  if (data_ == nullptr) throw Error("check has no room for {} more bytes of shadow memory; try a smaller input", bytes);
}

ZeroPages::ZeroPages(ZeroPages&& other) noexcept { *this = std::move(other); }

ZeroPages& ZeroPages::operator=(ZeroPages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

ZeroPages::~ZeroPages() {
  if (bytes_ < kLeastMapped) {
    std::free(data_);
  } else {
    munmap(data_, bytes_);
  }
}

void ZeroPages::expect_dense(std::size_t offset, std::size_t bytes) const {
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(data_) + offset;
  const std::uintptr_t first = round_up(start, kHugePage);
  const std::uintptr_t end = (start + bytes) / kHugePage * kHugePage;
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
}

}  // namespace warpsim::check
