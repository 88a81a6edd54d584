#include "device/allocations.hpp"

#include <unistd.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "base/rounding.hpp"
#include "device/context.hpp"
#include "device/graph/memory.hpp"
#include "device/ipc.hpp"
#include "device/modes/mode.hpp"
#include "device/pool.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"
#include "memory/address_space.hpp"

namespace warpsim::device {
namespace {

using memory::Kind;

std::uint64_t host_memory_bytes() { return std::uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

/// Managed memory can spill over to the host.
std::uint64_t room_for(Kind kind, int device) {
  if (kind == Kind::Pinned) return host_memory_bytes();
  return memory_info(device).free + (kind == Kind::Managed ? host_memory_bytes() : 0);
}

/// Whether the program asks for it with a call that a capture forbids.
bool is_unsafe_to_capture(Kind kind) {
  return kind == Kind::Device || kind == Kind::Managed || kind == Kind::Pinned || kind == Kind::Array;
}

std::uint64_t place(const memory::Allocation& wanted, std::uint64_t alignment) {
  const auto allocation = System::get().memory().allocate(wanted, alignment);
  if (!allocation) {
    throw Failure(Status::OutOfMemory, "cannot allocate {} bytes: the host has no room for them", wanted.range.size);
  }
  System::get().mode().allocated(*allocation);
  return allocation->range.begin;
}

bool is_imported(std::uint64_t address) {
  const auto allocation = System::get().memory().allocation_at(address);
  return allocation && allocation->kind == Kind::Imported;
}

void free_one_of(std::initializer_list<Kind> kinds, Context& context, std::uint64_t address) {
  if (address == 0) return;
  refuse_unsafe_call_during_capture();
  const auto allocation = System::get().memory().allocation_at(address);
  // Only a variable has a name.
  if (!allocation || allocation->range.begin != address || std::ranges::count(kinds, allocation->kind) == 0 ||
      !allocation->name.empty()) {
    System::get().mode().free_refused(address);
    throw Failure(Status::InvalidValue);
  }
  if (allocation->context && allocation->context != &context) {
    static_cast<Context*>(const_cast<void*>(allocation->context))->drain();
  }
  context.drain();
  context.await(nullptr);
  Pool::give_back(address);
  release(address);
}

}  // namespace

std::uint64_t allocate(Context& context, Kind kind, std::uint64_t bytes, unsigned flags, std::string name) {
  if (is_unsafe_to_capture(kind) && name.empty()) refuse_unsafe_call_during_capture();
  if (bytes == 0) return 0;
  System& system = System::get();
  const int device = context.device().ordinal();
  if (bytes > room_for(kind, device) && (kind == Kind::Device || kind == Kind::Pool)) wait_for_ordered_frees();
  if (bytes > room_for(kind, device)) {
    throw Failure(Status::OutOfMemory, "cannot allocate {} bytes: {} has room for {} more", bytes,
                  kind == Kind::Pinned ? "the host" : "the " + system.card().name, room_for(kind, device));
  }
  const bool outlives_context = kind == Kind::Managed && !name.empty();
  return place({.range = {.size = bytes},
                .kind = kind,
                .device = device,
                .name = std::move(name),
                .flags = flags,
                .context = outlives_context ? nullptr : &context},
               memory::kAllocationAlignment);
}

std::uint64_t allocate_on_heap(Context& context, std::uint64_t bytes, std::uint64_t alignment) {
  return place(
      {.range = {.size = bytes}, .kind = Kind::Heap, .device = context.device().ordinal(), .context = &context},
      alignment);
}

std::uint64_t pitch_for(std::uint64_t row_bytes) { return round_up(row_bytes, memory::kAllocationAlignment); }

void free_device_memory(Context& context, std::uint64_t address) {
  if (const auto of_graph = free_graph_memory(address)) {
    context.synchronize();
  } else if (is_imported(address)) {
    close_imported_memory(address);
  } else {
    free_one_of({Kind::Device, Kind::Managed, Kind::Pool}, context, address);
  }
}

void free_host_memory(Context& context, std::uint64_t address) { free_one_of({Kind::Pinned}, context, address); }

void abandon_allocations(const Context& context) {
  System& system = System::get();
  for (const memory::Allocation& allocation : system.memory().allocations()) {
    if (allocation.context != &context) continue;
    system.mode().abandoned(allocation);
    Pool::give_back(allocation.range.begin);
    system.memory().free(allocation.range.begin);
  }
}

void release(std::uint64_t address, const Task* work) {
  System& system = System::get();
  const auto allocation = system.memory().allocation_at(address);
  if (!allocation || allocation->range.begin != address) return;
  system.mode().freed(address, work);
  system.memory().free(address);
}

bool adopt(Context& context, Kind kind, memory::Range range, unsigned flags) {
  const auto allocation = System::get().memory().adopt({.range = range,
                                                        .kind = kind,
                                                        .device = context.device().ordinal(),
                                                        .flags = flags,
                                                        .context = kind == Kind::Registered ? &context : nullptr});
  if (allocation) System::get().mode().allocated(*allocation);
  return allocation.has_value();
}

void register_host_memory(Context& context, memory::Range range, unsigned flags) {
  require(range.begin != 0 && range.size != 0);
  const auto known = System::get().memory().allocation_at(range.begin);
  require(!known || known->kind == Kind::Registered);
  require(adopt(context, Kind::Registered, range, flags), Status::HostMemoryAlreadyRegistered);
}

void unregister_host_memory(Context& context, std::uint64_t address) {
  const auto allocation = System::get().memory().allocation_at(address);
  require(allocation.has_value(), Status::HostMemoryNotRegistered);
  require(allocation->kind == Kind::Registered && allocation->range.begin == address);
  context.drain();
  release(address);
}

MemoryInfo memory_info(int device) {
  const std::uint64_t total = System::get().card().memory.bytes;
  return {total - std::min(total, System::get().memory().bytes_on(device)), total};
}

}  // namespace warpsim::device
