#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "device/work.hpp"

namespace warpsim::device {

class Arguments;
class Grid;

/// The CUDA calls that a kernel can make: launches from the device, and what goes with them. The work is only
/// collected here. It runs after the grid, one piece at a time, which is an order that every stream and event allows.
class DeviceRuntime {
 public:
  explicit DeviceRuntime(Grid& grid) : grid_(grid) {}
  DeviceRuntime(const DeviceRuntime&) = delete;
  DeviceRuntime& operator=(const DeviceRuntime&) = delete;
  ~DeviceRuntime();

  /// False if the function is none of the runtime's.
  bool call(const Arguments& arguments);

  /// By the block that asked for it, and tail launches last.
  std::vector<Work> take_children();

  /// Accepts further work, and drops it.
  void mute() { muted_ = true; }

 private:
  struct Child {
    bool tail = false;
    std::uint64_t block = 0;
    Work work;
  };

  bool perform(std::string_view name, const Arguments& arguments);
  bool answer(std::string_view name, const Arguments& arguments) const;
  std::uint64_t text_on_device(std::string_view text) const;
  std::shared_ptr<Function> kernel_at(std::uint64_t address) const;
  std::uint64_t parameter_buffer(std::uint64_t bytes, Launch launch);
  Launch launch_of(const Arguments& arguments, std::size_t grid_index) const;
  Launch take_parameter_buffer(std::uint64_t buffer, std::optional<Launch> launch);
  void add(const Arguments& arguments, std::size_t stream_index, Work work);
  std::uint64_t thread_of(const Arguments& arguments) const;

  Grid& grid_;
  bool muted_ = false;
  std::mutex mutex_;
  std::map<std::uint64_t, Launch> buffers_;  ///< Handed out, and not yet launched.
  std::map<std::uint64_t, Status> last_errors_;
  std::vector<Child> children_;
  std::uint64_t last_handle_ = 16;  ///< Above the streams that have names.
};

}  // namespace warpsim::device
