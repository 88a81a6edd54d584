#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "exec/bind/code.hpp"
#include "jit/builder.hpp"

namespace warpsim::jit {

/// A register, or after the last of them one of Code::thread_rows.
using InputId = std::uint32_t;

struct Home {
  exec::Slot slot;
  unsigned bits = 0;
};

Home home_of(const exec::Code& code, InputId id);

/// The input that an operand reads, unless it is too wide for compiled code to hold, or reads none.
std::optional<InputId> input_of(const exec::Code& code, const ir::Operand& operand);

/// Where compiled code finds the parts of a warp.
struct WarpLayout {
  explicit WarpLayout(const exec::Warp& warp);

  std::ptrdiff_t banks;
  std::ptrdiff_t lanes;
  std::ptrdiff_t meeting;
  std::ptrdiff_t fuel;
  std::ptrdiff_t block;
  std::ptrdiff_t windows;  ///< In the block.
};

/// The warp as a region's code has it at one point: which values it holds, and which of them the rows do not.
class Frame {
 public:
  struct Held {
    Value value;
    bool is_dirty = false;
  };

  /// The active lanes of a half-warp, as 64-bit scalars. If it has none, `first` and `last` are 0.
  struct Half {
    std::string first = "0";
    std::string last = "15";
    std::string is_idle = "false";
  };

  /// Some lanes of the warp, in each form that the code needs.
  struct Lanes {
    bool is_whole = true;
    std::string bits = "-1";
    std::string mask = "splat (i1 true)";
    std::string first = "0";
    std::array<Half, 2> halves;
  };

  /// Writes the start of the function.
  Frame(const exec::Code& of, const WarpLayout& layout, bool whole_warp, bool frugal);

  /// With `keeps_host_nans`, for floating-point arithmetic. It is narrowed to `bits`, or widened with zeros.
  Value read(const ir::Operand& operand, unsigned bits, bool keeps_host_nans = false);
  bool can_read(const ir::Operand& operand) const;
  void write(const ir::Operand& operand, Value value, bool is_signed = false);

  /// An affine value stays so when it is widened, at the price of a test that it does not wrap round.
  Value resize(const Value& value, unsigned bits, bool is_signed);

  Value load(InputId id);
  /// The same, in a shape. Returns the condition under which the row really has it.
  std::string load_as(InputId id, Shape shape);
  void store(InputId id);
  /// The value is a vector that its row holds, and is loaded when it is next read.
  void leave_in_row(InputId id) { held[id] = {varying(home_of(code, id).bits, "")}; }
  /// Stores what is dirty and alive at `at`.
  void flush(ir::Pc at);

  /// The condition under which any active lane has the predicate.
  std::string any(const Value& predicate);

  /// The active lanes that have the predicate wait at `target`. Until none waits, the active lanes may be none at all.
  void send_ahead(const Value& predicate, ir::Pc target);
  void take_in_waiting_lanes();
  bool is_parted() const { return !waiting_.empty(); }

  /// Stores what is dirty and alive at `at`, and returns that to the interpreter. Waiting lanes become its groups.
  void leave(ir::Pc at, std::uint32_t flags = 0);
  /// Goes on only if the condition holds, and otherwise leaves before the current instruction.
  void require(std::string condition);

  std::string field(std::string_view object, std::ptrdiff_t offset);
  std::string window_field(std::uint32_t window, std::size_t offset, std::string_view type);

  const exec::Code& code;
  const WarpLayout& warp;
  /// A long region stores as it goes, and holds no vector across a call or a branch. Otherwise its exits and spills
  /// would grow with the square of its length.
  const bool is_frugal;
  Builder out;
  std::map<InputId, Held> held;
  ir::Pc pc = 0;

  Lanes group;  ///< Those that entered the region.
  Lanes active;

 private:
  std::string row(exec::Slot slot);
  Value read_special(const ir::Operand& operand);
  Lanes lanes_of(const std::string& bits);
  bool is_awaited(ir::RegisterId id) const;

  std::map<ir::Pc, std::string> waiting_;  ///< The lanes that a branch has sent to each pc.
};

}  // namespace warpsim::jit
