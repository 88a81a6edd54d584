#include <cstring>
#include <utility>

#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/modes/mode.hpp"
#include "device/queue/scheduler.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"

namespace warpsim::device {
namespace {

/// Up to this many pageable bytes are set aside for a busy stream. For more, the host waits, as it does on a card.
constexpr std::uint64_t kMostStagedBytes = 1 << 20;

bool is_empty(const Extent& extent) { return extent.row_bytes == 0 || extent.rows == 0 || extent.slices == 0; }

/// From the first byte to the last.
std::uint64_t span_of(const Pitched& rows, const Extent& extent) {
  const auto bytes = __uint128_t{extent.slices - 1} * rows.slice_pitch + __uint128_t{extent.rows - 1} * rows.row_pitch +
                     extent.row_bytes;
  return bytes > UINT64_MAX ? UINT64_MAX : static_cast<std::uint64_t>(bytes);
}

void stage(Copy& copy) {
  const std::byte* first = memory::host_pointer(copy.from.address);
  copy.staged = std::make_shared<std::vector<std::byte>>(first, first + span_of(copy.from, copy.extent));
  copy.from.address = memory::address_of(copy.staged->data());
}

/// cudaMemset, and cudaMemcpy within the card, need not wait. But an idle card does them so soon that many programs
/// count on it, and go straight on in a non-blocking stream.
bool is_done_at_once(const Stream& stream, Call call) { return call == Call::Synchronous && stream.idle(); }

/// Only a wait that CUDA promises orders the program's later work in the checker's eyes.
void finish(const Stream& stream, const TaskPtr& task, bool promised, bool done_at_once) {
  if (!task) return;
  if (promised) {
    stream.context().await(task);
  } else if (done_at_once) {
    System::get().scheduler().wait(task);
  }
}

}  // namespace

Residence residence_of(std::uint64_t address) {
  const auto allocation = System::get().memory().allocation_at(address);
  if (!allocation) return Residence::Pageable;
  if (allocation->kind == memory::Kind::Managed) return Residence::Managed;
  return allocation->host_accessible() ? Residence::Pinned : Residence::Device;
}

void check_rows(const Pitched& rows, const Extent& extent, bool is_destination, bool must_be_allocated) {
  if (is_empty(extent)) return;
  require(rows.address != 0);
  require(extent.rows == 1 || extent.row_bytes <= rows.row_pitch);
  const memory::AddressSpace& space = System::get().memory();
  const auto allocation = space.allocation_at(rows.address);
  const auto mapping = space.mapping_at(rows.address);
  if (!mapping && !must_be_allocated) return;
  if (allocation) {
    // Mappings that lie side by side are used as one.
    const memory::Range bounds = allocation->kind == memory::Kind::Virtual ? *mapping : allocation->range;
    if (bounds.contains(rows.address, span_of(rows, extent))) return;
  }
  System::get().mode().range_refused(rows, extent, is_destination);
  throw Failure(Status::InvalidValue);
}

void check_direction(const Copy& copy, Direction direction) {
  if (direction == Direction::HostToDevice || direction == Direction::DeviceToDevice) {
    check_rows(copy.to, copy.extent, true, true);
  }
  if (direction == Direction::DeviceToHost || direction == Direction::DeviceToDevice) {
    check_rows(copy.from, copy.extent, false, true);
  }
}

void copy(Stream& stream, Copy work, Direction direction, Call call) {
  if (is_empty(work.extent)) return;
  check_direction(work, direction);
  validate(work);
  if (call == Call::Synchronous) stream.refuse_if_captured();

  const Residence to = residence_of(work.to.address);
  const Residence from = residence_of(work.from.address);
  const bool within_host = (to == Residence::Pinned && (from == Residence::Pinned || from == Residence::Pageable));
  const bool within_device = to == Residence::Device && from == Residence::Device;
  const bool waits = to == Residence::Pageable || within_host || (call == Call::Synchronous && !within_device);

  // The program may write over pageable memory as soon as the call returns.
  bool must_be_read_first = !waits && from == Residence::Pageable;
  if (must_be_read_first && !stream.capture() && span_of(work.from, work.extent) <= kMostStagedBytes &&
      !stream.idle()) {
    stage(work);
    must_be_read_first = false;
  }

  const bool done_at_once = must_be_read_first || is_done_at_once(stream, call);
  finish(stream, stream.submit(std::move(work)), waits, done_at_once);
}

void fill(Stream& stream, const Fill& work, Call call) {
  if (is_empty(work.extent)) return;
  const bool waits = call == Call::Synchronous && residence_of(work.to.address) != Residence::Device;
  const bool done_at_once = is_done_at_once(stream, call);
  finish(stream, stream.submit(work), waits, done_at_once);
}

}  // namespace warpsim::device
