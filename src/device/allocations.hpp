#pragma once

// Allocating, freeing and copying, with CUDA's rules. To look an address up, ask System::memory().

#include <cstdint>
#include <string>

#include "device/stream.hpp"
#include "memory/allocation.hpp"

namespace warpsim::device {

/// Memory that lasts until it is freed or the context is reset. Zero bytes give address zero. Throws OutOfMemory.
std::uint64_t allocate(Context& context, memory::Kind kind, std::uint64_t bytes, unsigned flags = 0,
                       std::string name = {});

/// For a kernel's own malloc. The heap has been counted already, so the card's capacity is not looked at.
std::uint64_t allocate_on_heap(Context& context, std::uint64_t bytes, std::uint64_t alignment);

/// The pitch that cudaMallocPitch gives to rows of this length.
std::uint64_t pitch_for(std::uint64_t row_bytes);

/// cudaFree and cudaFreeHost: they wait for the context's work first. Zero is ignored.
void free_device_memory(Context& context, std::uint64_t address);
void free_host_memory(Context& context, std::uint64_t address);

/// Ends, as leaks, the allocations that a context still has.
void abandon_allocations(const Context& context);

/// Ends an allocation of any kind at once, if there is one. `work` is the stream-ordered free that does it.
void release(std::uint64_t address, const Task* work = nullptr);

/// Puts memory that is already there on the table of allocations, for `release` to take off. False if some is mapped.
bool adopt(Context& context, memory::Kind kind, memory::Range range, unsigned flags = 0);

void register_host_memory(Context& context, memory::Range range, unsigned flags);
void unregister_host_memory(Context& context, std::uint64_t address);

struct MemoryInfo {
  std::uint64_t free = 0;
  std::uint64_t total = 0;
};
MemoryInfo memory_info(int device);

enum class Residence : std::uint8_t { Pageable, Pinned, Managed, Device };
Residence residence_of(std::uint64_t address);

/// Numbered as cudaMemcpyKind. A side that is said to be on the device must be inside an allocation.
enum class Direction : std::uint8_t { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Inferred };
void check_direction(const Copy& copy, Direction direction);

/// Throws InvalidValue unless the rows lie inside one allocation, or may be and are ordinary host memory.
void check_rows(const Pitched& rows, const Extent& extent, bool is_destination, bool must_be_allocated);

/// Which form of the call it is: cudaMemcpy, or cudaMemcpyAsync.
enum class Call : std::uint8_t { Synchronous, Asynchronous };

/// Submits the work, and waits where CUDA would: that depends on the kinds of memory as well as on the call.
void copy(Stream& stream, Copy work, Direction direction, Call call);
void fill(Stream& stream, const Fill& work, Call call);

}  // namespace warpsim::device
