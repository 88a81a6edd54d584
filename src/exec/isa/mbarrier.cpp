#include "exec/isa/mbarrier.hpp"

namespace warpsim::exec::isa {

using events::MbarrierAction;

namespace {

SharedPlace find(const Step& step, WarpState& warp, unsigned lane, ir::Space space, U64 address) {
  AddressRow addresses;
  addresses.fill(address);
  const Request request{.kind = events::AccessKind::Atomic, .space = space, .size = sizeof(U64), .told = false};
  if (locate(step, warp, lane_bit(lane), addresses, request).global != 0) {
    raise(FaultKind::InvalidAddressSpace, step, warp, lane, "an mbarrier must be in shared memory");
  }
  return shared_place(warp, space, address);
}

}  // namespace

Mbarrier::Mbarrier(const Step& step, WarpState& warp, unsigned lane, ir::Space space, U64 address)
    : step_(step), warp_(warp), lane_(lane), place_(find(step, warp, lane, space, address)) {}

Mbarrier::State Mbarrier::state() const {
  State state;
  std::memcpy(&state, &place_.owner->shared[place_.offset], sizeof state);
  return state;
}

void Mbarrier::initialise(U32 count) {
  store({.expected = count, .pending = count});
  tell(MbarrierAction::Initialised);
}

void Mbarrier::invalidate() { store({}); }

void Mbarrier::expect_bytes(U32 bytes) {
  State next = state();
  next.bytes += bytes;
  advance(next);
}

void Mbarrier::complete_bytes(U32 bytes) {
  tell(MbarrierAction::Arrived);
  State next = state();
  next.bytes -= bytes;
  advance(next);
}

void Mbarrier::drop(U32 count) {
  State next = state();
  next.expected -= count;
  store(next);
}

void Mbarrier::arrive(U32 count) {
  State next = state();
  if (count > next.pending) {
    raise(FaultKind::IllegalInstruction, step_, warp_, lane_,
          "more arrivals at an mbarrier than it was initialised for");
  }
  tell(MbarrierAction::Arrived);
  next.pending -= count;
  advance(next);
}

bool Mbarrier::has_completed(U64 phase) {
  if (state().phase == phase) return false;
  tell(MbarrierAction::WaitSucceeded);
  return true;
}

void Mbarrier::store(State state) { std::memcpy(&place_.owner->shared[place_.offset], &state, sizeof state); }

void Mbarrier::advance(State state) {
  if (state.pending != 0 || state.bytes != 0) return store(state);
  store({.phase = state.phase ^ 1U, .expected = state.expected, .pending = state.expected});
  tell(MbarrierAction::PhaseCompleted);
}

void Mbarrier::tell(MbarrierAction action) const {
  if (warp_.observer == nullptr) return;
  warp_.observer->on_mbarrier(site_of(step_, warp_, lane_bit(lane_)), action, *place_.owner, place_.offset);
}

namespace {

enum SlotOf : U8 { Result, Argument };

/// The instruction as the routines need it.
struct Use {
  Address address;
  Opcode opcode;
  bool expects_bytes;
  bool by_parity;
  bool counts;  ///< Whether `cp.async.mbarrier.arrive` is one of the expected arrivals, not an extra one.

  void update(Mbarrier& barrier, U32 argument) const {
    switch (opcode) {
        // clang-format off
      case Opcode::MbarrierInit: return barrier.initialise(argument);
      case Opcode::MbarrierInval: return barrier.invalidate();
      case Opcode::MbarrierExpectTx: return barrier.expect_bytes(argument);
      case Opcode::MbarrierCompleteTx: return barrier.complete_bytes(argument);
      case Opcode::CpAsyncMbarrierArrive: return barrier.arrive(counts ? 1 : 0);  // the copies are done already
      default: break;
        // clang-format on
    }
    const U32 count = expects_bytes ? 1 : argument;
    if (expects_bytes) barrier.expect_bytes(argument);
    if (opcode == Opcode::MbarrierArriveDrop) barrier.drop(count);
    barrier.arrive(count);
  }
};

void update(const Step& step, WarpState& warp, LaneMask lanes) {
  const auto& use = step.kept<Use>();
  const AddressRow addresses = evaluate(use.address, warp);
  for (const unsigned lane : EachLane(lanes)) {
    Mbarrier barrier(step, warp, lane, use.address.space, addresses[lane]);
    const Mbarrier::State before = barrier.state();
    use.update(barrier, U32(warp.row<U64>(step.slots[Argument])[lane]));
    warp.row<U64>(step.slots[Result])[lane] = std::bit_cast<U64>(before);
  }
}

/// `try_wait` may give up whenever it likes, so it is `test_wait`; the engine lets other warps run while one spins.
void test(const Step& step, WarpState& warp, LaneMask lanes) {
  const auto& use = step.kept<Use>();
  const AddressRow addresses = evaluate(use.address, warp);
  LaneMask completed = 0;
  for (const unsigned lane : EachLane(lanes)) {
    const U64 argument = warp.row<U64>(step.slots[Argument])[lane];
    const U64 phase = use.by_parity ? argument & 1 : std::bit_cast<Mbarrier::State>(argument).phase;
    if (Mbarrier(step, warp, lane, use.address.space, addresses[lane]).has_completed(phase)) {
      completed |= lane_bit(lane);
    }
  }
  warp.set_predicate(step.slots[Result], completed, lanes);
}

U32 pending_count(U64 token) { return std::bit_cast<Mbarrier::State>(token).pending; }

}  // namespace

Step bind_mbarrier(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.opcode == Opcode::MbarrierPendingCount) return vectorised<pending_count>(binder);
  const bool tests = instruction.opcode == Opcode::MbarrierTestWait || instruction.opcode == Opcode::MbarrierTryWait;
  const ir::Operand result = instruction.destinations.empty() ? ir::Operand{} : instruction.destinations[0];
  return {.run = tests ? test : update,
          .slots = {tests ? binder.destination_predicate(result) : bind_destination<U64>(binder, result),
                    instruction.sources.size() > 1 ? bind_source<U64>(binder, instruction.sources[1])
                                                   : binder.constant(1, sizeof(U64))},
          .data = binder.keep(Use{binder.address(instruction.sources[0], instruction.space), instruction.opcode,
                                  instruction.has(Modifier::ExpectTx), instruction.has(Modifier::Parity),
                                  instruction.has(Modifier::Noinc)})};
}

}  // namespace warpsim::exec::isa
