// Compiled code against the interpreter. WARPSIM_RANDOM_KERNELS asks for more kernels than the usual few.

#include "jit/jit.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <future>

#include "base/files.hpp"
#include "base/text.hpp"
#include "exec/fault.hpp"
#include "jit/compiler.hpp"
#include "jit/disk_cache.hpp"
#include "jit/random_kernel.hpp"
#include "support/rig.hpp"
#include "support/scratch_folder.hpp"

#ifdef __SANITIZE_ADDRESS__
/// GCC 12's leak checker guesses the bounds of a loaded library's thread-local storage, and now and then crashes on
/// them.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() { return "intercept_tls_get_addr=0"; }
#endif

namespace warpsim::jit {
namespace {

using exec::CpuLevel;
using testing::Rig;

enum class Engine : bool { Interpreter, Jit };

bool has_code(const exec::Accelerator& accelerator) {
  return std::ranges::any_of(accelerator.entries, [](const auto& entry) { return entry != nullptr; });
}

class Jit : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    static const ScratchFolder cache;
    setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  }

  /// A region may still be on its way into the cache, whose folder is about to be removed.
  void TearDown() override {
    const auto drained = std::make_shared<std::promise<void>>();
    in_background([drained] { drained->set_value(); });
    drained->get_future().wait();
  }

  /// All of memory afterwards, or the fault's message.
  static std::variant<std::vector<std::uint32_t>, std::string> outcome(std::string_view body, Dim3 block, Engine engine,
                                                                       CpuLevel level = exec::host_cpu_level()) {
    Rig rig(body, "", level);
    constexpr std::array<std::uint32_t, 7> kInputs{0, 0x3f800000, 0x80000001, 0xffc00001, 0xc2f6e979, 0x7f800000, 17};
    for (std::size_t n = 0; n < 2048; ++n) rig.words()[n] = kInputs[n * n / 3 % kInputs.size()];
    rig.launch.grid = {2};
    rig.launch.block = block;
    const std::unique_ptr<exec::Accelerator> accelerator = accelerator_for(*rig.launch.program, Policy::Always);
    if (engine == Engine::Jit) rig.options.accelerator = accelerator.get();
    try {
      std::vector<std::uint32_t> words = rig.run(Rig::kWords);
      EXPECT_EQ(has_code(*accelerator), engine == Engine::Jit);
      return words;
    } catch (const exec::Fault& fault) {
      return fault.what();
    }
  }
};

TEST_F(Jit, RandomKernelsGiveTheInterpretersBitsAtEveryCpuLevel) {
  const char* asked = std::getenv("WARPSIM_RANDOM_KERNELS");
  const unsigned count = asked != nullptr ? std::stoul(asked) : 12;
  constexpr std::array<Dim3, 4> kBlocks{{{64}, {16, 4}, {40}, {8, 5}}};
  for (unsigned seed = 1; seed <= count; ++seed) {
    const testing::RandomKernel kernel(seed);
    const Dim3 block = kBlocks[seed % kBlocks.size()];
    const auto level = std::min(static_cast<CpuLevel>(seed % 8 == 0 ? 0 : 1 + seed % 3 % 2), exec::host_cpu_level());
    const auto expected = outcome(kernel.text(), block, Engine::Interpreter, CpuLevel::Baseline);
    ASSERT_EQ(expected.index(), 0) << std::get<1>(expected);
    ASSERT_TRUE(outcome(kernel.text(), block, Engine::Interpreter, level) == expected) << "seed " << seed;
    ASSERT_TRUE(outcome(kernel.text(), block, Engine::Jit, level) == expected) << "seed " << seed << '\n'
                                                                               << kernel.text();
  }
}

TEST_F(Jit, FaultsAndDeadlocksAreTheInterpreters) {
  for (const std::string_view body : {
           "ld.global.u32 %r2, [%d1+2]; st.global.u32 [%d1], %r2;",
           ".shared .u32 a[64]; shl.b32 %r2, %r0, 2; st.shared.u32 [a], 1; st.shared.u32 [%r2+4], 1;",
           "sub.u32 %r2, %r0, 1; mad.wide.u32 %d2, %r2, 4, 0; ld.global.u32 %r3, [%d2+4];",
           "mul.wide.u32 %d2, %r0, 4096; atom.global.add.u32 %r2, [%d2], 1;",
           "setp.lt.u32 %p0, %r0, 5; LOOP: @%p0 bra LOOP;",
           "setp.lt.u32 %p0, %r0, 5; @%p0 bra END; ld.global.u32 %r2, [%d1+2]; END: st.global.u32 [%d1], %r2;",
       }) {
    const auto expected = outcome(body, {64}, Engine::Interpreter);
    EXPECT_EQ(expected.index(), 1) << body;
    EXPECT_EQ(outcome(body, {64}, Engine::Jit), expected);
  }
}

TEST_F(Jit, AnIndexThatWrapsRoundIsWidenedLaneByLane) {
  constexpr std::string_view kBody =
      "sub.u32 %r2, %r0, 3; cvt.u64.u32 %d2, %r2; mad.wide.u32 %d3, %r1, 8, %d0; st.global.u64 [%d3], %d2;";
  EXPECT_EQ(outcome(kBody, {64}, Engine::Jit), outcome(kBody, {64}, Engine::Interpreter));
}

TEST_F(Jit, LanesThatHavePartedAreHandedBackAsGroups) {
  // The index wraps round among the lanes that take the inner branch, which compiled code leaves to the interpreter.
  constexpr std::string_view kBody = R"(
      mov.u64 %d2, 7; setp.gt.u32 %p0, %r0, 20; setp.eq.u32 %p1, %r0, 1; @%p0 bra OUTER;
      add.u64 %d2, %d2, 1; @%p1 bra INNER;
      sub.u32 %r2, %r0, 3; cvt.u64.u32 %d2, %r2;
      INNER: add.u64 %d2, %d2, 100;
      OUTER: activemask.b32 %r2; cvt.u64.u32 %d3, %r2; mad.lo.u64 %d2, %d2, 3, %d3;
      mad.wide.u32 %d3, %r1, 8, %d0; st.global.u64 [%d3], %d2;)";
  EXPECT_EQ(outcome(kBody, {64}, Engine::Jit), outcome(kBody, {64}, Engine::Interpreter));
}

TEST_F(Jit, AWayThatNoLaneTakesTouchesNoMemory) {
  constexpr std::string_view kBody = R"(
      mov.u64 %d2, 0; mov.u32 %r2, 1; setp.gt.u32 %p0, %r0, 20; setp.lt.u32 %p1, %r0, 25; @%p0 bra END;
      @%p1 bra END; ld.global.u32 %r2, [%d2]; st.global.u32 [%d2], %r2;
      END: st.global.u32 [%d1], %r2;)";
  const auto expected = outcome(kBody, {64}, Engine::Interpreter);
  EXPECT_EQ(expected.index(), 0);
  EXPECT_EQ(outcome(kBody, {64}, Engine::Jit), expected);
}

TEST_F(Jit, AHotLoopIsCompiledInTheBackgroundAndItsResultStays) {
  Rig rig(R"(mov.u32 %r2, 0; mov.u32 %r3, 0;
       LOOP: add.u32 %r2, %r2, %r0; add.u32 %r3, %r3, 1; setp.lt.u32 %p0, %r3, 1000; @%p0 bra LOOP;
             st.global.u32 [%d1], %r2;)");
  const std::unique_ptr<exec::Accelerator> accelerator = accelerator_for(*rig.launch.program, Policy::WhenHot);
  rig.options.accelerator = accelerator.get();
  const auto expected = testing::tabulate(32, [](unsigned n) { return 1000 * n; });
  while (!has_code(*accelerator)) ASSERT_EQ(rig.run(), expected);
  EXPECT_EQ(rig.run(), expected);
}

TEST(DiskCache, ADamagedEntryOrAnotherKeysIsAbsent) {
  const ScratchFolder folder;
  const DiskCache cache(folder / "jit");
  const std::string key = digest("region");
  cache.keep(key, "object");
  EXPECT_EQ(cache.find(key), "object");
  EXPECT_EQ(cache.find(key.substr(0, 31) + "x"), std::nullopt);

  const std::filesystem::path entry = *std::filesystem::directory_iterator(folder / "jit");
  const std::string whole = read_file(entry);
  for (const std::string& damaged :
       {whole.substr(0, whole.size() - 1), whole.substr(0, 5), std::string(), whole + "x"}) {
    write_file(entry, damaged);
    EXPECT_EQ(cache.find(key), std::nullopt);
  }
}

TEST(DiskCache, AFolderThatCannotBeMadeKeepsNothing) {
  const DiskCache cache("/dev/null/jit");
  cache.keep(digest("region"), "object");
  EXPECT_EQ(cache.find(digest("region")), std::nullopt);
}

}  // namespace
}  // namespace warpsim::jit
