#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <utility>

#include "base/error.hpp"
#include "exec/fault.hpp"
#include "support/rig.hpp"

namespace warpsim::exec {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* kShared = ".shared .align 16 .b8 cells[64];";

TEST(Instructions, ThatAreUnsupportedAreNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"wgmma.fence.sync.aligned;", "wgmma"},
      {"cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%d0, {%r0}], [cells];", "tensor maps"},
      {"fma.rn.oob.f16 %h0, %h1, %h2, %h3;", ".oob"},
      {"tex.2dms.v4.s32.s32 {%r2, %r3, %r4, %r5}, [%d0, {%r0, %r0, %r0, %r0}];", "multisample"},
      {"sust.p.1d.b32.trap [%d0, {%r0}], {%r0};", "unformatted"},
  };
  for (const auto& [body, reason] : cases) {
    EXPECT_THAT([text = body] { testing::Rig(text, kShared); }, ThrowsMessage<Error>(HasSubstr(reason))) << body;
  }
}

TEST(Instructions, ThatAreMisusedFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"tex.1d.v4.s32.s32 {%r2, %r3, %r4, %r5}, [%d0, {%r0}];", "no texture or surface object"},
      {"mbarrier.init.b64 [%d0], 1;", "must be in shared memory"},
      {"mbarrier.init.shared.b64 [cells], 1; mbarrier.arrive.shared.b64 %d2, [cells], 2;", "more arrivals"},
      {"mov.u32 %r2, 24; cp.async.bulk.global.shared::cta.bulk_group [%d0], [cells], %r2;", "multiple of 16"},
      {"cp.async.bulk.global.shared::cta.bulk_group [%d0], [cells], 65536;", "past the"},
      {"cp.async.cg.shared.global [cells], [%d0+4], 16;", "not a multiple of 16"},
      {"atom.global.add.u64 %d2, [%d1], 1;", "not a multiple of 8"},
      {"mov.u64 %d2, 0; red.global.add.u32 [%d2], 1;", "null pointer"},
      {"setp.lt.u32 %p0, %r0, 5; @%p0 exit; wmma.load.a.sync.aligned.row.m8n8k4.f64 {%fd0}, [%d0];", "whole warp"},
  };
  for (const auto& [body, reason] : cases) {
    EXPECT_THAT([text = body] { testing::Rig(text, kShared).run(); }, ThrowsMessage<Fault>(HasSubstr(reason))) << body;
  }
}

TEST(Atomics, LoseNoUpdateBetweenHostThreads) {
  testing::Rig rig(
      "red.global.add.u32 [%d0], 1; red.global.add.f32 [%d0+4], 1.0; atom.global.inc.u32 %r2, [%d0+8], 999;"
      "and.b32 %r3, %r0, 1; mad.wide.u32 %d2, %r3, 4, %d0; red.global.add.u32 [%d2+12], 2;");
  rig.launch.grid = {4001};
  rig.options.threads = 4;
  constexpr std::uint32_t kThreads = 4001 * 32;
  EXPECT_THAT(rig.run(5), ::testing::ElementsAre(kThreads, std::bit_cast<std::uint32_t>(float{kThreads}),
                                                 kThreads % 1000, kThreads, kThreads));
}

}  // namespace
}  // namespace warpsim::exec
