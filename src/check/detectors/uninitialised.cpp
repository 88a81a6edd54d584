#include "check/detectors/uninitialised.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace warpsim::check {
namespace {

using events::AccessKind;
using ir::Opcode;

/// More local memory than any card gives a thread. The engine refuses an address beyond its own limit.
constexpr std::uint64_t kMostLocalBytes = 1 << 20;

/// Names a word of a block's shared memory, or of one thread's local memory.
std::uint64_t word_key(const events::Access& access, unsigned lane, unsigned byte) {
  const std::uint64_t owner = access.space == ir::Space::Local ? access.site.warp->index * kWarpSize + lane + 1 : 0;
  return owner << 32 | (access.addresses[lane] + byte) / 4;
}

bool stays_in_block(const events::Access& access) {
  return access.space == ir::Space::Local ||
         (access.space == ir::Space::Shared && access.owner == access.site.warp->block);
}

}  // namespace

void UninitialisedDetector::on_block_start(const events::Block& block) {
  if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
  BlockState& state = blocks_[block.slot];
  state.warps.clear();
  if (!state.causes.empty()) state.causes.clear();
}

UninitialisedDetector::WarpState& UninitialisedDetector::state_of(const events::Warp& warp) {
  std::vector<WarpState>& warps = blocks_[warp.block->slot].warps;
  if (warp.index >= warps.size()) warps.resize(warp.index + 1, {WarpTaint(scene_)});
  return warps[warp.index];
}

void UninitialisedDetector::on_local_access(const events::Access& access, const AccessFacts& facts, LaneMask lanes) {
  const events::Warp& warp = *access.site.warp;
  if (scene_.facts.has_unseen_writes()) return;
  std::vector<LaneMask>& written = state_of(warp).local_written;
  const auto bytes_at = [&](std::uint64_t address, std::uint64_t count) {
    if (written.size() < address + count) written.resize(address + count);
    return std::span(written).subspan(address, count);
  };

  // A call writes its callee's parameters unobserved, and the callee may take their addresses.
  if (warp.depth != 0) {
    const ir::Function& function = scene_.kernel().function_at(access.site.pc);
    for (const std::uint32_t parameter : function.parameters) {
      const ir::Variable& variable = scene_.kernel().variables[parameter];
      for (LaneMask& byte : bytes_at(warp.frame + variable.offset, variable.bytes)) byte |= lanes;
    }
  }

  if (facts.is_call_frame) return;  // the taint of arguments and results is the warp's

  LaneMask unwritten = 0;
  for (LaneMask rest = lanes; rest != 0;) {
    const std::uint64_t address = access.addresses[first_lane(rest)];
    LaneMask alike = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) alike |= access.addresses[lane] == address ? lane_bit(lane) : 0;
    alike &= rest;
    rest &= ~alike;
    if (address >= kMostLocalBytes) return;
    for (LaneMask& byte : bytes_at(address, access.size)) {
      if (access.kind == AccessKind::Load) unwritten |= alike & ~byte;
      if (access.kind != AccessKind::Load) byte |= alike;
    }
  }
  if (unwritten != 0) read_unwritten(access, unwritten, {});
  if (access.kind == AccessKind::Store && warp.traced) write_tainted(access, lanes, {});
}

/// A bit for each byte of the lane's access, up to the end of its first line.
ByteMask UninitialisedDetector::unwritten_bytes(const events::Access& access, unsigned lane, const Target& target) {
  const std::uint64_t address = access.addresses[lane];
  if (target.shadow != nullptr) {
    return ~target.shadow->line_at(address).written >> address % kLineBytes & low_bits(access.size);
  }
  const std::vector<LaneMask>& written = state_of(*access.site.warp).local_written;
  ByteMask unwritten = 0;
  for (unsigned byte = 0; byte < std::min(access.size, kLineBytes); ++byte) {
    if (!has_lane(written[address + byte], lane)) unwritten |= ByteMask{1} << byte;
  }
  return unwritten;
}

void UninitialisedDetector::mark_unwritten(const events::Access& access, unsigned lane, const Target& target,
                                           unsigned byte) {
  const std::uint64_t address = access.addresses[lane] + byte;
  if (target.shadow != nullptr) {
    target.shadow->line_at(address).written &= ~byte_range(address % kLineBytes, 1);
  } else {
    state_of(*access.site.warp).local_written[address] &= ~lane_bit(lane);
  }
}

Cause UninitialisedDetector::cause_of(const events::Access& access, unsigned lane, unsigned byte) {
  const events::Warp& warp = *access.site.warp;
  const auto& causes = blocks_[warp.block->slot].causes;
  const auto stored = stays_in_block(access) ? causes.find(word_key(access, lane, byte)) : causes.end();
  if (stored != causes.end()) return stored->second;
  return {.source = scene_.place_of(access.site, lane),
          .thread = warp.index * kWarpSize + lane,
          .space = access.space,
          .address = access.addresses[lane] + byte};
}

void UninitialisedDetector::read_unwritten(const events::Access& access, LaneMask lanes, const Target& target) {
  const ir::Instruction& instruction = scene_.instruction(access.site.pc);
  const bool may_initialise =
      instruction.operation == ir::Operation::Exch || instruction.operation == ir::Operation::And;
  const bool updates = access.kind == AccessKind::Atomic && !may_initialise;
  LaneMask void_lanes = 0;
  for (unsigned lane : EachLane(lanes)) {
    const ByteMask unwritten = unwritten_bytes(access, lane, target);
    if (unwritten == low_bits(access.size)) void_lanes |= lane_bit(lane);
    if (instruction.opcode == Opcode::Ld && unwritten != 0) taint_destinations(access, lane, unwritten);
  }

  // An atomic on a word that is partly written stands for one on its narrower part. A matrix may have unused rows.
  const bool is_void_matrix = instruction.opcode == Opcode::WmmaLoad && target.region != nullptr &&
                              void_lanes == kAllLanes && instruction.has(ir::Modifier::MatrixC);
  for (unsigned lane : EachLane(updates || is_void_matrix ? void_lanes : 0)) {
    state_of(*access.site.warp).taint.report(cause_of(access, lane, 0), access.site, lane);
  }
  if (instruction.opcode == Opcode::CpAsync) unwritten_copies_ |= void_lanes;
}

void UninitialisedDetector::taint_destinations(const events::Access& access, unsigned lane, ByteMask unwritten) {
  const ir::Instruction& load = scene_.instruction(access.site.pc);
  const unsigned element_bytes = bytes_of(load.type());
  if (element_bytes > sizeof(std::uint64_t)) return;

  for (unsigned element = 0; element < load.destinations.size(); ++element) {
    const ByteMask bytes = unwritten >> element * element_bytes & low_bits(element_bytes);
    if (bytes == 0) continue;
    std::uint64_t undefined = 0;
    for (unsigned byte : EachLane(bytes)) undefined |= std::uint64_t{0xFF} << 8 * byte;
    if (is_signed(load.type()) && bytes >> (element_bytes - 1) != 0) undefined |= ~low_bits(8 * element_bytes);
    const Cause cause = cause_of(access, lane, element * element_bytes + std::countr_zero(bytes));
    state_of(*access.site.warp).taint.set(*access.site.warp, load.destinations[element], lane, {undefined, cause});
  }
}

void UninitialisedDetector::write_tainted(const events::Access& access, LaneMask lanes, const Target& target) {
  const ir::Instruction& store = scene_.instruction(access.site.pc);
  const LaneMask unwritten_copies = std::exchange(unwritten_copies_, 0);
  for (unsigned lane : EachLane(store.opcode == Opcode::CpAsync ? unwritten_copies & lanes : 0)) {
    for (unsigned byte = 0; byte < access.size; ++byte) mark_unwritten(access, lane, target, byte);
  }
  if (store.opcode != Opcode::St) return;

  const WarpTaint& taint = state_of(*access.site.warp).taint;
  for (unsigned element = 0; element < store.vector_width; ++element) {
    const ir::Operand& value = store.sources[1 + element];
    for (unsigned lane : EachLane(taint.lanes_of(value) & lanes)) {
      store_taint(access, lane, target, element, *taint.find(value, lane));
    }
  }
}

void UninitialisedDetector::store_taint(const events::Access& access, unsigned lane, const Target& target,
                                        unsigned element, const Taint& taint) {
  const ir::Instruction& store = scene_.instruction(access.site.pc);
  const unsigned element_bytes = bytes_of(store.type());
  if (element_bytes > sizeof(std::uint64_t) || (taint.undefined & low_bits(8 * element_bytes)) == 0) return;

  if ((taint.cause.use || taint.cause.is_shuffle) && !stays_in_block(access)) {
    return state_of(*access.site.warp).taint.report(taint.cause, access.site, lane);
  }

  // A byte of which any bit is defined counts as written, for the sake of bit-fields.
  for (unsigned byte = 0; byte < element_bytes; ++byte) {
    if ((taint.undefined >> 8 * byte & 0xFF) != 0xFF) continue;
    const unsigned offset = element * element_bytes + byte;
    mark_unwritten(access, lane, target, offset);
    if (stays_in_block(access))
      blocks_[access.site.warp->block->slot].causes[word_key(access, lane, offset)] = taint.cause;
  }
}

}  // namespace warpsim::check
