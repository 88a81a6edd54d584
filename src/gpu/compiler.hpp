#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::gpu {

/// The kinds of machine operation. Lowering gives each operation one, and a card gives each a unit and a price.
enum class OperationClass : std::uint8_t {
  Move,
  Integer,          ///< add, logic, shift, compare, select, minimum and maximum
  IntegerMultiply,  ///< one pass of the multiplier, with or without an addend: 24 bits on the G80, 32 on the H100
  WideMultiply,     ///< 32 x 32 bits to 64, where that is one instruction
  Address,          ///< a write to one of the G80's address registers, which can shift on the way
  Uniform,          ///< on the H100's scalar datapath, once for a warp
  FloatAdd,
  FloatMultiply,
  FloatMultiplyAdd,
  FloatCompare,  ///< also minimum, maximum and select
  Half,
  Double,
  Convert,
  BitCount,  ///< population count, leading zeros and reversal, where they are instructions
  Transcendental,
  Tensor,       ///< a 16 x 8 x 16 product of halves, or as much work in another type
  ReadSpecial,  ///< a thread's or block's index, where it is in no register
  Clock,
  Vote,
  Shuffle,
  LoadParameter,  ///< from a fixed place among the parameters or the launch's sizes; it has no Access
  Load,           ///< the access says from which space
  Store,
  Atomic,
  Texture,  ///< surfaces too
  Fence,
  Barrier,
  Branch,       ///< calls and returns too
  Convergence,  ///< sets a point of reconvergence or waits at it; takes an issue slot and nothing more
  Exit,
};

/// As a card's file and a listing spell them, in the enumeration's order.
inline constexpr std::string_view kOperationClassNames[] = {"move",          "integer",        "integer_multiply",
                                                            "wide_multiply", "address",        "uniform",
                                                            "float_add",     "float_multiply", "float_multiply_add",
                                                            "float_compare", "half",           "double",
                                                            "convert",       "bit_count",      "transcendental",
                                                            "tensor",        "read_special",   "clock",
                                                            "vote",          "shuffle",        "load_parameter",
                                                            "load",          "store",          "atomic",
                                                            "texture",       "fence",          "barrier",
                                                            "branch",        "convergence",    "exit"};
inline constexpr std::size_t kOperationClassCount = std::size(kOperationClassNames);
static_assert(kOperationClassCount == static_cast<std::size_t>(OperationClass::Exit) + 1);

constexpr std::string_view name_of(OperationClass kind) { return kOperationClassNames[static_cast<std::size_t>(kind)]; }

/// What the card's own compiler makes of PTX: the table [compiler] of its file. docs/lowering.md explains each key.
struct Compiler {
  std::string instruction_set;              ///< "tesla" or "hopper"
  std::vector<std::string> passes;          ///< the optional passes to run; their order is fixed
  std::uint32_t predicated_operations = 0;  ///< the longest side of a divergent branch that becomes predicated
  std::uint32_t predicated_uniform = 0;     ///< the same, where all lanes are known to go one way
  std::uint32_t register_target = 0;        ///< loads move up only while fewer registers than this are live
  std::uint32_t reserved_registers = 0;     ///< what a thread holds beyond its live values
  std::uint32_t minimum_registers = 0;
};

}  // namespace warpsim::gpu
