#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace warpsim::lower {

/// What a card runs in place of a node that is not one of its instructions. Only the operations' classes and
/// dependences matter, so a recipe is written as steps, with `;` between them:
///
///     [NAME=]MNEMONIC[*COUNT] INPUT...
///
/// An input is one of the node's sources (`a` to `f`, a word each), the step before (`.`), or an earlier NAME: a letter
/// from `t` on, or `lo`, `hi` or `all`, the node's own results. With a COUNT, the step is a chain of so many. The
/// mnemonic `self` is the node itself. The first step also reads the sources that no step names, and the last to
/// compute anything writes the results that none names. A step may have a recipe of its own.
struct Recipe {
  std::string_view mnemonic;
  std::string_view steps;
  bool subroutine = false;  ///< the card calls one copy of it
};

/// The latencies that the card's compiler plans with, in issues of one warp. They only order operations.
struct PlannedLatencies {
  std::uint32_t arithmetic = 0;
  std::uint32_t slow = 0;  ///< functions, conversions, shuffles, and memory on the SM
  std::uint32_t far = 0;   ///< memory beyond the SM
};

struct InstructionSet {
  std::string_view name;
  std::span<const Recipe> recipes;
  PlannedLatencies latencies;
  /// How many operations one for the SFUs may pass. Bunched at the top of a block, they would leave the SPs idle.
  std::uint32_t function_lead = ~std::uint32_t{0};
  bool has_zero_register = false;      ///< so a zero is never an immediate
  bool has_global_offsets = false;     ///< a global address may be a register plus a number
  bool has_uniform_registers = false;  ///< parameters and wide constants go there, and addresses need a descriptor
  bool waits_to_reconverge = false;    ///< with an instruction of its own; otherwise a flag on the next one does it
};

extern const InstructionSet kTesla;   // the G80 and the GT200
extern const InstructionSet kHopper;  // the H100; close to every card since Volta

}  // namespace warpsim::lower
