#include "gpu/occupancy.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gpu/launch_limits.hpp"
#include "gpu/load.hpp"

namespace warpsim::gpu {
namespace {

using ::testing::EndsWith;

TEST(Occupancy, FollowsEachCardsRulesOfAllocation) {
  const struct {
    const char* card;
    BlockNeeds needs;
    std::uint32_t blocks;
    Resource bound_by;
  } cases[] = {
      {"g80", {128, 12}, 5, Resource::Registers},  // the worked cases of NVIDIA's Best Practices Guide
      {"g80", {256, 12}, 2, Resource::Registers},
      {"g80", {256, 10}, 3, Resource::Warps},
      {"g80", {32, 32}, 4, Resource::Registers},  // one warp is given the registers of two
      {"g80", {32, 8}, 8, Resource::Blocks},
      {"g80", {64, 8, 4096, 16}, 3, Resource::SharedMemory},  // parameters take the fourth block's room
      {"g80", {512, 17}, 0, Resource::Registers},
      {"gtx280", {256, 16}, 4, Resource::Warps},
      {"h100", {256, 32}, 8, Resource::Warps},
      {"h100", {256, 33}, 6, Resource::Registers},
      {"h100", {32, 168}, 12, Resource::Registers},
      {"h100", {128, 16, 49152}, 4, Resource::SharedMemory},
  };
  for (const auto& [card, needs, blocks, bound_by] : cases) {
    const Occupancy found = occupancy(load_card(card), needs);
    EXPECT_EQ(found.blocks, blocks) << card << ", " << needs.threads << " x " << needs.registers_per_thread;
    EXPECT_EQ(name_of(found.bound_by), name_of(bound_by)) << card << ", " << needs.threads;
  }
}

TEST(Occupancy, GivesBudgetsThatJustFit) {
  const Card g80 = load_card("g80");
  EXPECT_EQ(register_budget(g80, 256, 3), 10);
  EXPECT_EQ(register_budget(g80, 512), 16);
  EXPECT_EQ(max_threads_per_block(g80, 20), 384);
}

TEST(LaunchLimits, NameTheLimitAndACardThatWouldTakeTheLaunch) {
  const struct {
    LaunchNeeds needs;
    Limit limit;
    const char* ending;
  } cases[] = {
      {{.block = {1024}}, Limit::BlockShape, "(512 threads, within 512 x 512 x 64); --gpu h100 would take it"},
      {{.block = {2048}}, Limit::BlockShape, "(512 threads, within 512 x 512 x 64)"},
      {{.block = {0}}, Limit::BlockShape, "is empty"},
      {{.grid = {65536}}, Limit::GridShape, "(65535 x 65535 x 1); --gpu h100 would take it"},
      {{.grid = {3}, .cluster = {2}}, Limit::ClusterShape, "does not divide a grid of 3 x 1 x 1"},
      {{.block = {512}, .registers_per_thread = 20}, Limit::Registers, "384 such threads); --gpu gtx280 would take it"},
      {{.shared_bytes = 16384}, Limit::SharedMemory, "(16384 bytes an SM); --gpu h100 would take it"},
      {{.shared_bytes = ~std::uint64_t{0}}, Limit::SharedMemory, "(16384 bytes)"},
      {{.parameter_bytes = 260}, Limit::Parameters, "(256 bytes); --gpu h100 would take it"},
      {{.local_bytes_per_thread = 20000}, Limit::LocalMemory, "--gpu h100 would take it"},
      {{.grid = {129}, .cooperative = true}, Limit::CooperativeBlocks, "at once); --gpu gtx280 would take it"},
  };
  const Card g80 = load_card("g80");
  for (const auto& [needs, limit, ending] : cases) {
    const auto refusal = check_launch(g80, needs);
    ASSERT_TRUE(refusal) << ending;
    EXPECT_EQ(refusal->limit, limit) << ending;
    EXPECT_THAT(refusal->message, EndsWith(ending));
  }
  EXPECT_FALSE(check_launch(g80, {.grid = {65535, 65535}, .block = {512}, .registers_per_thread = 16}));
}

}  // namespace
}  // namespace warpsim::gpu
