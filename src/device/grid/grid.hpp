#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <vector>

#include "device/grid/device_runtime.hpp"
#include "device/grid/print_buffer.hpp"
#include "device/queue/task.hpp"
#include "exec/launch.hpp"
#include "exec/services.hpp"
#include "memory/address_space.hpp"

namespace warpsim::device {

class Arguments;
struct TextureObject;

/// A launch while it runs: what the engine is given, and what the kernel can ask of the device around it.
class Grid final : public exec::Services {
 public:
  Grid(Task& task, const Launch& work);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid() override;

  Task& task() const { return task_; }
  const Launch& work() const { return work_; }
  const exec::Launch& launch() const { return launch_; }

  /// What the kernel launched from the device, in an order in which it may run.
  std::vector<Work> take_children() { return device_runtime_.take_children(); }

  /// Readies it to run once more, unheard: it will print nothing, launch nothing and leave the heap as it is.
  void prepare_replay();

  /// Whether the launch, at some time, did nothing but wait for what something outside it might write.
  bool has_waited_for_others() const;

  /// Lets a mode that runs one launch at a time give the others a turn.
  std::function<void()> yield;

  bool call(const exec::ExternalCall& call) override;
  const exec::Texture* texture(std::uint64_t handle) const override;
  bool others_may_write(std::uint64_t address) const override;
  void while_spinning() override;

  std::uint64_t allocate_on_heap(std::uint64_t bytes, std::uint64_t alignment);
  void free_on_heap(std::uint64_t address);

 private:
  void print(const Arguments& arguments);
  void report_assertion(const Arguments& arguments) const;
  void release_replay_memory();

  Task& task_;
  const Launch& work_;
  memory::AddressSpace memory_;
  exec::Launch launch_;
  DeviceRuntime device_runtime_;
  bool replaying_ = false;

  mutable std::shared_mutex mutex_;
  PrintBuffer::Pages printed_;
  std::set<std::uint64_t> replay_allocations_;
  mutable std::map<std::uint64_t, std::shared_ptr<const TextureObject>> textures_;

  /// For how long nothing outside the launch has happened.
  struct Lull {
    std::uint64_t changes = 0;
    std::chrono::steady_clock::time_point since;
    unsigned rounds = 0;
  };
  mutable Lull lull_;
};

}  // namespace warpsim::device
