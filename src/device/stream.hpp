#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/work.hpp"

namespace warpsim::device {

class Context;
class Stream;
struct Task;

/// Submitted work, which later work can follow.
using TaskPtr = std::shared_ptr<Task>;

inline constexpr int kLeastPriority = 0;
inline constexpr int kGreatestPriority = -5;

/// Takes the work of the streams that are being captured into one graph. No lock is held while it is called.
class Capture {
 public:
  virtual ~Capture() = default;

  /// Any validated work. A stream that is not being captured comes here too, when it waits for an event that holds a
  /// point of this capture.
  virtual void add(Stream& stream, Work work) = 0;
  virtual std::uint64_t allocate(Stream& stream, std::uint64_t bytes) = 0;

  /// The program has done something that a capture does not allow.
  virtual void invalidate() = 0;
  /// Whether the capture's mode, and the calling thread's, forbid calls such as cudaMalloc now.
  virtual bool forbids_unsafe_calls() const = 0;
  virtual bool ended() const = 0;
};

/// Invalidates any capture that forbids such a call, and then throws StreamCaptureUnsupported.
void refuse_unsafe_call_during_capture();

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  enum class Kind : std::uint8_t {
    Legacy,    ///< Its work follows, and is followed by, that of all blocking streams.
    Blocking,  ///< The per-thread default streams too.
    NonBlocking,
  };

  /// Makes a stream of the context, and adds it to the Handles.
  static std::shared_ptr<Stream> create(Context& context, Kind kind, int priority = kLeastPriority);

  /// What a handle of either API means in `context`: 1 is the legacy stream, 2 the thread's own, and null either.
  static std::shared_ptr<Stream> resolve(const void* handle, Context& context, bool null_is_per_thread);

  /// Ends the handle. Its work goes on.
  static void destroy(const void* handle);

  Stream(Context& context, Kind kind, int priority);

  Context& context() const { return *context_; }
  Kind kind() const { return kind_; }
  int priority() const { return priority_; }
  std::uint64_t id() const { return id_; }  ///< Zero for the first legacy stream.

  /// Validates the work, and queues it or hands it to the capture. It does not wait. Null if it was captured.
  TaskPtr submit(Work work);

  /// Queues valid work that follows `after` alone, and that the stream does not wait for until `join`. A graph's launch
  /// is `submit(Nothing{})`, a branch for each node, and a join. `where` names the node in the checker's findings.
  TaskPtr branch(Work work, std::span<const TaskPtr> after, std::string_view where);
  void join(std::span<const TaskPtr> branches);

  /// Both throw the context's sticky error, and refuse a stream that is being captured.
  void synchronize();
  bool query();

  /// Whether all that new work would follow is done. Unlike `query`, it tells the program nothing.
  bool idle() const;

  std::shared_ptr<Capture> capture() const;
  void set_capture(std::shared_ptr<Capture> capture);
  /// Of the legacy stream: whether to use it would touch a blocking stream that is being captured.
  bool touches_capture() const { return implied_capture() != nullptr; }
  /// For a call that waits: invalidates the capture, if there is one, and throws StreamCaptureUnsupported.
  void refuse_if_captured() const;

  /// Hints that change nothing here, kept for the program to read back. One that was never set is all zeros.
  using Attribute = std::array<std::byte, 64>;
  Attribute attribute(int number) const;
  void set_attribute(int number, const Attribute& value);
  void copy_attributes(const Stream& source);

 private:
  friend class Context;
  TaskPtr append(Work work, std::vector<TaskPtr> after);
  TaskPtr enqueue(Work work, std::vector<TaskPtr> after, std::string_view where);
  std::vector<TaskPtr> predecessors() const;
  std::vector<TaskPtr> awaited_tasks() const;
  std::shared_ptr<Capture> implied_capture() const;
  void refuse_implied_capture() const;

  std::shared_ptr<Context> context_;
  Kind kind_;
  int priority_;
  std::uint64_t id_;
  std::string name_;

  // Guarded by the context's mutex.
  TaskPtr last_;
  std::shared_ptr<Capture> capture_;
  std::map<int, Attribute> attributes_;
  bool destroyed_ = false;
};

}  // namespace warpsim::device
