#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/error.hpp"
#include "ir/vocabulary.hpp"
#include "support/kernels.hpp"

namespace warpsim::ir {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using warpsim::testing::kernel_from_body;

constexpr std::string_view kVariables = ".shared .align 4 .b8 tile[64]; .global .u32 counter;";

std::string decoded(std::string_view statement) {
  const auto kernel = kernel_from_body(statement, ".param .u64 p", kVariables);
  return to_string(kernel->instructions.front(), *kernel);
}

TEST(Decode, GivesEachInstructionOneSpelling) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"mad.rn.f32 %f1, %f2, 0.5, 1;", "fma.rn.f32 %f1, %f2, 0f3F000000, 0f3F800000"},
      {"add.s16 %h1, %h2, -7;", "add.s16 %h1, %h2, -7"},
      {"and.b16 %h1, %h2, -256;", "and.b16 %h1, %h2, 65280"},
      {"mad.wide.u32 %d1, %r1, 4, -1;", "mad.wide.u32 %d1, %r1, 4, 0xffffffffffffffff"},
      {"@!%p1 setp.hi.and.u32 %p2|%p3, %r1, 1, !%p4;", "@!%p1 setp.gt.and.u32 {%p2, %p3}, %r1, 1, !%p4"},
      {"atom.add.shared::cta.u32 %r1, [%r2+-4], 1;", "atom.relaxed.gpu.shared.add.u32 %r1, [%r2-4], 1"},
      {"ld.u32 %r1, [tile+8];", "ld.shared.u32 %r1, [tile+8]"},
      {"ld.global.b32 { %r1 }, [counter];", "ld.global.b32 %r1, [counter]"},
      {"ld.global.L2::cache_hint.v2.u32 {%r1, _}, [%d1], %d2;", "ld.global.L2::cache_hint.v2.u32 {%r1, _}, [%d1], %d2"},
      {"membar.gl;", "fence.sc.gpu"},
      {"bar.cta.sync 1, 64;", "barrier.sync.aligned 1, 64"},
      {"mov.b64 %d1, {%r1, -1};", "mov.b64 %d1, {%r1, 0xffffffff}"},
      {"mov.u32 %r1, %envreg2;", "mov.u32 %r1, %envreg2"},
      {"mov.u64 %d1, tile+4;", "mov.u64 %d1, tile+4"},
      {".reg .v2 .f32 v; st.global.v2.f32 [%d1], v;", "st.global.v2.f32 [%d1], {v.0, v.1}"},
      {".reg .v4 .f32 v; neg.f32 v.w, v.r;", "neg.f32 v.3, v.0"},
      {"vadd4.u32.u32.u32 %r1.b31, %r2.b7654, %r3, %r4;", "vadd4.u32.u32.u32 %r1.b31, %r2.b7654, %r3, %r4"},
      {"tex.a1d.v4.f32.f32 {%f1, %f2, %f3, %f4}, [%d1, {2, 2}];",
       "tex.a1d.v4.f32.f32 {%f1, %f2, %f3, %f4}, %d1, {2, 0f40000000}"},
      {"ret;", "exit"},
  };
  for (const auto& [written, expected] : cases) EXPECT_EQ(decoded(written), expected);
}

TEST(Decode, RefusesByNameAndLine) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"\n\ntcgen05.fence::before_thread_sync;",
       "PTX line 3: the instruction `tcgen05.fence::before_thread_sync` is not supported"},
      {"add.fast.s32 %r1, %r1, 1;", "because of its `.fast`"},
      {"add.rm.s32 %r1, %r1, 1;", "do not go together"},
      {"add.ftz.ftz.f32 %f1, %f1, %f1;", "do not go together"},
      {"cvt.f32.s32 %f1, %r1;", "one is missing"},
      {"add.s32 %r1, %r1;", "takes 3 operands, not 2"},
      {"add.s32 %r1, %d1, 1;", "`%d1` is a .b64 where it needs a .s32"},
      {"add.s32 %r100, %r1, 1;", "`%r100` is not declared"},
      {"add.s32 1, %r1, 1;", "must be a register"},
      {"@%r1 exit;", "not a predicate"},
      {"ld.global.v4.u32 {%r1, %r2}, [%d1];", "wrong number of elements"},
      {"ld.global.u32 %r1, [tile];", "`tile` is not in .global memory"},
      {"st.param.u64 [p], 0;", "cannot be written"},
      {"ldmatrix.sync.aligned.m8n8.x2.b16 {%r1}, [%d1];", "needs 2 registers, not 1"},
      {"bra NOWHERE;", "`NOWHERE` is not declared"},
      {"L: L: exit;", "`L` is declared twice"},
      {".local .b8 big[1 << 30]; mov.u64 %d1, big;", "past the limit of 16 MiB"},
  };
  for (const auto& each : cases)
    EXPECT_THAT([&] { decoded(each.first); }, ThrowsMessage<Error>(HasSubstr(each.second)));
}

TEST(Decode, NoTwoWordsShareAKey) {
  for (unsigned index = 0; index < kOpcodeCount; ++index) {
    EXPECT_EQ(opcode_named(name_of(static_cast<Opcode>(index))), static_cast<Opcode>(index));
  }
  EXPECT_EQ(meaning_of("popc")->field, Meaning::Field::Operation);
  EXPECT_EQ(meaning_of("b/channel")->value, static_cast<unsigned>(Modifier::Blue));
}

TEST(Decode, InnerNamesHideOuterOnes) {
  const auto kernel =
      kernel_from_body("{ .reg .b32 %r<2>; mov.b32 %r1, %r5; L: @%p1 bra L; } { L: mov.b32 %r1, %r5; }");
  const Instruction& inner = kernel->instructions[0];
  const Instruction& outer = kernel->instructions[2];
  EXPECT_NE(inner.destinations[0].index, outer.destinations[0].index);
  EXPECT_EQ(inner.sources[0].index, outer.sources[0].index);
}

TEST(Decode, LocationIsTheInnermostLineOfTheUsersOwn) {
  const auto kernel =
      kernel_from_body(R"(
      .loc 1 30 1
      .loc 1 10 1, function_name $a, inlined_at 1 30 1
      .loc 2 500 1, function_name $b, inlined_at 1 10 1
      .loc 2 600 1, function_name $c + 4, inlined_at 2 500 1
      mov.b32 %r1, 0;
      .loc 1 0 1
      mov.b32 %r1, 0;
      .loc 2 700 1
      mov.b32 %r1, 0;)",
                       "", R"(.file 1 "app.cu" .file 2 "/opt/cuda/bin/../targets/x86_64-linux/include/cuda_fp16.hpp")");
  EXPECT_EQ(describe_place(kernel->instructions[0], *kernel), "app.cu:10");
  EXPECT_EQ(describe_place(kernel->instructions[1], *kernel), "app.cu:10");
  EXPECT_TRUE(kernel->instructions[2].location.in_toolkit);
}

TEST(Decode, MutatedTextDecodesOrGivesAnError) {
  const std::vector<std::string_view> words = split(
      ".shared .b32 s [ 4 ] ; .func ( .reg .b32 r ) f ( .param .b32 a ) { ld.param.b32 r , [ a ] ; ret ; } "
      ".entry k ( ) { .reg .pred p ; .reg .b32 x < 3 > ; .param .b32 t ; T : .branchtargets L , M ; L : "
      "ld.shared.v2.b32 { x0 , x1 } , [ s + 8 ] ; setp.lt.u32 p | _ , x0 , 7 ; @ ! p bra L ; "
      "call ( x2 ) , f , ( t ) ; brx.idx x2 , T ; M : exit ; }",
      ' ');
  std::mt19937 random(4);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<std::string_view> mutated = words;
    for (int count = 0; count < trial % 3; ++count) mutated[random() % words.size()] = words[random() % words.size()];
    try {
      const auto module = warpsim::testing::module_from_ptx(fmt::to_string(fmt::join(mutated, " ")));
      if (!module->kernel_names().empty()) accepted += static_cast<int>(!to_string(*module->kernel(0)).empty());
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("PTX line 1: "));
    }
  }
  EXPECT_GT(accepted, 5000 / 3);
}

}  // namespace
}  // namespace warpsim::ir
