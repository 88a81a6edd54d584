#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace warpsim::results {

/// The part of an SM that an operation holds. A card has only some: the G80's SPs also do its integer work.
enum class Unit : std::uint8_t { Sp, Integer, Double, Sfu, Tensor, Shared, LoadStore, Texture, None };
inline constexpr std::size_t kUnits = static_cast<std::size_t>(Unit::None);

/// What an operation is there for, as far as metrics and advice tell operations apart.
enum class Role : std::uint8_t {
  Other,
  SlowInteger,  ///< One of several that stand for a wide multiply, a division or a remainder.
  Branch,
  Barrier,
  GlobalLoad,
  GlobalStore,
  GlobalAtomic,
  Shared,  ///< Also arithmetic that takes an operand straight from shared memory.
  Local,
  Spill,  ///< A local access that stands for a register that the card could not give.
  Constant,
  Texture,
};

/// A kernel as source lines, as PTX and as one card's machine operations. It is the same for every launch.
struct Listing {
  struct Instruction {
    std::string text;
    std::uint32_t file = 0;  ///< Indexes `files`, unless `line` is 0.
    std::uint32_t line = 0;  ///< The innermost line of the user's own source; 0 where unknown.
  };

  struct Operation {
    std::string text;
    std::uint32_t instruction = 0;  ///< Indexes `instructions`.
    Unit unit = Unit::None;
    Role role = Role::Other;
    std::uint32_t flops = 0;  ///< For each active lane: a multiply-add is 2.
  };

  /// Something that the kernel uses and the card never had.
  struct Foreign {
    std::string feature;            ///< "shuffle"
    std::string since;              ///< The first compute capability that had it: "3.0".
    std::uint32_t instruction = 0;  ///< Its first use.
  };

  std::string kernel;  ///< As the source names it, without its parameters: `reduce<256>`.
  std::string symbol;
  std::vector<std::string> files;
  std::vector<Instruction> instructions;  ///< By IR program counter.
  std::vector<Operation> operations;      ///< In the order of the machine's code.
  std::vector<Foreign> foreign;
};

}  // namespace warpsim::results
