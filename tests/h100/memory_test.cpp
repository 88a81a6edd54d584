// The H100's memory on its own. Times are beyond those of the load or store operation itself.
#include <gtest/gtest.h>

#include <functional>

#include "gpu/load.hpp"
#include "ir/instruction.hpp"
#include "timing/memory/cached/cached_memory.hpp"

namespace warpsim::timing {
namespace {

using events::AccessKind;

constexpr std::uint64_t kBase = std::uint64_t{1} << 32;
constexpr std::uint32_t kOtherHalf = 2;  // an SM of the next TPC

class Memory {
 public:
  explicit Memory(std::vector<std::string> overrides = {}, std::uint64_t shared_bytes = 0)
      : card_(gpu::load_card("h100", overrides)), memory_(card_) {
    memory_.start_launch({}, shared_bytes);
  }

  /// How long an access to `sectors` neighbouring sectors takes, in which the lanes use `words` words in all.
  std::int64_t access(AccessKind kind, std::uint32_t sm, std::uint64_t offset, std::uint32_t sectors = 1,
                      std::uint32_t words = 8) {
    std::vector<Transaction> transactions;
    transactions.reserve(sectors);
    for (std::uint32_t sector = 0; sector < sectors; ++sector)
      transactions.push_back({kBase + offset + sector * kSectorBytes, kSectorBytes});
    const Cycles over = memory_.access(
        {.sm = sm, .kind = kind, .transactions = transactions, .lanes = words, .instruction = &instruction}, now);
    return (over - now).count();
  }
  std::int64_t load(std::uint32_t sm, std::uint64_t offset) { return access(AccessKind::Load, sm, offset); }
  void wait() { now += Cycles(2000); }

  results::LaunchProfile report() const {
    results::LaunchProfile profile;
    memory_.report(profile);
    return profile;
  }

  std::uint64_t total(std::uint64_t results::PartitionUse::* bytes) const {
    std::uint64_t sum = 0;
    for (const results::PartitionUse& partition : report().partitions) sum += partition.*bytes;
    return sum;
  }

  MemorySystem& system() { return memory_; }
  const gpu::Card& card() const { return card_; }

  Cycles now;
  ir::Instruction instruction{.opcode = ir::Opcode::Ld};

 private:
  gpu::Card card_;
  CachedMemory memory_;
};

/// So that a cycle of the L2 is one of the SM, with round latencies and no refresh.
const std::vector<std::string> kPlain = {"clock.core_mhz=1980", "clock.shader_mhz=1980", "l1.latency=10",
                                         "l2.latency=200",      "l2.bridge_latency=100", "channel.latency=300",
                                         "channel.efficiency=1"};

TEST(CachedMemory, EachLevelAddsItsLatency) {
  Memory memory(kPlain);
  const std::int64_t first = memory.load(0, 0);
  memory.wait();
  EXPECT_EQ(memory.load(0, 0), 10);
  EXPECT_EQ(memory.load(1, 0), 10 + 200 + 1);  // and the cycle that the request takes
  const std::int64_t from_other_half = memory.load(kOtherHalf, 0);
  const bool home_is_near = first < 600;
  EXPECT_NEAR(first, 10 + 200 + 300 + (home_is_near ? 0 : 100), 8);
  EXPECT_NEAR(from_other_half, 10 + 200 + (home_is_near ? 100 : 0), 4);
}

TEST(CachedMemory, ASecondReaderWaitsForTheSectorThatIsOnItsWay) {
  Memory memory(kPlain);
  const std::int64_t first = memory.load(0, 0);
  EXPECT_EQ(memory.load(0, 0), first);
  EXPECT_EQ(memory.report().l1.misses, 1);
}

TEST(CachedMemory, TheDramGivesSectorsInPairs) {
  Memory memory;
  memory.load(0, 32);
  EXPECT_EQ(memory.total(&results::PartitionUse::bytes_read), 64);
}

TEST(CachedMemory, AVolatileLoadPassesTheL1) {
  Memory memory(kPlain);
  memory.load(0, 0);
  memory.wait();
  memory.instruction.order = ir::Order::Volatile;
  EXPECT_GT(memory.load(0, 0), 200);
}

TEST(CachedMemory, SharedMemoryIsCarvedOutOfTheL1) {
  const auto hits_with = [](std::uint64_t shared_bytes) {
    Memory memory({}, shared_bytes);
    for (int lap = 0; lap < 2; ++lap) {
      for (std::uint64_t line = 0; line < 512; ++line) memory.load(0, line * kLineBytes);
    }
    return memory.report().l1.hits;
  };
  EXPECT_EQ(hits_with(0), 512);
  EXPECT_EQ(hits_with(200 << 10), 0);
}

TEST(CachedMemory, TheL2StaysWarmForTheNextLaunchAndTheL1DoesNot) {
  Memory memory(kPlain);
  memory.load(0, 0);
  memory.system().start_launch({}, 0);
  EXPECT_NEAR(memory.load(0, 0), 10 + 200, 2);
}

TEST(CachedMemory, AStreamOfReadsGetsTheDramsBandwidth) {
  Memory memory;
  constexpr std::uint64_t kBytes = 8 << 20;
  std::int64_t last = 0;
  for (std::uint64_t line = 0; line < kBytes / kLineBytes; ++line) {
    last = std::max(last, memory.access(AccessKind::Load, line % memory.card().sms(), line * kLineBytes, 4, 32));
  }
  const double seconds = memory.card().seconds((Cycles(last) - memory.system().idle_latency()).count());
  EXPECT_NEAR(kBytes / seconds / memory.card().peak_bytes_per_second(), 0.95, 0.04);
}

TEST(CachedMemory, WritesThatWaitTogetherLeaveTogether) {
  Memory memory;
  memory.access(AccessKind::Store, 0, 0, 4, 11);
  const Cycles room = memory.system().room_at(0);
  memory.access(AccessKind::Store, 0, 0, 4, 11);
  EXPECT_EQ(memory.system().room_at(0), room);
  memory.access(AccessKind::Store, 0, 128, 4, 11);
  EXPECT_GT(memory.system().room_at(0), room);
}

TEST(CachedMemory, OnlyASectorThatStaysPartlyWrittenIsReadIn) {
  const auto bytes_read_after = [](std::uint32_t words) {
    Memory memory({"l2.partial_lines=1"});
    memory.access(AccessKind::Store, 0, 0, 1, 4);
    memory.wait();
    memory.access(AccessKind::Store, 1, 0, 1, words);
    memory.access(AccessKind::Store, 0, 4096, 1, 1);
    return memory.total(&results::PartitionUse::bytes_read);
  };
  EXPECT_EQ(bytes_read_after(4), 0);
  EXPECT_EQ(bytes_read_after(1), 64);
}

TEST(CachedMemory, AtomicOperationsOnOneSectorTakeTurns) {
  Memory memory({"clock.core_mhz=1980", "clock.shader_mhz=1980", "l2.atomic_cycles=2", "l2.halves=1"});
  memory.load(0, 0);
  memory.wait();
  const std::int64_t first = memory.access(AccessKind::Atomic, 0, 0);
  std::int64_t last = 0;
  for (std::uint32_t sm = 1; sm <= 100; ++sm) last = memory.access(AccessKind::Atomic, sm, 0);
  EXPECT_EQ(last - first, 200);
}

}  // namespace
}  // namespace warpsim::timing
