#pragma once

// What the host's side of a program does to the device: it allocates, submits work, and waits.
//
// Streams, events and graphs are not named here, since all they do is to say which work follows which. A stream
// keeps the Mark of its last work, an event keeps its stream's Marks, and a graph's node follows those of its parents:
//
//     Mark produce = observer.submitted({"a launch", "stream 1"}, {});
//     Mark consume = observer.submitted({"a launch", "stream 2"}, {&produce, 1});  // after cudaStreamWaitEvent
//     observer.host_saw_finish(consume);                                           // cudaStreamSynchronize
//
// Any thread may call, but no call may overlap another, or a call to the Observer of a launch.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace warpsim::events {

/// One piece of submitted work, with all that comes before it. What it holds is the observer's own business.
struct Work;
using Mark = std::shared_ptr<Work>;

struct Submission {
  std::string_view what;   ///< "a launch", "a copy", "a memset", ...
  std::string_view where;  ///< "the default stream", "stream 3", "node 2 of a graph"
};

enum class MemoryKind : std::uint8_t {
  Device,    ///< cudaMalloc and its kin, pools, cuMemMap. It starts uninitialised.
  Managed,   ///< The host reads and writes it unseen.
  Pinned,    ///< cudaHostAlloc. The same.
  Foreign,   ///< Not the program's to free: registered host memory, or another process's through IPC.
  Variable,  ///< One __device__ or __constant__ variable of a module.
  Heap,      ///< A kernel's own malloc.
  Internal,  ///< warpsim's own, which kernels may use: a cooperative launch's workspace, an array's storage.
};

struct Allocation {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;  ///< As asked for, without rounding.
  MemoryKind kind = MemoryKind::Device;
  std::string name;  ///< A variable's.
};

/// The rows of a copy or a memset. A plain one is a single row.
struct Extent {
  std::uint64_t row_bytes = 0;
  std::uint64_t rows = 1;
  std::uint64_t slices = 1;
};

/// One side of a copy: device memory, host memory of any kind, or address 0 for an array.
struct Pitched {
  std::uint64_t address = 0;
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;
};

class HostObserver {
 public:
  virtual ~HostObserver() = default;

  // Told on the thread that made the CUDA call, whose stack the observer may record.

  /// New work follows `after`, where null Marks are passed over, and whatever the host has seen finish.
  virtual Mark submitted(const Submission& submission, std::span<const Mark> after) = 0;
  /// Any way in which the host learns of it: a synchronisation, a blocking copy, a query that succeeds, cudaFree's
  /// wait for the device, or the start of a host function that follows it.
  virtual void host_saw_finish(const Mark& work) = 0;
  virtual void allocated(const Allocation& allocation) = 0;
  /// `work` is the free's own place in its stream if it is stream-ordered, and is then told when it takes effect.
  /// Memory that goes with its context or the process is not freed: it has leaked.
  virtual void freed(std::uint64_t address, const Mark& work) = 0;
  /// Another process, or another mapping of the same pages, may write the allocation from now on.
  virtual void exported(std::uint64_t address) = 0;
  /// A free of something that is no live allocation, which CUDA answers with an error.
  virtual void free_refused(std::uint64_t address) = 0;
  /// One side of a copy or a memset that should have been inside an allocation, and is not.
  virtual void range_refused(const Pitched& range, const Extent& extent, bool is_destination) = 0;

  // Told when the work runs, before it touches memory.

  virtual void copying(const Mark& work, const Pitched& to, const Pitched& from, const Extent& extent) = 0;
  /// A memset, or a stream's write of one value.
  virtual void setting(const Mark& work, const Pitched& to, const Extent& extent) = 0;
  /// A stream's wait for a value in memory has ended.
  virtual void value_awaited(const Mark& work, std::uint64_t address) = 0;
  /// A launch that runs unobserved, as --kernel and --launches allow. It may write anywhere.
  virtual void launching_unobserved(const Mark& work) = 0;

  /// A context, or the process, is ending with this allocation still live.
  virtual void abandoned(std::uint64_t address) = 0;
};

}  // namespace warpsim::events
