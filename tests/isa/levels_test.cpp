// Every routine that is compiled for each CPU level gives the same bits at each, and leaves idle lanes alone.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

#include "support/rig.hpp"

namespace warpsim::exec {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr unsigned kThreads = 1024;
constexpr unsigned kWordsOfThread = 12;  // three 64-bit operands, the guard, a spare word, and the results

/// Sources are %r11 to %r13, %d11 to %d13, %h11 and %h12, and %p11; results are %r20, %d20, %h20 and %p20.
std::string body_round(std::string_view statement) {
  return fmt::format(
      "mad.wide.u32 %d2, %r1, {}, %d0; ld.global.v2.u64 {{%d11, %d12}}, [%d2]; ld.global.u64 %d13, [%d2+16];"
      "ld.global.v2.u32 {{%r14, %r15}}, [%d2+24]; mov.b64 {{_, %r11}}, %d11; mov.b64 {{_, %r12}}, %d12;"
      "mov.b64 {{_, %r13}}, %d13; mov.b32 {{_, %h11}}, %r11; mov.b32 {{_, %h12}}, %r12; setp.lt.s32 %p11, %r15, 0;"
      "mov.b32 %r20, 0; mov.b64 %d20, 0; mov.b16 %h20, 0; setp.ne.s32 %p20, %r15, %r15;"
      "setp.eq.u32 %p1, %r14, 0; @%p1 bra IDLE; {}; IDLE: selp.b16 %h21, 1, 0, %p20;"
      "st.global.u64 [%d2+32], %d20; st.global.u32 [%d2+40], %r20; st.global.v2.u16 [%d2+44], {{%h20, %h21}};",
      4 * kWordsOfThread, statement);
}

/// Half of the words are on the edge of some type, and some operands are equal. Every other warp is whole.
Words random_operands() {
  constexpr std::array<std::uint32_t, 16> kEdges{0,          1,          31,         32,         0x7fffffff, 0x80000000,
                                                 0xffffffff, 0x00800000, 0x007fffff, 0x3f800000, 0x3f7fffff, 0x7f800000,
                                                 0xff800000, 0x7ff00000, 0x7c000001, 0x4f000000};
  std::mt19937 random(1);
  Words words(kThreads * kWordsOfThread);
  std::ranges::generate(words, [&] { return random() % 2 == 0 ? random() : kEdges[random() % kEdges.size()]; });
  for (unsigned thread = 0; thread < kThreads; ++thread) {
    std::uint32_t* own = &words[thread * kWordsOfThread];
    own[6] = thread / 32 % 2 | random() % 2;
    if (thread % 11 == 0) std::copy_n(own, 2, own + 2);
  }
  return words;
}

Words run(std::string_view statement, CpuLevel level) {
  static const Words operands = random_operands();
  testing::Rig rig(body_round(statement), "", level);
  rig.launch.block = {kThreads};
  std::ranges::copy(operands, rig.words().begin());
  return rig.run(operands.size());
}

/// Opcodes that share their operands.
struct Forms {
  const char* operands;
  std::vector<const char*> opcodes;
};

const Forms kForms[] = {
    {"%r20, %r11",
     {"neg.s32",
      "abs.s32",
      "not.b32",
      "popc.b32",
      "clz.b32",
      "brev.b32",
      "abs.f32",
      "neg.ftz.f32",
      "sqrt.rn.f32",
      "sqrt.rp.ftz.f32",
      "rcp.rn.f32",
      "rcp.rz.ftz.f32",
      "ex2.approx.f32",
      "ex2.approx.ftz.f32",
      "lg2.approx.f32",
      "sin.approx.f32",
      "cos.approx.ftz.f32",
      "tanh.approx.f32",
      "rsqrt.approx.f32",
      "sqrt.approx.ftz.f32",
      "rcp.approx.f32",
      "cvt.rn.f32.s32",
      "cvt.rn.f32.u32",
      "cvt.rzi.s32.f32",
      "cvt.rni.s32.f32",
      "cvt.rzi.u32.f32",
      "cvt.rni.f32.f32",
      "cvt.rzi.f32.f32",
      "cvt.rmi.f32.f32",
      "cvt.sat.f32.f32",
      "cvt.s32.s8",
      "cvt.u32.u16"}},
    {"%r20, %r11, %r12",
     {"add.s32",          "sub.s32",        "mul.lo.s32",       "mul.hi.s32",  "mul.hi.u32",     "div.s32",
      "div.u32",          "rem.s32",        "rem.u32",          "min.s32",     "max.u32",        "and.b32",
      "or.b32",           "xor.b32",        "shl.b32",          "shr.s32",     "shr.u32",        "add.f32",
      "add.rm.ftz.f32",   "sub.f32",        "mul.f32",          "mul.ftz.f32", "mul.rz.sat.f32", "div.rn.f32",
      "div.rn.ftz.f32",   "div.approx.f32", "div.full.ftz.f32", "min.f32",     "max.f32",        "min.ftz.f32",
      "copysign.f32",     "add.f16x2",      "sub.bf16x2",       "mul.f16x2",   "mul.bf16x2",     "cvt.rn.f16x2.f32",
      "cvt.rn.bf16x2.f32"}},
    {"%r20, %r11, %r12, %r13",
     {"mad.lo.s32", "dp4a.s32.s32", "dp4a.u32.u32", "prmt.b32", "shf.l.wrap.b32", "shf.r.wrap.b32", "bfe.s32",
      "bfe.u32", "fma.rn.f32", "fma.rn.ftz.f32", "fma.rm.f32", "fma.rp.ftz.f32", "fma.rn.f16x2", "fma.rn.bf16x2"}},
    {"%r20, %r11, %r12, %r13, 0x6a", {"lop3.b32", "bfi.b32"}},
    {"%r20, %r11, %r12, %p11", {"selp.b32"}},
    {"%d20, %d11, %d12, %p11", {"selp.b64"}},
    {"%d20, %d11",
     {"neg.s64", "abs.s64", "brev.b64", "abs.f64", "neg.f64", "sqrt.rn.f64", "rcp.rn.f64", "rcp.approx.ftz.f64",
      "rsqrt.approx.f64", "rsqrt.approx.ftz.f64", "cvt.rn.f64.s64", "cvt.rn.f64.u64", "cvt.rzi.f64.f64",
      "cvt.rmi.f64.f64"}},
    {"%d20, %d11, %d12",
     {"add.s64", "sub.s64", "mul.lo.s64", "min.s64", "max.u64", "xor.b64", "add.f64", "sub.rz.f64", "mul.f64",
      "div.rn.f64", "min.f64", "max.f64"}},
    {"%d20, %d11, %d12, %d13", {"mad.lo.s64", "fma.rn.f64", "fma.rp.f64"}},
    {"%d20, %d11, %r12", {"shl.b64", "shr.s64", "shr.u64"}},
    {"%d20, %r11, %r12", {"mul.wide.s32", "mul.wide.u32"}},
    {"%d20, %r11", {"cvt.s64.s32", "cvt.u64.u32", "cvt.f64.f32", "cvt.rn.f64.s32", "cvt.rn.f64.u32"}},
    {"%r20, %d11", {"cvt.u32.u64", "cvt.rn.f32.f64", "cvt.rzi.s32.f64", "cvt.rni.s32.f64", "popc.b64", "clz.b64"}},
    {"%h20, %h11, %h12", {"min.s16", "max.u16", "add.f16", "mul.bf16"}},
    {"%h20, %r11", {"cvt.rn.f16.f32", "cvt.rn.bf16.f32"}},
    {"%r20, %h11", {"cvt.f32.f16", "cvt.f32.bf16"}},
    {"%p20, %r11, %r12",
     {"setp.eq.s32", "setp.ne.s32", "setp.lt.s32", "setp.ge.u32", "setp.eq.f32", "setp.neu.f32", "setp.gt.f32",
      "setp.leu.ftz.f32", "setp.nan.f32"}},
    {"%p20, %d11, %d12", {"setp.eq.s64", "setp.le.s64", "setp.gt.u64", "setp.lt.f64", "setp.geu.f64"}},
    {"%p20, %h11, %h12", {"setp.ne.s16", "setp.lt.s16", "setp.le.u16"}},
    {"%r20, %r11, %r12; madc.hi.cc.u32 %r20, %r20, %r12, %r13; addc.u64 %d20, 0, 0", {"add.cc.u32", "sub.cc.u32"}},
    {"%d20, %d11, %d12; madc.lo.cc.u64 %d20, %d20, %d12, %d13; addc.u32 %r20, 0, 0", {"add.cc.u64", "sub.cc.u64"}},
    {"%r20|%p20, %r11, %r12, %r13, %r16",
     {"activemask.b32 %r16; shfl.sync.up.b32", "activemask.b32 %r16; shfl.sync.down.b32",
      "activemask.b32 %r16; shfl.sync.bfly.b32", "activemask.b32 %r16; shfl.sync.idx.b32"}},
};

template <class Visit>
void for_each_statement(Visit visit) {
  for (const Forms& forms : kForms) {
    for (const char* opcode : forms.opcodes) visit(fmt::format("{} {}", opcode, forms.operands));
  }
}

TEST(CpuLevels, GiveTheSameBits) {
  if (host_cpu_level() == CpuLevel::Baseline) GTEST_SKIP() << "this host has only one level";
  for_each_statement([](const std::string& statement) {
    const Words expected = run(statement, CpuLevel::Baseline);
    for (const CpuLevel level : {CpuLevel::Avx2, CpuLevel::Avx512}) {
      if (level > host_cpu_level()) continue;
      const Words actual = run(statement, level);
      const auto word = std::ranges::mismatch(expected, actual).in1 - expected.begin();
      EXPECT_EQ(word, std::ssize(expected))
          << statement << " at level " << int(level) << ", thread " << word / kWordsOfThread;
    }
  });
}

TEST(CpuLevels, WriteActiveLanesAndNoOthers) {
  for_each_statement([](const std::string& statement) {
    const Words words = run(statement, host_cpu_level());
    std::array<std::uint32_t, 2> written_by_guard{};
    for (auto thread = words.begin(); thread != words.end(); thread += kWordsOfThread) {
      written_by_guard[thread[6]] |= thread[8] | thread[9] | thread[10] | thread[11];
    }
    EXPECT_EQ(written_by_guard[0], 0) << statement;
    EXPECT_NE(written_by_guard[1], 0) << statement;
  });
}

}  // namespace
}  // namespace warpsim::exec
