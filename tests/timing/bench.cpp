#include "timing/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "exec/launch.hpp"
#include "exec/services.hpp"
#include "exec/texture.hpp"
#include "gpu/load.hpp"
#include "lower/kernel.hpp"
#include "memory/address_space.hpp"
#include "support/kernels.hpp"

namespace warpsim::timing {
namespace {

constexpr std::uint32_t kBufferBytes = 64 << 20;
constexpr std::uint32_t kWordsKept = 4096;

// The last store never happens, but no compiler can know that.
constexpr std::string_view kPrologue = R"(
  ld.param.u64 %d0, [buffer]; ld.param.u64 %d1, [texture];
  mov.u32 %r0, %tid.x; mov.u32 %r1, %ctaid.x; mov.u32 %r3, %ntid.x; mad.lo.u32 %r2, %r1, %r3, %r0;
  mov.u32 %r9, 0; mov.b32 %f1, %r0; mov.b32 %f2, %r0; mov.b32 %f3, %r0; mov.b32 %f4, %r0;)";
constexpr std::string_view kEpilogue = R"(
  setp.eq.u32 %p9, %r0, 9999; @%p9 st.global.v4.f32 [%d0], {%f1, %f2, %f3, %f4}; @%p9 st.global.u32 [%d0], %r9;)";

class OneTexture final : public exec::Services {
 public:
  explicit OneTexture(std::uint64_t address)
      : texture_{.levels = {{.address = address, .width = kBufferBytes / 4, .row_bytes = kBufferBytes}}} {}

  bool call(const exec::ExternalCall& /*call*/) override { return true; }
  const exec::Texture* texture(std::uint64_t /*handle*/) const override { return &texture_; }
  bool others_may_write(std::uint64_t /*address*/) const override { return false; }

 private:
  exec::Texture texture_;
};

}  // namespace

results::OperationCounts Outcome::total(results::Role role) const {
  results::OperationCounts sum;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    if (listing->operations[index].role != role) continue;
    const results::OperationCounts& each = operations[index];
    sum.issues += each.issues;
    sum.splits += each.splits;
    sum.transactions += each.transactions;
    sum.fewest_transactions += each.fewest_transactions;
    sum.bytes_moved += each.bytes_moved;
    sum.lanes_watched += each.lanes_watched;
    sum.lanes_rereading += each.lanes_rereading;
  }
  return sum;
}

std::uint64_t Outcome::issues() const {
  std::uint64_t sum = 0;
  for (const results::OperationCounts& each : operations) sum += each.issues;
  return sum;
}

unsigned Outcome::most_resident_blocks() const {
  unsigned most = 0;
  for (const results::BlockSpan& starting : block_spans) {
    const auto is_there = [&](const results::BlockSpan& span) {
      return span.sm == 0 && span.begin <= starting.begin && starting.begin < std::ranges::max(span.warp_ends);
    };
    most = std::max<unsigned>(most, std::ranges::count_if(block_spans, is_there));
  }
  return most;
}

Outcome run(const Bench& bench) {
  const gpu::Card card = gpu::load_card(bench.card, bench.set);
  const auto kernel =
      testing::kernel_from_body(fmt::format("{}{}{}", kPrologue, bench.body, kEpilogue),
                                ".param .u64 buffer, .param .u64 texture", ".extern .shared .align 16 .b8 tile[];");
  memory::AddressSpace memory;
  const std::array<std::uint64_t, 2> parameters{memory.allocate(kBufferBytes), 1};
  OneTexture services(parameters[0]);
  const exec::Program program(*kernel, {});
  const exec::Launch launch{.program = &program,
                            .grid = {bench.blocks},
                            .block = {bench.threads},
                            .cluster = {bench.cluster},
                            .dynamic_shared_bytes = bench.shared_bytes,
                            .parameters = std::as_bytes(std::span(parameters)),
                            .memory = &memory,
                            .services = &services};
  Outcome outcome{simulate(launch, lower::lower(*kernel, card), card, bench.options)};
  const auto* words = memory::host_pointer<std::uint32_t>(parameters[0]);
  outcome.words.assign(words, words + kWordsKept);
  return outcome;
}

Bench with(Bench bench, const std::string& setting) {
  bench.set.push_back(setting);
  return bench;
}

Bench without(Bench bench, results::Cause cause) {
  bench.options.without = cause;
  return bench;
}

std::string repeat(const std::string& statements, unsigned times) {
  std::string all;
  for (unsigned time = 0; time < times; ++time) all += "{" + statements + "}\n";
  return all;
}

std::string loop(const std::string& statements, unsigned rounds) {
  return fmt::format("{{ mov.u32 %r8, 0; again: {} add.u32 %r8, %r8, 1; setp.lt.u32 %p8, %r8, {}; @%p8 bra again; }}",
                     statements, rounds);
}

double cycles_each(Bench bench) {
  constexpr unsigned kCopies = 16;
  constexpr unsigned kRounds = 16;
  const std::string body = bench.body;
  const auto cycles = [&](unsigned copies, unsigned rounds) {
    bench.body = loop(repeat(body, copies), rounds);
    return static_cast<double>(run(bench).cycles);
  };
  // One difference takes away the start and the cold caches, the other the loop's own instructions.
  const auto warm = [&](unsigned copies) { return cycles(copies, 2 * kRounds) - cycles(copies, kRounds); };
  return (warm(2 * kCopies) - warm(kCopies)) / (kCopies * kRounds);
}

std::string address_of_word(const std::string& index, unsigned stride, unsigned offset) {
  return fmt::format("mad.wide.u32 %d2, {}, {}, %d0; add.u64 %d2, %d2, {};", index, 4 * stride, 4 * offset);
}

}  // namespace warpsim::timing
