// Recipes, registers, foreign instructions and the listing.
#include <gmock/gmock.h>

#include <map>

#include "lower/lowered.hpp"

namespace warpsim::lower {
namespace {

using ::testing::HasSubstr;

struct Shape {
  unsigned operations = 0;
  unsigned chain = 0;  // the longest run of dependent operations
};

/// Of the statement's own operations. It reads %r1 and %r2 and writes %r3.
Shape shape_of(const gpu::Card& card, std::string_view statement, const Options& options = {}) {
  const Kernel kernel = lower_body(
      card, fmt::format("ld.global.v2.b32 {{%r1, %r2}}, [%d1]; {}; st.global.b32 [%d1], %r3;", statement), options);
  Shape shape;
  std::map<Register, unsigned> depths;
  for (const Operation& operation : operations_of(kernel)) {
    if (operation.pc != 1) continue;
    unsigned depth = 0;
    for (const Register read : operation.reads) depth = std::max(depth, depths[read]);
    for (const Register written : operation.writes) depths[written] = depth + 1;
    shape = {shape.operations + 1, std::max(shape.chain, depth + 1)};
  }
  return shape;
}

TEST(Recipes, MatchTheLatenciesAndRatesMeasuredOnTesla) {
  struct Measured {
    std::string_view statement;
    double latency;
    double rate;  // results a cycle
  };
  const Measured kMeasured[] = {
      {"mul.lo.s32 %r3, %r1, %r2", 96, 1.7},  {"mad.lo.s32 %r3, %r1, %r2, %r1", 120, 1.4},
      {"mul.hi.u32 %r3, %r1, %r2", 144, 1.0}, {"mul.hi.s32 %r3, %r1, %r2", 180, 0.77},
      {"div.u32 %r3, %r1, %r2", 608, 0.28},   {"div.s32 %r3, %r1, %r2", 684, 0.23},
      {"rem.u32 %r3, %r1, %r2", 728, 0.24},   {"rem.s32 %r3, %r1, %r2", 784, 0.20},
      {"div.rn.f32 %r3, %r1, %r2", 137, 1.5},
  };
  for (const auto& [statement, latency, rate] : kMeasured) {
    const Shape shape = shape_of(g80(), statement);
    EXPECT_NEAR(24.0 * shape.chain, latency, 0.13 * latency) << statement;
    EXPECT_NEAR(8.0 / shape.operations, rate, 0.2 * rate) << statement;
  }
}

TEST(Recipes, HaveTheirLengthsOnHopper) {
  const std::pair<std::string_view, unsigned> kLengths[] = {
      {"mul.lo.s32 %r3, %r1, %r2", 1}, {"div.u32 %r3, %r1, %r2", 17},      {"rem.u32 %r3, %r1, %r2", 16},
      {"div.s32 %r3, %r1, %r2", 22},   {"div.rn.f32 %r3, %r1, %r2", 10},   {"sqrt.rn.f32 %r3, %r1", 10},
      {"ex2.approx.f32 %r3, %r1", 4},  {"ex2.approx.ftz.f32 %r3, %r1", 1}, {"sin.approx.f32 %r3, %r1", 2},
  };
  for (const auto& [statement, length] : kLengths)
    EXPECT_EQ(shape_of(h100(), statement).operations, length) << statement;
}

TEST(Recipes, FastIntegersMakeADivisionOneOperation) {
  EXPECT_EQ(shape_of(g80(), "rem.u32 %r3, %r1, %r2", {.fast_integers = true}).operations, 1);
}

/// All the values are live at the barrier.
std::string keeping(int values) {
  std::string body;
  for (int value = 0; value < values; ++value) body += fmt::format("ld.shared.b32 %r{}, [tile+{}];", value, 16 * value);
  body += "bar.sync 0;";
  for (int value = 0; value < values; ++value) body += fmt::format("st.shared.b32 [tile+{}], %r{};", 16 * value, value);
  return body;
}

TEST(Registers, CountTheMostThatIsLiveAtOnce) {
  EXPECT_EQ(lower_body(g80(), keeping(20)).registers, 20);
  EXPECT_EQ(lower_body(g80(), keeping(20)).spill_bytes, 0);
  EXPECT_EQ(lower_body(h100(), keeping(20)).registers, 22);
  EXPECT_EQ(lower_body(h100(), keeping(2)).registers, 16);
}

TEST(Registers, SpillBeyondALimit) {
  const Kernel kernel = lower_body(g80(), keeping(20), {.register_limit = 16});
  EXPECT_EQ(kernel.registers, 16);
  EXPECT_LE(kernel.first_predicate, 16);
  EXPECT_GE(kernel.spill_bytes, 16);
  EXPECT_EQ(count_of(kernel, OperationClass::Store), 20 + kernel.spill_bytes / 4);
}

TEST(Registers, StayWithinLaunchBounds) {
  ir::Kernel kernel = *testing::kernel_from_body(keeping(20), "", ".shared .align 4 .b8 tile[1024];");
  kernel.bounds.max_threads = Dim3{256};
  kernel.bounds.min_blocks_per_sm = 3;
  EXPECT_EQ(lower(kernel, g80()).registers, 10);
}

TEST(Registers, ComeFromMachineCodeForTheSameCard) {
  ir::Kernel kernel = *testing::kernel_from_body(keeping(20), "", ".shared .align 4 .b8 tile[1024];");
  kernel.compiled_registers = {{75, 48}, {90, 40}};
  EXPECT_EQ(lower(kernel, h100()).registers, 40);
  EXPECT_EQ(lower(kernel, g80()).registers, 20);
}

TEST(Foreign, NamesEachFeatureOnceAtItsFirstUse) {
  constexpr std::string_view kBody =
      "add.f64 %fd1, %fd1, %fd1; shfl.sync.idx.b32 %r1, %r1, 0, 31, -1; mul.f64 %fd1, %fd1, %fd1;";
  const std::vector<ForeignInstruction> foreign = lower_body(g80(), kBody).foreign;
  ASSERT_EQ(foreign.size(), 2);
  EXPECT_EQ(foreign[0].feature, "double precision");
  EXPECT_EQ(foreign[1].since, "3.0");
  EXPECT_EQ(foreign[1].pc, 1);
  EXPECT_EQ(lower_body(gpu::load_card("gtx280"), kBody).foreign.size(), 1);
  EXPECT_TRUE(lower_body(h100(), kBody).foreign.empty());
}

TEST(Listing, GivesEachOperationItsRegistersClassAndPlace) {
  const auto kernel = testing::kernel_from_body("mov.u32 %r1, %tid.x;\n st.shared.b32 [%r1], %r1;");
  const std::string text = listing(lower(*kernel, g80()), *kernel);
  EXPECT_THAT(text, HasSubstr("test: 1 registers, 0 bytes spilled"));
  EXPECT_THAT(text, ::testing::ContainsRegex("shl.address s0 = r0 +address\n  st s0, r0, .memory. +store +PTX line 2"));
}

}  // namespace
}  // namespace warpsim::lower
