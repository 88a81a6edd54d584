#include "device/pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "base/rounding.hpp"
#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/graph/memory.hpp"
#include "device/ipc.hpp"
#include "device/modes/mode.hpp"
#include "device/queue/scheduler.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"

namespace warpsim::device {
namespace {

/// A card's pool takes memory from the driver in pieces of this size.
constexpr std::uint64_t kChunkBytes = 32 << 20;

/// One mutex guards this and the figures of all pools.
struct Ledger {
  struct Loan {
    std::shared_ptr<Pool> pool;
    std::uint64_t bytes = 0;
  };

  std::mutex mutex;
  std::map<std::uint64_t, Loan> loans;
  std::set<std::shared_ptr<Pool>> pools_with_spare;
  std::map<std::uint64_t, TaskPtr> frees;  ///< By the allocation's id.
};

Ledger& ledger() {
  static Ledger& instance = *new Ledger;
  return instance;
}

bool is_switch(Pool::Attribute attribute) { return attribute <= Pool::Attribute::ReuseAddsDependencies; }

void require_known(Pool::Attribute attribute, const void* value) {
  require(value && attribute >= Pool::Attribute::ReuseFollowsEvents && attribute <= Pool::Attribute::MostUsedBytes);
}

}  // namespace

Pool::Pool(int device, bool on_host, std::uint64_t most_bytes, unsigned handle_types)
    : device_(device), on_host_(on_host), most_bytes_(most_bytes), handle_types_(handle_types) {
  if (handle_types != 0 && (handle_types != kFileDescriptorHandle || on_host)) {
    throw Failure(Status::NotSupported, "only a pool of device memory can be shared, and only by a file descriptor");
  }
  number(Attribute::ReuseFollowsEvents) = number(Attribute::ReuseIsOpportunistic) =
      number(Attribute::ReuseAddsDependencies) = 1;
  if (!on_host) readers_.insert(device);
}

int Pool::export_file(unsigned handle_type) const {
  require(handle_type == kFileDescriptorHandle && handle_types_ == handle_type);
  const int file = memfd_create("warpsim-pool", 0);
  require(file >= 0 && write(file, &device_, sizeof device_) == sizeof device_, Status::OperatingSystem);
  return file;
}

std::shared_ptr<Pool> Pool::import_file(int file, unsigned handle_type) {
  int device = 0;
  require(handle_type == kFileDescriptorHandle && pread(file, &device, sizeof device, 0) == sizeof device);
  return std::make_shared<Pool>(System::get().device(device).ordinal());
}

std::uint64_t Pool::allocate(Stream& stream, std::uint64_t bytes) {
  if (bytes == 0) return 0;
  if (const auto capture = stream.capture()) return capture->allocate(stream, bytes);

  std::uint64_t used = 0;
  get_attribute(Attribute::UsedBytes, &used);
  require(most_bytes_ == 0 || bytes <= round_up(most_bytes_, kChunkBytes) - used, Status::OutOfMemory);
  Context& owner = stream.context().device().ordinal() == device_ ? stream.context()
                                                                  : System::get().device(device_).primary_context();
  const std::uint64_t address = device::allocate(owner, on_host_ ? memory::Kind::Pinned : memory::Kind::Pool, bytes);

  const std::scoped_lock lock(ledger().mutex);
  ledger().loans[address] = {shared_from_this(), bytes};
  used = number(Attribute::UsedBytes) += bytes;
  const std::uint64_t reserved = std::max(number(Attribute::ReservedBytes), round_up(used, kChunkBytes));
  number(Attribute::ReservedBytes) = reserved;
  number(Attribute::MostUsedBytes) = std::max(number(Attribute::MostUsedBytes), used);
  number(Attribute::MostReservedBytes) = std::max(number(Attribute::MostReservedBytes), reserved);
  return address;
}

void Pool::trim_to(std::uint64_t bytes) {
  const std::scoped_lock lock(ledger().mutex);
  trim_locked(bytes);
}

void Pool::trim_locked(std::uint64_t bytes) {
  std::uint64_t& reserved = number(Attribute::ReservedBytes);
  reserved = round_up(std::max(number(Attribute::UsedBytes), std::min(bytes, reserved)), kChunkBytes);
}

void Pool::get_attribute(Attribute attribute, void* value) {
  require_known(attribute, value);
  const std::scoped_lock lock(ledger().mutex);
  std::memcpy(value, &number(attribute), is_switch(attribute) ? sizeof(int) : sizeof(std::uint64_t));
}

void Pool::set_attribute(Attribute attribute, const void* value) {
  require_known(attribute, value);
  require(attribute != Attribute::ReservedBytes && attribute != Attribute::UsedBytes);
  std::uint64_t wanted = 0;
  std::memcpy(&wanted, value, is_switch(attribute) ? sizeof(int) : sizeof(std::uint64_t));
  require(wanted == 0 || attribute <= Attribute::ReleaseThreshold);  // a high-water mark can only be reset
  const std::scoped_lock lock(ledger().mutex);
  number(attribute) = wanted;
}

bool Pool::accessible_from(int device) const {
  const std::scoped_lock lock(ledger().mutex);
  return readers_.contains(device);
}

void Pool::set_accessible_from(int device, bool accessible) {
  require(accessible || on_host_ || device != device_, Status::InvalidDevice);
  const std::scoped_lock lock(ledger().mutex);
  if (accessible) {
    readers_.insert(device);
  } else {
    readers_.erase(device);
  }
}

std::shared_ptr<Pool> Pool::owner_of(std::uint64_t address) {
  const std::scoped_lock lock(ledger().mutex);
  const auto found = ledger().loans.find(address);
  return found == ledger().loans.end() ? nullptr : found->second.pool;
}

bool Pool::give_back(std::uint64_t address) {
  const std::scoped_lock lock(ledger().mutex);
  const auto loan = ledger().loans.extract(address);
  if (!loan) return false;
  loan.mapped().pool->number(Attribute::UsedBytes) -= loan.mapped().bytes;
  ledger().pools_with_spare.insert(loan.mapped().pool);
  return true;
}

void Pool::trim_all() {
  const std::scoped_lock lock(ledger().mutex);
  for (const auto& pool : ledger().pools_with_spare) pool->trim_locked(pool->number(Attribute::ReleaseThreshold));
  ledger().pools_with_spare.clear();
}

void free_in_order(Stream& stream, std::uint64_t address) {
  if (address == 0) return;
  if (stream.capture()) {
    stream.submit(Free{address});
    return;
  }
  if (const auto of_graph = free_graph_memory(address)) {
    stream.submit(Sequence{[of_graph](Performer&) {}});  // holds the memory until the stream has come this far
    return;
  }
  const auto allocation = System::get().memory().allocation_at(address);
  if (allocation && allocation->kind == memory::Kind::Imported) return close_imported_memory(address);
  const bool may_be_freed =
      allocation && allocation->range.begin == address &&
      (allocation->kind == memory::Kind::Pool || allocation->kind == memory::Kind::Device || Pool::owner_of(address));
  std::unique_lock lock(ledger().mutex);
  const bool already_freed = allocation && ledger().frees.contains(allocation->id);
  lock.unlock();
  if (!may_be_freed || already_freed) {
    System::get().mode().free_refused(address);
    throw Failure(Status::InvalidValue);
  }

  Pool::give_back(address);
  const TaskPtr task = stream.submit(Free{address});
  lock.lock();
  auto& frees = ledger().frees;
  while (!frees.empty() && frees.begin()->second->finished) frees.erase(frees.begin());
  frees[allocation->id] = task;
}

void wait_for_ordered_frees() {
  std::unique_lock lock(ledger().mutex);
  const auto frees = ledger().frees;
  lock.unlock();
  for (const auto& [id, task] : frees) System::get().scheduler().wait(task);
}

}  // namespace warpsim::device
