#pragma once

// Memory and events that processes share. Each is a file in memory, which the importer opens through /proc.

#include <array>
#include <atomic>
#include <cstdint>

namespace warpsim::device {

class Context;

/// The only kind of shareable handle here. Both APIs give it this number.
inline constexpr unsigned kFileDescriptorHandle = 1;

/// The 64 bytes of both APIs' handles; `std::bit_cast` converts.
struct IpcHandle {
  std::int32_t process = 0;
  std::int32_t file = 0;
  std::uint64_t inode = 0;  ///< Tells the file from a later one with the same descriptor.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::array<std::uint64_t, 4> unused{};

  bool operator==(const IpcHandle&) const = default;
};

/// Whether another process may be able to write some of this one's device memory.
bool has_exported_memory();

IpcHandle export_memory(std::uint64_t address);
std::uint64_t import_memory(Context& context, const IpcHandle& handle);
void close_imported_memory(std::uint64_t address);

/// How often an interprocess event has been recorded, and how many of those records the device has reached.
class SharedCounters {
 public:
  SharedCounters();
  explicit SharedCounters(const IpcHandle& exported);
  ~SharedCounters();
  SharedCounters(const SharedCounters&) = delete;
  SharedCounters& operator=(const SharedCounters&) = delete;

  IpcHandle export_handle() const;
  std::atomic<std::uint64_t>& recorded() const { return counters_[0]; }
  std::atomic<std::uint64_t>& reached() const { return counters_[1]; }

 private:
  int file_;
  std::atomic<std::uint64_t>* counters_;
};

}  // namespace warpsim::device
