#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "check/analysis/provenance.hpp"
#include "check/detectors/definedness.hpp"
#include "support/kernels.hpp"

namespace warpsim::check {
namespace {

using testing::kernel_from_body;

/// The size of the object behind the address %d9 after the statements, or 0 if it is unknown.
std::uint64_t object_bytes(const std::string& statements) {
  const auto kernel = kernel_from_body(
      ".shared .b8 a[40]; .shared .b8 b[80]; .local .b8 __local_depot0[96];"
      "mov.u64 %d1, a; mov.u64 %d2, b; mov.u64 %d3, __local_depot0; mov.u64 %d4, %clock64;" +
      statements + "st.u8 [%d9], 0;");
  const auto store = std::ranges::find(kernel->instructions, ir::Opcode::St, &ir::Instruction::opcode);
  return Provenance(*kernel).object_of(store->sources[0]).value_or(Object{}).bytes;
}

TEST(Provenance, FollowsAnAddressThroughItsArithmetic) {
  EXPECT_EQ(object_bytes("add.s64 %d9, %d4, %d2;"), 80U);
  EXPECT_EQ(object_bytes("cvta.shared.u64 %d5, %d1; mad.lo.s64 %d9, %d4, 4, %d5;"), 40U);
  EXPECT_EQ(object_bytes("mov.u64 %d9, %d1; L: add.s64 %d9, %d9, 4; @%p1 bra L;"), 40U);
}

TEST(Provenance, GivesUpWhereTheObjectIsInDoubt) {
  EXPECT_EQ(object_bytes("selp.b64 %d9, %d1, %d2, %p1;"), 0U);
  EXPECT_EQ(object_bytes("selp.b64 %d9, %d1, %d4, %p1;"), 0U);
  EXPECT_EQ(object_bytes("sub.s64 %d5, %d2, %d1; add.s64 %d9, %d1, %d5;"), 0U);
  EXPECT_EQ(object_bytes("and.b64 %d5, %d1, 15; add.s64 %d9, %d4, %d5;"), 0U);
}

TEST(Provenance, TellsTheArraysOfAFrameApart) {
  EXPECT_EQ(object_bytes("add.u64 %d9, %d3, 0; add.u64 %d5, %d3, 32;"), 32U);
  EXPECT_EQ(object_bytes("add.u64 %d5, %d3, 0; add.u64 %d6, %d3, 32; add.s64 %d9, %d6, 8;"), 64U);
}

TEST(Definedness, FollowsEachBit) {
  constexpr std::uint64_t kAll = 0xFFFFFFFF;
  constexpr Bits kVoid{0, kAll};
  constexpr Bits kPadded{0x12, 0xFFFFFF00};
  const struct {
    const char* instruction;
    std::vector<Bits> sources;
    std::uint64_t undefined;
    bool is_computed;
  } rows[] = {
      {"and.b32 %r1, %r2, 255;", {kPadded, {255}}, 0, false},
      {"and.b32 %r1, %r2, 0xFFF;", {kPadded, {0xFFF}}, 0xF00, false},
      {"or.b32 %r1, %r2, %r3;", {kPadded, {0xFF00}}, 0xFFFF0000, false},
      {"or.b32 %r1, %r2, %r3;", {kVoid, {1}}, 0xFFFFFFFE, true},
      {"shl.b32 %r1, %r2, 24;", {kPadded, {24}}, 0, false},
      {"shl.b32 %r1, %r2, 1;", {kVoid, {1}}, 0xFFFFFFFE, true},
      {"shr.u32 %r1, %r2, 16;", {kPadded, {16}}, 0xFFFF, false},
      {"shr.s32 %r1, %r2, 16;", {kPadded, {16}}, kAll, false},
      {"shf.r.wrap.b32 %r1, %r2, %r3, 8;", {kPadded, {}, {8}}, 0xFFFFFF, false},
      {"cvt.u32.u8 %r1, %r2;", {kPadded}, 0, false},
      {"cvt.rn.f32.u32 %f1, %r2;", {kPadded}, kAll, true},
      {"bfe.u32 %r1, %r2, 4, 8;", {kPadded, {4}, {8}}, 0xF0, false},
      {"bfi.b32 %r1, %r2, %r3, 8, 8;", {{}, kPadded, {8}, {8}}, 0xFFFF0000, false},
      {"prmt.b32 %r1, %r2, %r3, 0x4104;", {kPadded, {}, {0x4104}}, 0xFF0000, false},
      {"mov.b32 %r1, {%h1, %h2};", {{0, 0xFF}, {0, 0xF000}}, 0xF00000FF, false},
      {"selp.b32 %r1, %r2, %r3, %p1;", {kVoid, {}, {0}}, 0, false},
      {"selp.b32 %r1, %r2, %r3, %p1;", {{}, {}, {0, 1}}, kAll, true},
      {"setp.eq.u32 %p1, %r2, 0;", {kPadded, {0}}, 0, false},
      {"setp.eq.u32 %p1, %r2, 0x12;", {kPadded, {0x12}}, kAll, true},
      {"setp.lt.and.u32 %p1, %r2, 5, %p2;", {kVoid, {5}, {0}}, 0, false},
      {"add.u32 %r1, %r2, 1;", {{0, 0x100}, {1}}, 0xFFFFFF00, true},
      {"mul.lo.u32 %r1, %r2, %r3;", {kVoid, {0}}, 0, false},
      {"mul.f32 %f1, %f2, %f3;", {kVoid, {0}}, kAll, true},
  };
  for (const auto& row : rows) {
    const Outcome outcome = outcome_of(kernel_from_body(row.instruction)->instructions[0], 0, row.sources);
    EXPECT_EQ(outcome.undefined & kAll, row.undefined) << row.instruction;
    EXPECT_EQ(outcome.is_computed && row.undefined != 0, row.is_computed) << row.instruction;
  }
}

}  // namespace
}  // namespace warpsim::check
