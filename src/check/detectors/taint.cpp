#include "check/detectors/taint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "check/wording.hpp"

namespace warpsim::check {
namespace {

using ir::Opcode;

bool is_across_lanes(Opcode opcode) {
  return opcode == Opcode::Shfl || opcode == Opcode::Vote || opcode == Opcode::Match || opcode == Opcode::Redux;
}

/// Loads bring their own taint. A product of matrices has rows and columns that nobody wants, and is not followed.
bool passes_taint(Opcode opcode) {
  return opcode <= Opcode::Getctarank || opcode == Opcode::Tex || opcode == Opcode::Tld4 || opcode == Opcode::Suld;
}

/// A register goes by its number, and a word of a call's argument or result by its variable and offset.
constexpr std::uint64_t holder_in(std::uint32_t variable, std::uint32_t offset) {
  return (std::uint64_t{variable} + 1) << 32 | offset;
}

constexpr std::uint64_t kNoHolder = ~std::uint64_t{0};

std::uint64_t holder_of(const ir::Operand& operand) {
  if (operand.kind == ir::OperandKind::Variable) return holder_in(operand.index, operand.offset);
  return operand.is_register() ? operand.index : kNoHolder;
}

/// The lane that a shuffle reads from, as PTX defines it.
unsigned source_lane_of(const ir::Instruction& shuffle, const events::Warp& warp, unsigned lane) {
  const int own = static_cast<int>(lane);
  const int operand = warp.value_of(shuffle.sources[1], lane) % kWarpSize;
  const std::uint64_t control = warp.value_of(shuffle.sources[2], lane);
  const int segment = (control >> 8) % kWarpSize;
  const int limit = (own & segment) | (control % kWarpSize & ~segment);
  if (shuffle.has(ir::Modifier::Up)) return own - operand >= limit ? own - operand : own;

  int wanted = (own & segment) | (operand & ~segment);
  if (shuffle.has(ir::Modifier::Down)) wanted = own + operand;
  if (shuffle.has(ir::Modifier::Bfly)) wanted = own ^ operand;
  return wanted <= limit ? wanted : own;
}

}  // namespace

LaneMask WarpTaint::lanes_of(const ir::Operand& operand) const {
  const auto found = holders_.find(holder_of(operand));
  return found != holders_.end() ? found->second.lanes : 0;
}

const Taint* WarpTaint::find(const ir::Operand& operand, unsigned lane) const {
  const auto found = holders_.find(holder_of(operand));
  return found != holders_.end() && has_lane(found->second.lanes, lane) ? &found->second.taints[lane] : nullptr;
}

void WarpTaint::set(const events::Warp& warp, const ir::Operand& destination, unsigned lane, Taint taint) {
  if (destination.is_register()) taint.undefined &= low_bits(bits_of(destination.type));
  const std::uint64_t holder = holder_of(destination);
  if (taint.undefined == 0 || holder == kNoHolder) return clear(destination, lane_bit(lane));
  Holder& entry = holders_[holder];
  entry.lanes |= lane_bit(lane);
  entry.taints[lane] = taint;
  warp.traced = true;
}

void WarpTaint::clear(const ir::Operand& destination, LaneMask lanes) {
  const auto found = holders_.find(holder_of(destination));
  if (found == holders_.end()) return;
  found->second.lanes &= ~lanes;
  if (found->second.lanes == 0) holders_.erase(found);
}

Cause WarpTaint::used_at(Cause cause, const events::Site& site, unsigned lane) const {
  if (!cause.use) cause.use = scene_->place_of(site, lane);
  return cause;
}

void WarpTaint::on_instruction(const events::Site& arrival) {
  const ir::Instruction& instruction = scene_->instruction(arrival.pc);
  drop_dead(arrival);
  const events::Site site = instruction.guard ? pass_guard(arrival, *instruction.guard) : arrival;
  check_operands(site, instruction);

  if (instruction.has(ir::Modifier::CallFrame)) {
    pass_through_frame(site, instruction);
  } else if (instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Ret) {
    for (unsigned lane : EachLane(site.lanes)) pass_through_call(site, instruction, lane);
  } else if (!is_across_lanes(instruction.opcode)) {
    LaneMask tainted = 0;
    if (passes_taint(instruction.opcode)) {
      for (const ir::Operand& source : instruction.sources) tainted |= lanes_of(source) & site.lanes;
    }
    for (unsigned lane : EachLane(tainted)) compute(site, instruction, lane);
    for (const ir::Operand& destination : instruction.destinations) clear(destination, site.lanes & ~tainted);
  }
  site.warp->traced = !holders_.empty();
}

/// At the start of a basic block, so that tracing ends soon after the last use. A recursive function's registers are
/// put aside by a call and come back with its return, which is not followed.
void WarpTaint::drop_dead(const events::Site& site) {
  const ir::Kernel& kernel = scene_->kernel();
  const ir::BlockId block = kernel.block_of[site.pc];
  const ir::Function& function = kernel.function_at(site.pc);
  const bool returns = scene_->instruction(site.pc).opcode == Opcode::Ret;
  if (kernel.blocks[block].first_pc != site.pc && !returns) return;

  for (auto& [id, held] : holders_) {
    const bool is_own = id >= function.first_register && id < function.end_register;
    if (is_own && (returns || !scene_->facts.liveness().is_live_in(block, id))) held.lanes &= ~site.lanes;
  }
  std::erase_if(holders_, [&](const auto& entry) { return (entry.second.lanes & site.warp->alive) == 0; });
}

events::Site WarpTaint::pass_guard(events::Site site, const ir::Operand& guard) const {
  for (unsigned lane : EachLane(lanes_of(guard) & site.lanes)) report(find(guard, lane)->cause, site, lane);
  for (unsigned lane : EachLane(site.lanes)) {
    if (site.warp->value_of(guard, lane) == 0) site.lanes &= ~lane_bit(lane);
  }
  return site;
}

/// Reports the operands that have an effect however they were come by.
void WarpTaint::check_operands(const events::Site& site, const ir::Instruction& instruction) const {
  const auto check = [&](const ir::Operand& operand, LaneMask lanes, bool even_if_moved) {
    for (unsigned lane : EachLane(lanes_of(operand) & lanes)) {
      const Taint& taint = *find(operand, lane);
      if (even_if_moved || taint.cause.use || taint.undefined == low_bits(bits_of(operand.type))) {
        report(taint.cause, site, lane);
      }
    }
  };
  const Opcode opcode = instruction.opcode;
  const bool steers = opcode == Opcode::BrxIdx || opcode == Opcode::Call || opcode == Opcode::BarrierRed;
  const bool updates = opcode == Opcode::Atom || opcode == Opcode::Red || opcode == Opcode::Sured;
  for (const ir::Operand& source : instruction.sources) {
    if (!source.is_register()) continue;
    if (source.is_address || steers || updates) check(source, site.lanes, !updates || source.is_address);
  }
}

/// An argument or a result is followed if it is read in the pieces in which it was written.
void WarpTaint::pass_through_frame(const events::Site& site, const ir::Instruction& instruction) {
  ir::Operand word = instruction.sources[0];
  if (word.is_register()) word = {};
  const bool stores = instruction.opcode == Opcode::St;
  for (unsigned element = 0; element < instruction.vector_width; ++element) {
    const ir::Operand& from = stores ? instruction.sources[1 + element] : word;
    const ir::Operand& to = stores ? word : instruction.destinations[element];
    const LaneMask tainted = lanes_of(from) & site.lanes;
    clear(to, site.lanes & ~tainted);
    for (unsigned lane : EachLane(tainted)) {
      const Taint& taint = *find(from, lane);
      set(*site.warp, to, lane, {taint.undefined & low_bits(bits_of(instruction.type())), taint.cause});
    }
    word.offset += bytes_of(instruction.type());
  }
}

void WarpTaint::pass_through_call(const events::Site& site, const ir::Instruction& instruction, unsigned lane) {
  const ir::Kernel& kernel = scene_->kernel();
  const auto nth = [](const std::vector<std::uint32_t>& variables, std::size_t n) {
    return n < variables.size() ? std::optional(variables[n]) : std::nullopt;
  };
  if (instruction.opcode == Opcode::Ret) {
    const ir::Function& callee = kernel.function_at(site.pc);
    const auto& wanted = scene_->instruction(site.warp->call_at(site.warp->depth - 1, lane)).destinations;
    for (const std::uint32_t parameter : callee.parameters) move_variable(parameter, std::nullopt, lane);
    for (std::size_t n = 0; n < callee.results.size(); ++n) {
      move_variable(callee.results[n], n < wanted.size() ? std::optional(wanted[n].index) : std::nullopt, lane);
    }
    return;
  }
  const std::uint64_t address = site.warp->value_of(instruction.sources[0], lane);
  const auto callee = std::ranges::find(kernel.functions, address, &ir::Function::address);
  for (std::size_t n = 1; n < instruction.sources.size() && callee != kernel.functions.end(); ++n) {
    move_variable(instruction.sources[n].index, nth(callee->parameters, n - 1), lane);
  }
}

void WarpTaint::move_variable(std::uint32_t from, std::optional<std::uint32_t> to, unsigned lane) {
  const auto words_of = [&](std::uint32_t variable) {
    return std::ranges::subrange(holders_.lower_bound(holder_in(variable, 0)),
                                 holders_.lower_bound(holder_in(variable + 1, 0)));
  };
  std::vector<std::pair<std::uint32_t, Taint>> moved;
  for (auto& [holder, word] : words_of(from)) {
    if (has_lane(word.lanes, lane)) moved.emplace_back(holder - holder_in(from, 0), word.taints[lane]);
    word.lanes &= ~lane_bit(lane);
  }
  if (!to) return;
  for (auto& [holder, word] : words_of(*to)) word.lanes &= ~lane_bit(lane);
  for (const auto& [offset, taint] : moved) {
    Holder& word = holders_[holder_in(*to, offset)];
    word.lanes |= lane_bit(lane);
    word.taints[lane] = taint;
  }
}

void WarpTaint::compute(const events::Site& site, const ir::Instruction& instruction, unsigned lane) {
  const Taint* first = nullptr;
  sources_.clear();
  for (const ir::Operand& source : instruction.sources) {
    const Taint* taint = find(source, lane);
    const bool has_value = source.is_register() || source.is_immediate();
    // Nothing is concluded from the value of any other operand, if it is not zero.
    sources_.push_back(
        {has_value ? site.warp->value_of(source, lane) : ~std::uint64_t{0}, taint ? taint->undefined : 0});
    if (taint != nullptr && (first == nullptr || (taint->cause.use && !first->cause.use))) first = taint;
  }

  results_.clear();
  for (unsigned index = 0; index < instruction.destinations.size(); ++index) {
    const Outcome outcome = outcome_of(instruction, index, sources_);
    if (outcome.undefined == 0) {
      results_.emplace_back();
      continue;
    }
    const Cause& cause = (outcome.from ? find(instruction.sources[*outcome.from], lane) : first)->cause;
    results_.push_back({outcome.undefined, outcome.is_computed ? used_at(cause, site, lane) : cause});
  }
  for (unsigned index = 0; index < results_.size(); ++index) {
    set(*site.warp, instruction.destinations[index], lane, results_[index]);
  }
}

void WarpTaint::on_warp_sync(std::span<const events::Site> sites) {
  LaneMask present = 0;
  for (const events::Site& site : sites) present |= site.lanes;
  const Opcode opcode = scene_->instruction(sites.front().pc).opcode;
  if (opcode == Opcode::Shfl) {
    shuffle(sites, present);
  } else if (is_across_lanes(opcode) && !holders_.empty()) {
    reduce(sites);
  }
}

void WarpTaint::shuffle(std::span<const events::Site> sites, LaneMask present) {
  std::array<Taint, kWarpSize> offered{};
  for (const events::Site& site : sites) {
    const ir::Operand& value = scene_->instruction(site.pc).sources[0];
    for (unsigned lane : EachLane(lanes_of(value) & site.lanes)) offered[lane] = *find(value, lane);
  }
  for (const events::Site& site : sites) {
    const ir::Instruction& instruction = scene_->instruction(site.pc);
    if (instruction.opcode != Opcode::Shfl) continue;
    for (unsigned lane : EachLane(site.lanes)) {
      const unsigned from = source_lane_of(instruction, *site.warp, lane);
      const Cause absence{.source = scene_->place_of(site, lane),
                          .is_shuffle = true,
                          .thread = site.warp->index * kWarpSize + lane,
                          .address = from};
      set(*site.warp, instruction.destinations[0], lane, has_lane(present, from) ? offered[from] : Taint{~0U, absence});
    }
    if (instruction.destinations.size() > 1) clear(instruction.destinations[1], site.lanes);
  }
}

/// A ballot or a match has a bit for each lane. Any other vote or reduction is spoilt by one lane of its mask.
void WarpTaint::reduce(std::span<const events::Site> sites) {
  for (const events::Site& site : sites) {
    const ir::Instruction& instruction = scene_->instruction(site.pc);
    const ir::Operand& operand = instruction.sources[0];
    const LaneMask tainted = lanes_of(operand) & site.lanes;
    const Cause cause =
        tainted != 0 ? used_at(find(operand, first_lane(tainted))->cause, site, first_lane(tainted)) : Cause{};

    for (const ir::Operand& destination : instruction.destinations) clear(destination, site.lanes);
    if (tainted == 0) continue;
    for (unsigned lane : EachLane(site.lanes)) {
      const bool has_mask = instruction.sources.size() > 1;
      const LaneMask spoilers =
          tainted & (has_mask ? site.warp->value_of(instruction.sources.back(), lane) : kAllLanes);
      const bool has_bit_each = instruction.has(ir::Modifier::Ballot) || instruction.opcode == Opcode::Match;
      set(*site.warp, instruction.destinations[0], lane, {has_bit_each || spoilers == 0 ? spoilers : ~0U, cause});
    }
  }
}

void WarpTaint::report(const Cause& cause, const events::Site& site, unsigned lane) const {
  const Scene& scene = *scene_;
  if (cause.space != ir::Space::Global && scene.facts.idioms().is_library_code(cause.source)) return;
  const ir::Pc use = *used_at(cause, site, lane).use;
  const auto kind = cause.is_shuffle ? results::FindingKind::Barrier : results::FindingKind::Uninitialized;

  scene.process.reporter.report(scene.key(kind, cause.source), 1, [&] {
    const auto source = [&](std::string action) {
      return scene.location(cause.source, std::move(action), site.warp->block->index, cause.thread);
    };
    if (cause.is_shuffle) {
      return scene.finding(
          fmt::format("a shuffle reads from lane {}, which takes no part, and the result is used", cause.address),
          {source("shuffle")},
          "let all the lanes take part, with a neutral value, or discard what comes from those that do not");
    }
    results::Finding finding = scene.finding("", {source("read")}, "");
    if (scene.instruction(use).location.line != scene.instruction(cause.source).location.line) {
      const unsigned thread = site.warp->index * kWarpSize + lane;
      finding.locations.insert(finding.locations.begin(), scene.location(use, "used", site.warp->block->index, thread));
    }
    scene.name_memory(finding, cause.space, cause.address);
    finding.message =
        fmt::format("use of an uninitialised value from {}",
                    finding.memory ? noun_for(*finding.memory) : fmt::format("{} memory", name_of(cause.space)));
    finding.help =
        cause.space == ir::Space::Global
            ? "cudaMalloc does not clear memory: set these bytes first (cudaMemset and cudaMemcpy count in bytes)"
            : fmt::format("{} memory starts with no value: write these bytes first", name_of(cause.space));
    return finding;
  });
}

}  // namespace warpsim::check
