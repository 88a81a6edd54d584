#include "timing/memory/cached/cached_memory.hpp"

#include <algorithm>
#include <bit>

#include "base/rounding.hpp"
#include "ir/instruction.hpp"

namespace warpsim::timing {
namespace {

using events::AccessKind;

/// A load that must see other SMs' writes, or that asks not to be cached near the SM.
bool bypasses_l1(const MemoryRequest& request) {
  if (request.local || request.instruction == nullptr) return false;
  const ir::Instruction& load = *request.instruction;
  return (load.order != ir::Order::Weak && load.scope != ir::Scope::Cta) || load.has(ir::Modifier::Cg) ||
         load.has(ir::Modifier::Cv) || load.has(ir::Modifier::L1NoAllocate) ||
         (load.opcode >= ir::Opcode::CpAsyncBulk && load.opcode <= ir::Opcode::CpAsyncBulkTensor);
}

SectorCache::Line& claim_clean(SectorCache& l1, std::uint64_t line) {
  return l1.claim(line, [](const SectorCache::Line& /*victim*/) {});
}

}  // namespace

CachedMemory::CachedMemory(const gpu::Card& card)
    : MemorySystem(card),
      card_(card),
      timing_(card_.timing->l1),
      request_time_(ticks_of(timing_.request_cycles)),
      receive_time_(ticks_of(timing_.receive_sector_cycles)),
      send_time_(ticks_of(timing_.send_sector_cycles)),
      shortest_write_(ticks_of(timing_.shortest_write_cycles)),
      ports_(card.sms()),
      l2_(card) {}

void CachedMemory::start_launch(std::optional<results::Cause> /*without*/, std::uint64_t shared_bytes) {
  const auto holds_it = [&](std::uint32_t kilobytes) { return kilobytes * std::uint64_t{1024} >= shared_bytes; };
  const auto carve_out = std::ranges::find_if(timing_.carve_outs, holds_it);
  const std::uint64_t taken = carve_out != timing_.carve_outs.end() ? *carve_out * std::uint64_t{1024} : shared_bytes;
  const std::uint64_t l1_bytes = timing_.bytes - std::min<std::uint64_t>(taken, timing_.bytes);

  // Nothing keeps L1s coherent, so they are emptied between launches, even if the L2 stays warm.
  for (std::uint32_t sm = 0; sm < ports_.size(); ++sm) {
    ports_[sm] = {.l1 = SectorCache(l1_bytes, timing_.ways),
                  .half = sm / card_.chip.sms_per_tpc % card_.timing->l2.halves,
                  .writes = std::vector<PendingWrite>(timing_.merge_lines)};
  }
  room_at_.assign(card_.sms(), {});
  l2_.start_launch();
  l1_use_ = {};
  drained_ = {};
}

void CachedMemory::group_by_line(std::span<const Transaction> sectors) {
  lines_.clear();
  std::uint64_t seen = 0;  // a bit for each line, roughly: if it is clear there is no need to search
  for (const Transaction sector : sectors) {
    const std::uint64_t line = sector.address / kLineBytes;
    const std::uint64_t bit = std::uint64_t{1} << (line ^ line >> 6) % 64;
    const Sectors mask = ((1U << sector.bytes / kSectorBytes) - 1) << sector.address / kSectorBytes % kSectorsPerLine;
    const auto known =
        (seen & bit) == 0 ? lines_.rend() : std::ranges::find(lines_.rbegin(), lines_.rend(), line, &LineAccess::line);
    (known == lines_.rend() ? lines_.emplace_back(LineAccess{line}) : *known).sectors |= mask;
    seen |= bit;
  }
}

Ticks CachedMemory::send(Port& port, Ticks length, Cycles now) const {
  return port.sends_from = std::max<Ticks>(port.sends_from, now) + length;
}

/// When the answer to a request is back. A port sends in order, so a request that finds a full queue holds up the rest.
Ticks CachedMemory::arrive(Port& port, Ticks sent, L2::Answer answer, int sectors, Cycles now) {
  port.sends_from = std::max(port.sends_from, answer.accepted - Cycles(timing_.queue_cycles));
  port.receives_from = std::max<Ticks>(port.receives_from, now) + receive_time_ * sectors;
  const Ticks slowest = std::max({answer.accepted, sent, port.receives_from});
  drained_ = std::max(drained_, slowest);
  return std::max(answer.arrival, slowest + l2_.hit_latency());
}

Ticks CachedMemory::fetch(Port& port, LineAccess access, Cycles now) {
  l1_use_.misses += access.count();
  const Ticks sent = send(port, request_time_, now);
  return arrive(port, sent, l2_.read(port.half, access, now), access.count(), now);
}

Ticks CachedMemory::load(Port& port, LineAccess access, Cycles now) {
  SectorCache::Line& line = claim_clean(port.l1, access.line);
  const Sectors missing = access.sectors & ~line.present;
  l1_use_.hits += std::popcount(access.sectors & ~missing);
  if (missing != 0) line.expect(missing, whole_cycles(fetch(port, {access.line, missing}, now)), now);
  return line.ready(access.sectors);
}

/// A write to sectors that another is still waiting to send goes with that one.
Ticks CachedMemory::store(Port& port, LineAccess access, std::uint32_t words_each, Cycles now) {
  const bool whole = words_each >= kWordsPerSector;
  claim_clean(port.l1, access.line).present |= whole ? access.sectors : 0;
  const auto takes_it = [&](const PendingWrite& write) {
    return write.access.line == access.line && (access.sectors & ~write.access.sectors) == 0 && write.leaves > now;
  };
  if (const auto pending = std::ranges::find_if(port.writes, takes_it); pending != port.writes.end()) {
    l2_.add_words(access, words_each, now);
    return pending->leaves + l2_.hit_latency();
  }
  const Ticks sent = send(port, std::max(shortest_write_, send_time_ * access.count()), now);
  const Ticks done = arrive(port, sent, l2_.write(port.half, access, words_each, now), 0, now);
  port.writes[port.oldest_write] = {access, port.sends_from + Cycles(timing_.merge_cycles)};
  if (++port.oldest_write == port.writes.size()) port.oldest_write = 0;
  return done;
}

Ticks CachedMemory::update(Port& port, LineAccess access, std::uint32_t turns, Cycles now) {
  const Ticks sent = send(port, std::max(shortest_write_, send_time_ * turns), now);
  return arrive(port, sent, l2_.update(port.half, access, turns, now), access.count(), now);
}

Cycles CachedMemory::access(const MemoryRequest& request, Cycles now) {
  if (request.transactions.empty()) return now;
  Port& port = ports_[request.sm];
  group_by_line(request.transactions);
  const std::uint32_t words_each =
      divide_up<std::size_t>(request.lanes * request.lane_bytes, 4 * request.transactions.size());
  const bool bypasses = request.kind == AccessKind::Load && bypasses_l1(request);
  // Lanes on one word take turns. Which line has them is not known, so the turns are shared out.
  const std::uint32_t repeats = (request.kind == AccessKind::Atomic ? request.turns - 1 : 0) / lines_.size();

  Ticks over = now;
  for (const LineAccess line : lines_) {
    if (request.kind == AccessKind::Load) {
      over = std::max(over, bypasses ? fetch(port, line, now) : load(port, line, now));
    } else if (request.kind == AccessKind::Store) {
      over = std::max(over, store(port, line, words_each, now));
    } else {
      over = std::max(over, update(port, line, line.count() + repeats, now));
    }
  }
  room_at_[request.sm] = whole_cycles(port.sends_from) - Cycles(timing_.backlog_cycles);
  return whole_cycles(over) + Cycles(timing_.latency);
}

Cycles CachedMemory::read_texels(std::uint32_t sm, std::uint64_t address, Cycles now) {
  const LineAccess access{address / kLineBytes, 1U << address / kSectorBytes % kSectorsPerLine};
  return whole_cycles(std::max<Ticks>(now, load(ports_[sm], access, now))) + Cycles(card_.timing->texture.l1.latency);
}

void CachedMemory::report(results::LaunchProfile& profile) const {
  profile.l1 = l1_use_;
  l2_.report(profile);
}

}  // namespace warpsim::timing
