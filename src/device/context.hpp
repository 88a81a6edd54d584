#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "device/status.hpp"

namespace warpsim::device {

class Device;
class PrintBuffer;
class Stream;
struct Task;

/// Numbered as in both APIs.
enum class Limit : std::uint8_t {
  StackBytes,
  PrintBufferBytes,
  HeapBytes,
  DeviceRuntimeSyncDepth,
  DeviceRuntimePendingLaunches,
  L2FetchGranularity,
  PersistingL2Bytes,
};

/// A program's hold on one device: its allocations, modules and streams, and whether a kernel has ruined it.
class Context : public std::enable_shared_from_this<Context> {
 public:
  explicit Context(Device& device, unsigned initial_flags = 0);
  ~Context();

  // Each thread has a stack of contexts, which both APIs share.
  static Context* current_or_null();
  static Context& current();  ///< Throws InvalidContext if there is none, and the context's sticky error if it has one.
  static void set_current(Context* context);  ///< Replaces the top of the stack; null pops it.
  static void push(Context& context);
  static Context& pop();

  Device& device() const { return device_; }
  std::uint64_t id() const { return id_; }  ///< Changes with each reset.

  /// A fault in a kernel ruins its context, whose later work is dropped. Once the host has waited for that work, the
  /// fault is the sticky error, with which every call fails until a reset.
  void ruin(Status error);
  Status fault() const { return fault_; }
  void throw_if_ruined() const { require(sticky_error_ == Status::Success, sticky_error_); }

  /// The host waits for work of this context, or asks after it. A null task is done. Both throw the sticky error.
  void await(const std::shared_ptr<Task>& task);
  bool poll(const std::shared_ptr<Task>& task);

  /// Waits for the work of all its streams.
  void synchronize();
  void drain();  ///< The same inside another call: it neither refuses a capture nor reports a fault.

  /// Waits for its work, and ends everything that belongs to it. It can be used again, as if new.
  void reset();
  /// A reset, after which it is no thread's context and no handle.
  void destroy();
  /// Has the next reset call `clean_up`, unless `forget` is given the same key first.
  void on_reset(const void* key, std::function<void()> clean_up);
  void forget(const void* key);

  std::shared_ptr<Stream> legacy_stream();
  std::shared_ptr<Stream> per_thread_stream();
  std::vector<std::shared_ptr<Stream>> streams() const;

  std::uint64_t limit(Limit which) const;  ///< Both throw UnsupportedLimit for a number that is none.
  void set_limit(Limit which, std::uint64_t value);

  void enable_peer_access(const Context& peer);
  void disable_peer_access(const Context& peer);
  std::uint32_t devices_out_of_reach() const;  ///< A bit for each whose plain memory its kernels may not touch.

  PrintBuffer& print_buffer() const { return *print_buffer_; }

  std::atomic<bool> active = false;  ///< Whether it has been used since it was made or reset.
  std::atomic<std::uint64_t> heap_bytes_used = 0;

  // Preferences that are kept for the program to read back.
  std::atomic<unsigned> flags;
  std::atomic<int> cache_preference = 0;
  std::atomic<int> shared_bank_preference = 1;

 private:
  friend class Stream;
  void set_defaults();
  void after_waiting();

  Device& device_;
  std::atomic<std::uint64_t> id_;
  std::atomic<Status> fault_ = Status::Success;
  std::atomic<Status> sticky_error_ = Status::Success;
  std::atomic<bool> destroyed_ = false;
  std::atomic<std::uint32_t> peers_ = 0;  ///< A bit for each device.
  std::unique_ptr<PrintBuffer> print_buffer_;
  std::array<std::atomic<std::uint64_t>, static_cast<int>(Limit::PersistingL2Bytes) + 1> limits_{};

  mutable std::recursive_mutex mutex_;
  std::shared_ptr<Stream> legacy_;
  std::map<std::thread::id, std::shared_ptr<Stream>> per_thread_;
  std::vector<std::shared_ptr<Stream>> streams_;  ///< Destroyed ones too, until their work is seen to be done.
  std::map<const void*, std::function<void()>> clean_ups_;
};

}  // namespace warpsim::device
