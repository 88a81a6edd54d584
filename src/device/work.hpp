#pragma once

// What a stream can be asked to do. It is plain data, so that a graph can hold it, change it and replay it.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/dim3.hpp"
#include "device/status.hpp"
#include "events/host_observer.hpp"

namespace warpsim::device {

class Event;
class Function;
class Performer;

using events::Extent;
using events::Pitched;

/// Only orders other work.
struct Nothing {};

struct Launch {
  std::shared_ptr<Function> function;
  Dim3 grid;
  Dim3 block;
  Dim3 cluster{0, 0, 0};  ///< Zeros if the launch names none.
  std::uint64_t dynamic_shared_bytes = 0;
  bool cooperative = false;
  std::vector<std::byte> parameters;  ///< From Function::pack.
};

/// Between any two kinds of memory. An array's texels are pitched memory too: see Array::at.
struct Copy {
  Pitched to;
  Pitched from;
  Extent extent;
  std::shared_ptr<const std::vector<std::byte>> staged;  ///< If set, `from` points into it.

  static Copy linear(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) { return {{to}, {from}, {bytes}}; }
};

struct Fill {
  Pitched to;
  Extent extent;  ///< In bytes.
  std::uint32_t value = 0;
  unsigned element_bytes = 1;  ///< 1, 2 or 4
};

/// Runs on one of warpsim's threads, and holds up its stream.
struct HostCall {
  std::function<void(Status)> function;  ///< It is given the context's sticky error.
  bool even_after_error = false;
};

/// The function of a HostCall that the program made with cudaLaunchHostFunc, in a form that a graph can read back.
struct HostFunction {
  void (*function)(void*);
  void* data;

  void operator()(Status /*error*/) const { function(data); }
};

struct RecordEvent {
  std::shared_ptr<Event> event;
  bool external = false;  ///< Under capture, it is to become a node.
};

struct WaitEvent {
  std::shared_ptr<Event> event;
  bool external = false;
};

struct WriteValue {
  std::uint64_t address = 0;
  std::uint64_t value = 0;
  unsigned bytes = 4;
};

struct WaitValue {
  enum class Until : std::uint8_t { AtLeast, Equal, And, Nor };  ///< Numbered as in the driver API.

  std::uint64_t address = 0;
  std::uint64_t value = 0;
  unsigned bytes = 4;
  Until until = Until::AtLeast;
};

/// The end of a stream-ordered allocation.
struct Free {
  std::uint64_t address = 0;
};

/// Work that is chosen only when its turn comes, such as the body of a conditional node.
struct Sequence {
  std::function<void(Performer&)> body;
};

/// How a Routine says what it is about to touch. Throws, and so ruins the context, unless it lies in one allocation.
class RoutineMemory {
 public:
  virtual void access(const Pitched& rows, const Extent& extent, bool is_write) = 0;

 protected:
  ~RoutineMemory() = default;
};

/// A library's work, such as a GEMM, that the host computes in the card's place. It is checked, and not timed.
struct Routine {
  std::string name;
  std::function<void(RoutineMemory&)> body;
};

using Work = std::variant<Nothing, Launch, Copy, Fill, HostCall, RecordEvent, WaitEvent, WriteValue, WaitValue, Free,
                          Sequence, Routine>;

class Performer {
 public:
  /// Does the work at once, on this thread. Throws if a kernel faults.
  virtual void perform(const Work& work) = 0;

 protected:
  ~Performer() = default;
};

/// Throws what CUDA answers to work that cannot be done: a launch past the card's limits, a fill outside any
/// allocation. Stream::submit calls it, and so should whatever makes a graph's node.
void validate(const Work& work);

}  // namespace warpsim::device
