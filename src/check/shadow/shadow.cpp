#include "check/shadow/shadow.hpp"

#include <algorithm>
#include <limits>

namespace warpsim::check {

Shadow::Shadow(std::uint64_t address, std::uint64_t bytes)
    : first_line_(address / kLineBytes),
      line_count_((address + bytes) / kLineBytes - first_line_ + 1),
      lines_(line_count_ * sizeof(Line)) {}

Record* Shadow::extend(Line& line) {
  std::uint32_t* link = &line.more;
  unsigned length = 0;
  for (; *link != 0; ++length) link = &chunk_numbered(*link).next;
  if (length == kMostChunks || chunks_used_ == std::numeric_limits<std::uint32_t>::max()) return nullptr;

  if (chunks_.as<Chunk>() == nullptr) chunks_ = ZeroPages(line_count_ * kMostChunks * sizeof(Chunk));
  *link = ++chunks_used_;
  // Chunks are handed out in order, so once many are in use the next as many are likely to be.
  if (std::has_single_bit(chunks_used_)) {
    const std::uint64_t next = std::min<std::uint64_t>(chunks_used_, line_count_ * kMostChunks - chunks_used_);
    chunks_.expect_dense(chunks_used_ * sizeof(Chunk), next * sizeof(Chunk));
  }
  Chunk& chunk = chunk_numbered(*link);
  chunk = {};
  return chunk.records.data();
}

void Shadow::expect_dense(std::uint64_t address, std::uint64_t bytes) const {
  lines_.expect_dense((address / kLineBytes - first_line_) * sizeof(Line), bytes / kLineBytes * sizeof(Line));
}

void Shadow::clear() {
  std::fill_n(lines_.as<Line>(), line_count_, Line{});
  chunks_used_ = 0;
}

}  // namespace warpsim::check
