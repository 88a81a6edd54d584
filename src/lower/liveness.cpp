#include "lower/liveness.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace warpsim::lower {
namespace {

/// The blocks that read a value before they write it, and those that write it.
struct Mentions {
  std::vector<ir::BlockId> exposed;
  std::vector<ir::BlockId> written;
};

std::vector<Mentions> find_mentions(const Code& code) {
  std::vector<Mentions> mentions(code.files.size());
  const auto ends_with = [](const std::vector<ir::BlockId>& blocks, ir::BlockId block) {
    return !blocks.empty() && blocks.back() == block;
  };
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
    const auto read = [&](ValueId value) {
      Mentions& mention = mentions[value];
      if (!ends_with(mention.written, block) && !ends_with(mention.exposed, block)) mention.exposed.push_back(block);
    };
    for (const Node& node : code.blocks[block].nodes) {
      node.each_read(read);
      for (const ValueId value : node.results) {
        if (node.guard && !mentions[value].written.empty()) read(value);  // some lanes keep the old value
        if (!ends_with(mentions[value].written, block)) mentions[value].written.push_back(block);
      }
    }
  }
  return mentions;
}

/// Walks back from each read to the writes that reach it, so the cost is that of the answer.
std::vector<std::vector<ValueId>> find_live_out(const Code& code) {
  const std::vector<Mentions> mentions = find_mentions(code);
  std::vector<std::vector<ValueId>> live_out(code.blocks.size());
  for (ValueId value = 0; value < mentions.size(); ++value) {
    const auto& [exposed, written] = mentions[value];
    std::vector<ir::BlockId> pending = written.empty() ? std::vector<ir::BlockId>{} : exposed;
    while (!pending.empty()) {
      const ir::BlockId block = pending.back();
      pending.pop_back();
      for (const ir::BlockId before : code.kernel.blocks[block].predecessors) {
        if (before < written.front() && code.kernel.blocks[before].loop_depth == 0) continue;  // not yet defined
        if (!live_out[before].empty() && live_out[before].back() == value) continue;
        live_out[before].push_back(value);
        if (!std::ranges::binary_search(written, before)) pending.push_back(before);
      }
    }
  }
  return live_out;
}

}  // namespace

Liveness::Liveness(const Code& code) : starts_{0}, intervals_(code.files.size()) {
  for (const CodeBlock& block : code.blocks) starts_.push_back(starts_.back() + 2 * block.nodes.size());
  std::vector<std::uint32_t> writes(code.files.size());
  for (const CodeBlock& block : code.blocks) {
    for (const Node& node : block.nodes) {
      for (const ValueId value : node.results) ++writes[value];
    }
  }

  // Going backwards, a read opens an interval that reaches the block's start, and a write cuts it short.
  const std::vector<std::vector<ValueId>> live_out = find_live_out(code);
  for (ir::BlockId block = code.blocks.size(); block-- > 0;) {
    const std::uint32_t start = starts_[block];
    const auto live_until = [&](ValueId value, std::uint32_t end) {
      std::vector<Interval>& intervals = intervals_[value];
      if (intervals.empty() || intervals.back().begin > end) intervals.push_back({start, end});
      intervals.back().begin = start;
    };
    std::uint32_t position = starts_[block + 1];
    for (const ValueId value : live_out[block]) live_until(value, position);
    while (position > start) {
      position -= 2;
      const Node& node = code.blocks[block].nodes[(position - start) / 2];
      for (const ValueId value : node.results) {
        live_until(value, position + 2);
        if (!node.guard || writes[value] == 1) intervals_[value].back().begin = position + 1;
      }
      node.each_read([&](ValueId value) { live_until(value, position + 1); });
    }
  }

  pressure_.resize(starts_.back() + 1);
  for (ValueId value = 0; value < intervals_.size(); ++value) {
    std::ranges::reverse(intervals_[value]);
    if (code.files[value] != File::General) continue;
    for (const Interval& interval : intervals_[value]) {
      ++pressure_[interval.begin];
      --pressure_[interval.end];
    }
  }
  std::partial_sum(pressure_.begin(), pressure_.end(), pressure_.begin());
}

bool Liveness::is_live_at(ValueId value, std::uint32_t position) const {
  const auto after = std::ranges::upper_bound(intervals_[value], position, {}, &Interval::end);
  return after != intervals_[value].end() && after->begin <= position;
}

std::uint32_t Liveness::peak(ir::BlockId first, ir::BlockId end) const {
  const auto positions = std::span(pressure_).subspan(starts_[first], starts_[end] - starts_[first]);
  return positions.empty() ? 0 : std::ranges::max(positions);
}

}  // namespace warpsim::lower
