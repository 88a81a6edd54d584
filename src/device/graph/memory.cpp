#include "device/graph/memory.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "base/rounding.hpp"
#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/system.hpp"

namespace warpsim::device {
namespace {

constexpr std::uint64_t kReservationUnit = 32 << 20;

struct Figures {
  std::uint64_t live = 0;
  std::uint64_t most_used = 0;
  std::uint64_t reserved = 0;  ///< Grows with use, and shrinks only when trimmed.
  std::uint64_t most_reserved = 0;

  std::uint64_t used() const { return round_up(live, kReservationUnit); }
};

struct Ledger {
  std::mutex mutex;
  std::map<std::uint64_t, std::weak_ptr<GraphMemory>> by_address;
  std::array<Figures, kMostDevices> figures;
};

Ledger& ledger() {
  static Ledger& instance = *new Ledger;
  return instance;
}

}  // namespace

std::shared_ptr<GraphMemory> GraphMemory::create(Context& context, std::uint64_t bytes) {
  require(bytes != 0);
  auto memory = std::make_shared<GraphMemory>(context, bytes);
  const std::scoped_lock lock(ledger().mutex);
  ledger().by_address[memory->address()] = memory;
  return memory;
}

std::shared_ptr<GraphMemory> GraphMemory::at(std::uint64_t address) {
  std::shared_ptr<GraphMemory> memory;
  {
    const std::scoped_lock lock(ledger().mutex);
    if (const auto found = ledger().by_address.find(address); found != ledger().by_address.end()) {
      memory = found->second.lock();
    }
  }
  return memory && memory->context_->id() == memory->context_id_ ? memory : nullptr;
}

GraphMemory::GraphMemory(Context& context, std::uint64_t bytes)
    : context_(context.shared_from_this()),
      context_id_(context.id()),
      bytes_(bytes),
      address_(allocate(context, memory::Kind::Pool, bytes)) {}

GraphMemory::~GraphMemory() {
  if (context_->id() != context_id_) return;  // a reset has taken the memory
  {
    const std::scoped_lock lock(ledger().mutex);
    ledger().by_address.erase(address_);
  }
  release(address_);
}

int GraphMemory::device() const { return context_->device().ordinal(); }

bool GraphMemory::live() const {
  const std::scoped_lock lock(ledger().mutex);
  return self_while_live_ != nullptr;
}

void GraphMemory::set_live(bool live) {
  const auto self = shared_from_this();
  const std::scoped_lock lock(ledger().mutex);
  if (live == (self_while_live_ != nullptr)) return;
  self_while_live_ = live ? self : nullptr;
  Figures& figures = ledger().figures[device()];
  figures.live = live ? figures.live + bytes_ : figures.live - bytes_;
  figures.most_used = std::max(figures.most_used, figures.used());
  figures.reserved = std::max(figures.reserved, figures.used());
  figures.most_reserved = std::max(figures.most_reserved, figures.reserved);
}

std::uint64_t GraphMemory::attribute(int device, Attribute which) {
  require(which <= Attribute::MostReservedBytes);
  const std::scoped_lock lock(ledger().mutex);
  const Figures& figures = ledger().figures[device];
  return std::array{figures.used(), figures.most_used, figures.reserved,
                    figures.most_reserved}[static_cast<int>(which)];
}

void GraphMemory::reset_attribute(int device, Attribute which) {
  require(which == Attribute::MostUsedBytes || which == Attribute::MostReservedBytes);
  const std::scoped_lock lock(ledger().mutex);
  Figures& figures = ledger().figures[device];
  (which == Attribute::MostUsedBytes ? figures.most_used : figures.most_reserved) = 0;
}

void GraphMemory::trim(int device) {
  const std::scoped_lock lock(ledger().mutex);
  ledger().figures[device].reserved = ledger().figures[device].used();
}

std::shared_ptr<GraphMemory> free_graph_memory(std::uint64_t address) {
  auto memory = GraphMemory::at(address);
  if (memory) {
    require(memory->live());
    memory->set_live(false);
  }
  return memory;
}

}  // namespace warpsim::device
