#pragma once

// An instruction as the interpreter runs it: a routine, and where its operands are.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "base/lanes.hpp"
#include "events/observer.hpp"

namespace warpsim::exec {

class Block;  // NOLINT(bugprone-forward-declaration-namespace): not the observers' Block
struct Launch;

/// Where an operand is. A value is a row of 32 lanes, 8 bytes each if it has 64 bits and otherwise 4 (with anything
/// above a narrower value), aligned to 64 bytes. A 128-bit value is two rows, low half first. A predicate is a
/// LaneMask.
struct Slot {
  enum Bank : std::uint32_t { Registers, Constants, BlockWide };
  static constexpr std::uint32_t kBankBits = 3;

  std::uint32_t bits = 0;  ///< A byte offset, and the bank in its two low bits.

  constexpr Slot after(std::uint32_t bytes) const { return {bits + bytes}; }
  constexpr bool operator==(const Slot&) const = default;
};

/// What a row holds in one lane for a value of type T.
template <class T>
using LaneOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// What a routine sees of its warp.
class WarpState : public events::Warp {
 public:
  template <class Lane>
  Lane* row(Slot slot) const {
    return static_cast<Lane*>(__builtin_assume_aligned(bytes(slot), 64));
  }

  LaneMask& predicate(Slot slot) const { return *reinterpret_cast<LaneMask*>(bytes(slot)); }

  void set_predicate(Slot slot, LaneMask value, LaneMask lanes) const {
    predicate(slot) = (predicate(slot) & ~lanes) | (value & lanes);
  }

  std::byte* bytes(Slot slot) const { return banks[slot.bits & Slot::kBankBits] + (slot.bits & ~Slot::kBankBits); }

  std::array<std::byte*, 3> banks{};
  const Launch* launch = nullptr;
  events::Observer* observer = nullptr;  ///< Null when nobody listens.

 protected:
  ~WarpState() = default;
};

struct Step;

/// Executes a step for `lanes`, which is never empty, and leaves the other lanes' registers as they are.
/// A destination may be in the same slot as a source only if both are the same register.
using Routine = void (*)(const Step& step, WarpState& warp, LaneMask lanes);

/// What the engine does about a step besides calling its routine.
enum class Control : std::uint8_t {
  None,
  Guarded,
  Branch,
  IndirectBranch,
  Call,
  Return,
  Exit,
  Barrier,
  ClusterBarrier,
  WarpSync,
};

struct alignas(64) Step {
  Routine run = nullptr;
  std::array<Slot, 6> slots{};  ///< By convention the destinations, then the sources.
  std::uint64_t mode_bits = 0;  ///< See `mode`.
  const void* data = nullptr;   ///< Whatever else the routine needs: see `Binder::keep`.

  // The engine fills these in.
  std::uint32_t pc = 0;
  Slot guard;
  LaneMask guard_flip = 0;
  Control control = Control::None;
  bool ends_block = false;
  bool timed = false;

  /// Up to eight bytes that decoding already knew: a rounding mode, an offset, a few flags.
  template <class Mode>
  Mode mode() const {
    static_assert(sizeof(Mode) <= sizeof mode_bits && std::is_trivially_copyable_v<Mode>);
    Mode value;
    std::memcpy(static_cast<void*>(&value), &mode_bits, sizeof value);
    return value;
  }

  template <class Mode>
  void set_mode(Mode value) {
    static_assert(sizeof(Mode) <= sizeof mode_bits && std::is_trivially_copyable_v<Mode>);
    std::memcpy(&mode_bits, &value, sizeof value);
  }

  template <class Data>
  const Data& kept() const {
    return *static_cast<const Data*>(data);
  }
};

}  // namespace warpsim::exec
