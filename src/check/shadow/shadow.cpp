#include "check/shadow/shadow.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace warpsim::check {

Shadow::Shadow(std::uint64_t address, std::uint64_t bytes)
    : first_line_(address / kLineBytes),
      line_count_((address + bytes) / kLineBytes - first_line_ + 1),
      lines_(line_count_ * sizeof(Line)) {}

Record* Shadow::extend(Line& line) {
  std::uint32_t last = 0;
  unsigned length = 0;
  for (std::uint32_t next = line.more; next != 0; next = chunk_numbered(last).next, ++length) last = next;
  if (length == kMostChunks) return nullptr;

  const std::uint32_t number = length < 2 ? reserve(length == 0 ? 1 : kMostChunks - 1) : last + 1;
  if (number == 0) return nullptr;
  (last == 0 ? line.more : chunk_numbered(last).next) = number;
  return (chunk_numbered(number) = {}).records.data();
}

std::uint32_t Shadow::reserve(unsigned chunks) {
  const std::uint64_t most = line_count_ * kMostChunks;
  if (chunks_used_ > std::numeric_limits<std::uint32_t>::max() - chunks) return 0;
  if (chunks_.as<Chunk>() == nullptr) chunks_ = ZeroPages(most * sizeof(Chunk));

  const std::uint32_t before = std::exchange(chunks_used_, chunks_used_ + chunks);
  // Chunks are handed out in order, so once many are in use the next as many are likely to be.
  if (std::bit_width(before) != std::bit_width(chunks_used_)) {
    const std::uint64_t doubling = std::bit_floor(chunks_used_);
    chunks_.expect_dense(doubling * sizeof(Chunk), std::min(doubling, most - doubling) * sizeof(Chunk));
  }
  return before + 1;
}

void Shadow::prefetch(std::span<const Piece> pieces) const {
  for (const Piece& piece : pieces) __builtin_prefetch(&line_at(piece.line));
  for (const Piece& piece : pieces) {
    if (const std::uint32_t first = line_at(piece.line).more) __builtin_prefetch(&chunk_numbered(first));
  }
  for (const Piece& piece : pieces) {
    const std::uint32_t first = line_at(piece.line).more;
    const std::uint32_t second = first != 0 ? chunk_numbered(first).next : 0;
    for (unsigned n = 0; second != 0 && n < kMostChunks - 1; ++n) __builtin_prefetch(&chunk_numbered(second + n));
  }
}

void Shadow::expect_dense(std::uint64_t address, std::uint64_t bytes) const {
  lines_.expect_dense((address / kLineBytes - first_line_) * sizeof(Line), bytes / kLineBytes * sizeof(Line));
}

void Shadow::clear() {
  std::fill_n(lines_.as<Line>(), line_count_, Line{});
  chunks_used_ = 0;
}

}  // namespace warpsim::check
