#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "ir/liveness.hpp"
#include "ir/uniformity.hpp"
#include "support/kernels.hpp"

namespace warpsim::ir {
namespace {

using warpsim::testing::kernel_from_body;

RegisterId id_of(const Kernel& kernel, std::string_view name) {
  return std::ranges::find(kernel.registers, name, &Register::name) - kernel.registers.begin();
}

bool is_uniform_after(const std::string& body, std::string_view name) {
  const auto kernel = kernel_from_body("setp.eq.u32 %p1, %tid.x, 0; setp.eq.u32 %p2, %ctaid.x, 0;" + body);
  return Uniformity(*kernel).is_uniform(id_of(*kernel, name));
}

TEST(Layout, ALoopIsContiguousWithOneLatch) {
  const auto kernel = kernel_from_body(R"(
      HEAD: @%p1 bra COLD; @%p2 bra HEAD; bra.uni TAIL;
      DONE: exit;
      COLD: not.b32 %r1, %r1;
      TAIL: @%p3 bra HEAD; bra.uni DONE;
      neg.s32 %r1, %r1;)");
  EXPECT_EQ(to_string(*kernel), R"(test:
L0:
  @%p1 bra L3
L1:
  @%p2 bra L5
L2:
  bra L4
L3:
  not.b32 %r1, %r1
L4:
  @!%p3 bra L6
L5:
  bra L0
L6:
  exit
)");
  EXPECT_EQ(kernel->blocks[3].loop_end, 6);
  EXPECT_EQ(kernel->blocks[0].post_dominator, 4);
  EXPECT_EQ(kernel->blocks[4].dominator, 0);
}

/// A random control-flow graph. Node N runs `mov %r0, N`, and then branches on %pN.
struct RandomGraph {
  static constexpr unsigned kNodes = 12;

  explicit RandomGraph(std::mt19937& random) {
    for (auto& pair : targets)
      pair = {static_cast<unsigned>(random() % (kNodes + 1)), static_cast<unsigned>(random() % (kNodes + 1))};
  }

  std::string text() const {
    std::string body;
    for (unsigned node = 0; node < kNodes; ++node) {
      body +=
          fmt::format("N{0}: mov.u32 %r0, {0}; @%p{0} bra N{1}; bra N{2};", node, targets[node][1], targets[node][0]);
    }
    return body + fmt::format("N{}: exit;", kNodes);
  }

  std::array<std::array<unsigned, 2>, kNodes> targets{};
};

void expect_same_paths(const RandomGraph& graph, const Kernel& kernel, std::mt19937& random) {
  unsigned next_node = 0;
  bool predicate = false;
  for (Pc pc = 0, steps = 0; steps < 200; ++steps) {
    const Instruction& instruction = kernel.instructions.at(pc++);
    if (instruction.opcode == Opcode::Exit) break;
    if (instruction.opcode == Opcode::Mov) {
      ASSERT_EQ(instruction.sources[0].bits, next_node);
      predicate = random() % 2 == 0;
      next_node = graph.targets[next_node][static_cast<int>(predicate)];
    } else if (!instruction.guard || predicate != instruction.guard->negated) {
      pc = instruction.sources[0].index;
    }
    ASSERT_TRUE(kernel.instructions.at(pc).opcode != Opcode::Exit || next_node == RandomGraph::kNodes);
  }
}

void expect_only_latches_go_back(const Kernel& kernel) {
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    const BasicBlock& block = kernel.blocks[id];
    EXPECT_LT(block.first_pc, block.end_pc);
    EXPECT_TRUE(id == 0 || block.dominator < id);
    for (const BlockId successor : block.successors) {
      if (successor > id) continue;
      EXPECT_EQ(successor, block.loop_header);
      EXPECT_EQ(id + 1, block.loop_end);
    }
  }
}

TEST(Layout, KeepsThePathsOfAnyGraph) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 500; ++trial) {
    const RandomGraph graph(random);
    const auto kernel = kernel_from_body(graph.text());
    SCOPED_TRACE(to_string(*kernel));
    expect_same_paths(graph, *kernel, random);
    expect_only_latches_go_back(*kernel);
  }
}

TEST(Liveness, FollowsLoopsAndGuards) {
  const auto kernel = kernel_from_body(R"(
      mov.u32 %r1, 0; mov.u32 %r2, 0; mov.u32 %r3, 0;
      LOOP: mov.u32 %r2, %r1; @%p1 mov.u32 %r3, %r2; @%p1 bra LOOP;
      st.u32 [%d1], %r3;)");
  const Liveness liveness(*kernel);
  EXPECT_TRUE(std::ranges::binary_search(liveness.live_out(1), id_of(*kernel, "%r1")));
  EXPECT_FALSE(liveness.is_live_in(2, id_of(*kernel, "%r1")));
  EXPECT_FALSE(liveness.is_live_in(1, id_of(*kernel, "%r2")));
  EXPECT_TRUE(liveness.is_live_in(1, id_of(*kernel, "%r3")));
}

TEST(Uniformity, FollowsValuesAndBranches) {
  const std::string use = "END: st.u32 [%d1], %r1;";
  EXPECT_TRUE(is_uniform_after("ld.global.u32 %r1, [%d1];", "%r1"));
  EXPECT_FALSE(is_uniform_after("ld.local.u32 %r1, [%d1];", "%r1"));
  EXPECT_FALSE(is_uniform_after("@%p1 mov.u32 %r1, 1;", "%r1"));
  EXPECT_TRUE(is_uniform_after("mov.u32 %r1, 0; @%p2 bra END; mov.u32 %r1, 1;" + use, "%r1"));
  EXPECT_FALSE(is_uniform_after("mov.u32 %r1, 0; @%p1 bra END; mov.u32 %r1, 1;" + use, "%r1"));
  // A counter is uniform among the lanes that are still in its loop, and not after they have left it one by one.
  EXPECT_TRUE(is_uniform_after("L: add.u32 %r1, %r1, 1; @%p1 bra L;", "%r1"));
  EXPECT_FALSE(is_uniform_after("L: add.u32 %r1, %r1, 1; @%p1 bra L;" + use, "%r1"));
  EXPECT_TRUE(is_uniform_after("@%p1 bra OUT; L: add.u32 %r1, %r1, 1; @%p2 bra L;" + use + "OUT: exit;", "%r1"));
}

TEST(Uniformity, KnowsWhereAWarpIsWhole) {
  const auto kernel = kernel_from_body("setp.eq.u32 %p1, %laneid, 0; @%p1 bra END; not.b32 %r1, %r1; END: exit;");
  const Uniformity uniformity(*kernel);
  EXPECT_TRUE(uniformity.may_diverge(0));
  EXPECT_FALSE(uniformity.is_convergent(1));
  EXPECT_TRUE(uniformity.is_convergent(2));
}

}  // namespace
}  // namespace warpsim::ir
