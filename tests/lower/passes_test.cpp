// Each pass on the smallest kernel that it changes. %r1 to %r3, %f1 and %f2 stand for values that are already there.
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "lower/lowered.hpp"

namespace warpsim::lower {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct Case {
  const gpu::Card& (*card)();
  std::string_view pass;
  std::string_view body;
  std::string_view before;  // without the pass
  std::string_view after;
};

// clang-format off
const Case kCases[] = {
    {g80, "fold-moves", "mov.b32 %r4, %r1; mov.b32 %r5, 7; xor.b32 %r6, %r4, %r5; st.shared.b32 [tile], %r6;",
     "mov mov xor st exit", "xor st exit"},
    {g80, "narrow-addresses", "shl.b64 %d2, %d1, 2; add.s64 %d3, %d2, %d4; st.global.b32 [%d3], %r1;",
     "shr shl shl add or add st exit", "shl add st exit"},
    {g80, "simplify-integers", "rem.u32 %r4, %r1, 32; mul.lo.s32 %r5, %r4, 8; st.shared.b32 [tile], %r5;",
     "", "and shl st exit"},
    {g80, "narrow-multiplies", "and.b32 %r4, %r1, 0xffffff; and.b32 %r5, %r2, 0xffffff; mul.lo.s32 %r6, %r4, %r5; st.shared.b32 [tile], %r6;",
     "and and mul.24 mad.24 shl mad.24 st exit", "mul.24 st exit"},
    {g80, "narrow-multiplies", "mov.u32 %r4, %ctaid.x; mov.u32 %r5, %ntid.x; mad.lo.s32 %r6, %r4, %r5, %r1; st.shared.b32 [tile], %r6;",
     "", "mov mad.24 st exit"},
    {g80, "fold-modifiers", "neg.f32 %f3, %f1; abs.f32 %f4, %f2; mul.f32 %f5, %f3, %f4; cvt.sat.f32.f32 %f6, %f5; st.shared.f32 [tile], %f6;",
     "sign.f32 sign.f32 mul.f32 sat.f32 st exit", "mul.f32 st exit"},
    {g80, "regroup-addresses", "shl.b32 %r4, %r1, 6; add.s32 %r5, %r4, 128; shl.b32 %r6, %r2, 2; add.s32 %r7, %r5, %r6; st.shared.b32 [%r7], %r3;",
     "shl shl add add shl.address st exit", "mad.24 shl.address st exit"},
    {g80, "fold-offsets", "add.s32 %r4, %r1, 64; st.shared.b32 [%r4], %r2;", "add shl.address st exit", "shl.address st exit"},
    {g80, "split-accesses", "st.shared.v2.f32 [tile], {%f1, %f2};", "st exit", "st st exit"},
    {g80, "use-address-registers", "shl.b32 %r4, %r1, 2; st.shared.b32 [%r4], %r2;", "shl st exit", "shl.address st exit"},
    {g80, "fold-parameters", "ld.param.u32 %r4, [number]; add.s32 %r5, %r4, %r1; st.shared.b32 [tile], %r5;",
     "ld.fixed add st exit", "add st exit"},
    {g80, "fuse-multiply-adds", "mul.f32 %f3, %f1, %f2; add.f32 %f4, %f3, %f1; st.shared.f32 [tile], %f4;",
     "mul.f32 add.f32 st exit", "mad.f32 st exit"},
    {g80, "fold-shared-operands", "ld.shared.f32 %f3, [tile]; add.f32 %f4, %f3, %f1; st.shared.f32 [tile], %f4;",
     "ld add.f32 st exit", "add.f32 st exit"},
    {g80, "fold-tests", "shr.u32 %r4, %r1, 1; setp.ne.s32 %p1, %r4, 0; @%p1 st.shared.b32 [tile], %r4;",
     "shr set st exit", "shr st exit"},
    {g80, "predicate-branches", "setp.eq.s32 %p1, %r1, 0; @%p1 bra over; st.shared.b32 [tile], %r1; over: bar.sync 0;",
     "", "set | st | barrier.sync exit"},
    {g80, "hoist-loads", "ld.global.f32 %f3, [%d1]; neg.f32 %f4, %f3; st.shared.f32 [tile], %f4; ld.global.f32 %f5, [%d2]; st.shared.f32 [tile+4], %f5;",
     "ld sign.f32 st ld st exit", "ld ld sign.f32 st st exit"},
    {h100, "merge-accesses", "ld.shared.f32 %f3, [tile+8]; ld.shared.f32 %f4, [tile+12]; max.f32 %f5, %f3, %f4; st.shared.f32 [tile], %f5;",
     "ld.stack ld ld max st exit", "ld.stack ld max st exit"},
    {h100, "combine-atomics", "mov.u32 %r4, %tid.x; red.shared.add.u32 [tile], %r4;", "", "ld.stack vote %tid.x bfind popc set mul.32 atom.combined exit"},
    {h100, "fuse-three-inputs", "and.b32 %r4, %r1, %r2; xor.b32 %r5, %r4, %r3; add.s32 %r6, %r5, %r1; add.s32 %r7, %r6, %r2; st.shared.b32 [tile], %r7;",
     "ld.stack and xor add add st exit", "ld.stack lop3 add3 st exit"},
    {h100, "fuse-three-inputs", "mul.wide.s32 %d2, %r1, 4; add.s64 %d3, %d1, %d2; st.global.b32 [%d3], %r1;",
     "ld.stack ld.descriptor mul.wide add add st exit", "ld.stack ld.descriptor mad.wide st exit"},
    {h100, "hoist-invariants", "st.shared.b32 [tile], %r1; again: ld.param.u32 %r4, [number]; add.s32 %r1, %r1, 1; setp.lt.s32 %p1, %r1, %r4; @%p1 bra again;",
     "", "ld.stack st ld.fixed | add set bra | exit"},
    {h100, "share-results", "mov.u32 %r4, %tid.x; mov.u32 %r5, %tid.x; st.shared.b32 [%r4], %r5;",
     "ld.stack %tid.x %tid.x st exit", "ld.stack %tid.x st exit"},
};
// clang-format on

TEST(Passes, EachChangesItsKernel) {
  for (const Case& test : kCases) {
    SCOPED_TRACE(fmt::format("{}: {}", test.pass, test.body));
    const std::string before = mnemonics(lower_body(without(test.card(), test.pass), test.body));
    EXPECT_EQ(mnemonics(lower_body(test.card(), test.body)), test.after);
    EXPECT_NE(before, test.after);
    EXPECT_TRUE(test.before.empty() || before == test.before) << before;
  }
}

TEST(Passes, AnAddWithARoundingIsNotFused) {
  const Kernel kernel =
      lower_body(g80(), "mul.rn.f32 %f3, %f1, %f2; add.rn.f32 %f4, %f3, %f1; st.shared.f32 [tile], %f4;");
  EXPECT_EQ(mnemonics(kernel), "mul.f32 add.f32 st exit");
}

TEST(Passes, WideArithmeticThatIsStoredStaysWide) {
  EXPECT_EQ(mnemonics(lower_body(g80(), "add.s64 %d3, %d1, %d2; st.global.b64 [%d4], %d3;")), "add add st exit");
}

TEST(Passes, ALoadPassesNoStoreThatItMayOverlapAndNoBarrier) {
  EXPECT_EQ(
      mnemonics(lower_body(
          g80(), "abs.s32 %r2, %r1; st.global.b32 [%d1], %r2; ld.global.b32 %r3, [%d2]; st.global.b32 [%d1], %r3;")),
      "abs st ld st exit");
  EXPECT_EQ(mnemonics(lower_body(g80(), "bar.sync 0; ld.global.b32 %r3, [%d2]; st.global.b32 [%d1], %r3;")),
            "barrier.sync ld st exit");
}

TEST(Passes, OnlyAlignedNeighboursMerge) {
  const auto loads = [](std::string_view first, std::string_view second) {
    const std::string body = fmt::format(
        "shl.b32 %r4, %r1, 4; ld.shared.f32 %f3, [{}]; ld.shared.f32 %f4, [{}]; max.f32 %f5, %f3, %f4;"
        "st.shared.f32 [tile], %f5;",
        first, second);
    std::vector<Operation> found = operations_of(lower_body(h100(), body));
    std::erase_if(found, [](const Operation& operation) { return operation.kind != OperationClass::Load; });
    return found;
  };
  EXPECT_EQ(loads("%r4+4", "%r4+8").size(), 2);
  EXPECT_EQ(loads("%r1", "%r1+4").size(), 2);
  const std::vector<Operation> merged = loads("%r4+12", "%r4+8");
  ASSERT_EQ(merged.size(), 1);
  EXPECT_EQ(merged[0].access->pc, 1);
  EXPECT_EQ(merged[0].access->offset, -4);
  EXPECT_EQ(merged[0].access->bytes, 8);
}

TEST(Passes, AFoldedVolatileLoadKeepsItsPlaceInTime) {
  const Kernel kernel = lower_body(
      g80(), "ld.volatile.shared.b32 %r2, [tile]; add.s32 %r3, %r2, %r1; st.volatile.shared.b32 [tile], %r3;");
  const Operation& sum = kernel.blocks[0].operations[0];
  EXPECT_EQ(sum.mnemonic, "add");
  EXPECT_TRUE(sum.ordered);
  EXPECT_EQ(sum.pc, 0);
}

TEST(Passes, OnlyShortSidesArePredicated) {
  const auto side_of = [](int stores) {
    std::string body = "mov.u32 %r1, %tid.x; setp.eq.s32 %p1, %r1, 0; @%p1 bra over;";
    for (int store = 0; store < stores; ++store) body += "st.shared.b32 [tile], %r1;";
    return lower_body(g80(), body + "over: bar.sync 0;");
  };
  EXPECT_TRUE(side_of(7).blocks[1].predicated);
  EXPECT_FALSE(side_of(8).blocks[1].predicated);
  EXPECT_THAT(mnemonics(side_of(8)), HasSubstr("set join.at bra |"));
}

TEST(Passes, UniformWorkLeavesTheLanes) {
  constexpr std::string_view kBody = "ld.param.u32 %r4, [number]; shr.u32 %r5, %r4, 3; st.shared.b32 [%r5], %r1;";
  EXPECT_EQ(count_of(lower_body(h100(), kBody), OperationClass::Uniform), 1);
  EXPECT_EQ(count_of(lower_body(without(h100(), "use-uniform-datapath"), kBody), OperationClass::Uniform), 0);
}

TEST(Passes, AddsShareTheMultiplierWhenTheIntegerUnitIsBusy) {
  std::string body = "mov.u32 %r1, %tid.x;";
  for (int step = 0; step < 8; ++step) body += "add.s32 %r2, %r1, %r2; max.s32 %r1, %r1, %r2;";
  body += "st.shared.b32 [tile], %r1;";
  EXPECT_EQ(count_of(lower_body(h100(), body), OperationClass::IntegerMultiply), 8);
  EXPECT_EQ(count_of(lower_body(without(h100(), "balance-pipes"), body), OperationClass::IntegerMultiply), 0);
}

TEST(Passes, AnUnknownNameIsRefused) {
  gpu::Card card = g80();
  card.compiler.passes.emplace_back("unroll");
  EXPECT_THAT([&] { lower_body(card, ""); },
              ThrowsMessage<Error>(HasSubstr("'unroll', which is not one of: fold-moves")));
  card = g80();
  card.compiler.instruction_set = "fermi";
  EXPECT_THAT([&] { lower_body(card, ""); }, ThrowsMessage<Error>(HasSubstr("'fermi'")));
}

}  // namespace
}  // namespace warpsim::lower
