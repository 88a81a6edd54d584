#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "device/settings/settings.hpp"

namespace warpsim::gpu {
struct Card;
}
namespace warpsim::memory {
class AddressSpace;
}

namespace warpsim::device {

class Context;
class Mode;
class Pool;
class Scheduler;

/// The CUDA version that both APIs report.
inline constexpr int kDriverVersion = 13000;

/// One card.
class Device {
 public:
  /// `slot` is its place among all of the machine's cards, before CUDA_VISIBLE_DEVICES hides or reorders them.
  Device(int ordinal, int slot);

  int ordinal() const { return ordinal_; }
  std::array<char, 16> uuid() const;
  std::string pci_bus_id() const;

  /// Both APIs number their attributes alike. Nothing for a number that is none.
  std::optional<int> attribute(int number) const;

  /// The context that the runtime uses. It is always the same object, and is among the Handles.
  Context& primary_context() const { return *primary_; }
  Context& hold_primary_context();  ///< For the runtime, which retains it once and for good.
  void retain_primary_context();
  void release_primary_context();  ///< The last release resets it.

  std::shared_ptr<Pool> default_pool() const { return default_pool_; }
  std::shared_ptr<Pool> current_pool() const;
  void set_current_pool(std::shared_ptr<Pool> pool);  ///< Null for the default one.

 private:
  int ordinal_;
  int slot_;
  std::shared_ptr<Context> primary_;
  std::shared_ptr<Pool> default_pool_;
  mutable std::mutex mutex_;
  std::shared_ptr<Pool> current_pool_;
  int retains_ = 0;
  std::once_flag held_by_runtime_;
};

/// All that a process has under both APIs. It is made at the first call that needs it, and never destroyed.
class System {
 public:
  /// Throws NotInitialized in a child that was forked after the first call, as CUDA does.
  static System& get();
  static bool started();  ///< False in such a child.
  static bool forked();

  const Settings& settings() const { return settings_; }
  const gpu::Card& card() const { return *card_; }         ///< Every device is the same card.
  bool launches_block() const { return launches_block_; }  ///< CUDA_LAUNCH_BLOCKING

  int device_count() const { return static_cast<int>(devices_.size()); }
  Device& device(int ordinal) const;  ///< Throws InvalidDevice, or NoDevice if all are hidden.
  /// By `DOMAIN:BUS:DEVICE.FUNCTION`, which may lack its first or its last part.
  Device& device_on_bus(const char* id) const;

  memory::AddressSpace& memory() const { return *memory_; }
  Mode& mode() const { return *mode_; }
  Scheduler& scheduler() const { return *scheduler_; }

 private:
  System();
  ~System();

  Settings settings_;
  std::unique_ptr<const gpu::Card> card_;
  bool launches_block_;
  std::unique_ptr<memory::AddressSpace> memory_;
  std::unique_ptr<Mode> mode_;
  std::unique_ptr<Scheduler> scheduler_;
  std::vector<std::unique_ptr<Device>> devices_;
};

}  // namespace warpsim::device
