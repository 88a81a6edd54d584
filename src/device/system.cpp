#include "device/system.hpp"

#include <pthread.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <sstream>

#include "device/context.hpp"
#include "device/handles.hpp"
#include "device/modes/mode.hpp"
#include "device/pool.hpp"
#include "device/queue/perform.hpp"
#include "device/queue/scheduler.hpp"
#include "gpu/load.hpp"
#include "memory/address_space.hpp"

namespace warpsim::device {
namespace {

std::atomic<System*> the_system = nullptr;
std::atomic<bool> in_forked_child = false;

std::array<char, 16> uuid_of(int slot) {
  return {'w', 'a', 'r', 'p', 's', 'i', 'm', 0, 0, 0, 0, 0, 0, 0, 0, static_cast<char>(slot)};
}

/// An entry of CUDA_VISIBLE_DEVICES: an index, or "GPU-" and enough of a UUID to tell one card from the rest.
std::optional<int> slot_named(std::string name, int slots) {
  std::erase_if(name, [](char letter) { return letter == ' ' || letter == '\r'; });
  if (!name.starts_with("GPU-")) {
    int slot = -1;
    std::from_chars(name.data(), name.data() + name.size(), slot);
    return slot >= 0 && slot < slots ? std::optional(slot) : std::nullopt;
  }
  std::erase(name, '-');
  std::vector<int> matches;
  for (int slot = 0; slot < slots; ++slot) {
    std::string text = "GPU";
    for (const char byte : uuid_of(slot)) text += fmt::format("{:02x}", static_cast<int>(byte));
    if (text.starts_with(name)) matches.push_back(slot);
  }
  return matches.size() == 1 ? std::optional(matches.front()) : std::nullopt;
}

/// As in CUDA, the list ends before its first entry that names no card.
std::vector<int> visible_slots(int slots) {
  std::vector<int> visible;
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!list) {
    visible.resize(slots);
    std::iota(visible.begin(), visible.end(), 0);
    return visible;
  }
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const auto slot = slot_named(entry, slots);
    if (!slot || std::ranges::count(visible, *slot) > 0) break;
    visible.push_back(*slot);
  }
  return visible;
}

bool is_switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  return value && std::string_view(value) == "1";
}

void finish_work() {
  if (System::started()) the_system.load()->scheduler().drain(the_system.load()->mode().patience_at_exit());
}

/// This runs after the program's static destructors, which may free what would otherwise have leaked.
__attribute__((destructor)) void end_process() {
  finish_work();
  if (System::started()) the_system.load()->mode().process_ends();
}

}  // namespace

Device::Device(int ordinal, int slot)
    : ordinal_(ordinal),
      slot_(slot),
      primary_(std::make_shared<Context>(*this)),
      default_pool_(std::make_shared<Pool>(ordinal)) {
  Handles<Context>::add(primary_);
  Handles<Pool>::add(default_pool_);
}

std::array<char, 16> Device::uuid() const { return uuid_of(slot_); }
std::string Device::pci_bus_id() const { return fmt::format("0000:{:02X}:00.0", slot_ + 1); }

void Device::retain_primary_context() {
  const std::scoped_lock lock(mutex_);
  ++retains_;
  primary_->active = true;
}

void Device::release_primary_context() {
  {
    const std::scoped_lock lock(mutex_);
    require(retains_ > 0, Status::InvalidContext);
    if (--retains_ > 0) return;
  }
  primary_->reset();
}

Context& Device::hold_primary_context() {
  std::call_once(held_by_runtime_, [&] { retain_primary_context(); });
  return *primary_;
}

std::shared_ptr<Pool> Device::current_pool() const {
  const std::scoped_lock lock(mutex_);
  return current_pool_ ? current_pool_ : default_pool_;
}

void Device::set_current_pool(std::shared_ptr<Pool> pool) {
  require(!pool || pool->device() == ordinal_);
  const std::scoped_lock lock(mutex_);
  current_pool_ = std::move(pool);
}

System::System()
    : settings_(Settings::from_environment()),
      card_(std::make_unique<gpu::Card>(gpu::load_card(settings_.card, settings_.overrides))),
      launches_block_(is_switched_on("CUDA_LAUNCH_BLOCKING")),
      memory_(std::make_unique<memory::AddressSpace>(settings_.mode == Settings::Mode::Check ? memory::Layout::Guarded
                                                                                             : memory::Layout::Packed)),
      mode_(Mode::make(*this)),
      scheduler_(std::make_unique<Scheduler>(execute)) {
  for (const int slot : visible_slots(static_cast<int>(settings_.devices))) {
    devices_.push_back(std::make_unique<Device>(device_count(), slot));
  }
  pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
  std::atexit(finish_work);
  the_system = this;
}

System::~System() = default;

System& System::get() {
  if (in_forked_child) {
    throw Failure(Status::NotInitialized,
                  "a process that is forked after the first CUDA call cannot use CUDA: fork earlier, or call exec");
  }
  static System& system = *new System;
  return system;
}

bool System::started() { return the_system != nullptr && !in_forked_child; }
bool System::forked() { return in_forked_child; }

Device& System::device(int ordinal) const {
  require(!devices_.empty(), Status::NoDevice);
  require(ordinal >= 0 && ordinal < device_count(), Status::InvalidDevice);
  return *devices_[ordinal];
}

Device& System::device_on_bus(const char* id) const {
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned slot = 0;
  unsigned function = 0;
  // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): a number out of range names no device
  if (std::sscanf(id, "%x:%x:%x.%x", &domain, &bus, &slot, &function) < 3) {
    domain = 0;
    require(std::sscanf(id, "%x:%x.%x", &bus, &slot, &function) == 3);
  }
  // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
  const std::string whole = fmt::format("{:04X}:{:02X}:{:02X}.{:X}", domain, bus, slot, function);
  int ordinal = 0;
  while (device(ordinal).pci_bus_id() != whole) ++ordinal;
  return device(ordinal);
}

}  // namespace warpsim::device
