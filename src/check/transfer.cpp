#include "check/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/wording.hpp"

namespace warpsim::check {
namespace {

/// A copy of no more than this is how the host polls a flag in device memory.
constexpr std::uint64_t kWidestFlag = 8;

/// A long range is traced in parts, so that its pieces stay in the cache.
constexpr std::uint64_t kBytesAtOnce = std::uint64_t{256} * kLineBytes;

constexpr events::Block kOnlyBlock{};

/// Gives each byte of a row the state of its source. Without a source they are all written.
void copy_written(Shadow& to, std::uint64_t address, const Shadow* from, std::uint64_t source, std::uint64_t bytes) {
  while (bytes != 0) {
    const unsigned at = address % kLineBytes;
    const unsigned source_at = from != nullptr ? source % kLineBytes : at;
    const unsigned count = std::min<std::uint64_t>(bytes, kLineBytes - std::max(at, source_at));
    const ByteMask range = byte_range(at, count);
    const ByteMask written = from != nullptr ? from->line_at(source).written >> source_at << at : range;
    Line& line = to.line_at(address);
    line.written = (line.written & ~range) | (written & range);
    address += count;
    source += count;
    bytes -= count;
  }
}

}  // namespace

std::uint64_t span_of(const events::Pitched& range, const events::Extent& extent) {
  return (extent.slices - 1) * range.slice_pitch + (extent.rows - 1) * range.row_pitch + extent.row_bytes;
}

Transfer::Transfer(Process& process, const events::Mark& work)
    : process_(process),
      run_(process.works.start(work)),
      order_(process.works, *run_),
      history_(process, *run_, order_, nullptr) {
  order_.start_block(kOnlyBlock);
}

void Transfer::copy(const events::Pitched& to, const events::Pitched& from, const events::Extent& extent) {
  const std::uint64_t bytes = extent.row_bytes * extent.rows * extent.slices;
  if (bytes == 0) return;
  Region* destination = region_of(to, extent);
  Region* source = region_of(from, extent);
  const bool polls = source != nullptr && bytes <= kWidestFlag;
  if (polls) process_.works.acquire(*run_, from.address);

  for (std::uint64_t row = 0; row < extent.rows * extent.slices; ++row) {
    const auto start_of = [&](const events::Pitched& side) {
      return side.address + row / extent.rows * side.slice_pitch + row % extent.rows * side.row_pitch;
    };
    if (source != nullptr) {
      touch(*source, start_of(from), extent.row_bytes, polls ? Manner::Action::Poll : Manner::Action::Read);
    }
    if (destination == nullptr) continue;
    touch(*destination, start_of(to), extent.row_bytes, Manner::Action::Write);
    if (destination->all_writes_seen) {
      const Shadow* states = source != nullptr && source->all_writes_seen ? &source->shadow() : nullptr;
      copy_written(destination->shadow(), start_of(to), states, start_of(from), extent.row_bytes);
    }
  }
}

Region* Transfer::region_of(const events::Pitched& range, const events::Extent& extent) {
  const std::shared_ptr<Region> region = process_.regions.at(range.address);
  if (!region || !region->contains(range.address, range.address + span_of(range, extent) - 1)) return nullptr;
  if (region->is_live()) return region.get();

  const events::Work& work = *run_->work;
  process_.reporter.report({results::FindingKind::UseAfterFree, work.stack.hash(), 0}, 1, [&] {
    results::Finding finding{.host_traces = {trace_of(work, "submitted")}};
    name_region(finding, *region, range.address);
    finding.message = fmt::format("{} uses {} that has been freed", work.what, noun_for(*finding.memory));
    return finding;
  });
  return nullptr;
}

void Transfer::touch(Region& region, std::uint64_t address, std::uint64_t bytes, Manner::Action action) {
  const Manner manner{action, Manner::Strength::Transfer};
  const Touch access{
      manner, process_.origins.id_of({manner}), {&region.shadow(), &region}, &order_.state_of(kOnlyBlock)};
  region.shadow().expect_dense(address, bytes);
  for (std::uint64_t done = 0; done < bytes; done += kBytesAtOnce) {
    footprint_.trace(address + done, std::min(kBytesAtOnce, bytes - done));
    history_.add(access, footprint_.pieces());
  }
}

}  // namespace warpsim::check
