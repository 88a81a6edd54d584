#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ir/type.hpp"

namespace warpsim::ir {

using Pc = std::uint32_t;          // an index into Kernel::instructions
using RegisterId = std::uint32_t;  // an index into Kernel::registers

/// The components x, y and z always follow one another. For Envreg, Pm and ReservedSmemOffset, Operand::bits holds
/// the number in the name.
enum class SpecialRegister : std::uint8_t {
  // clang-format off
  TidX, TidY, TidZ, NtidX, NtidY, NtidZ, CtaidX, CtaidY, CtaidZ, NctaidX, NctaidY, NctaidZ,
  ClusteridX, ClusteridY, ClusteridZ, NclusteridX, NclusteridY, NclusteridZ,
  ClusterCtaidX, ClusterCtaidY, ClusterCtaidZ, ClusterNctaidX, ClusterNctaidY, ClusterNctaidZ,
  ClusterCtarank, ClusterNctarank, IsExplicitCluster,
  Laneid, Warpid, Nwarpid, Smid, Nsmid, Gridid,
  LanemaskEq, LanemaskLe, LanemaskLt, LanemaskGe, LanemaskGt,
  Clock, ClockHi, Clock64, Globaltimer, GlobaltimerLo, GlobaltimerHi,
  TotalSmemSize, AggrSmemSize, DynamicSmemSize,
  ReservedSmemOffsetBegin, ReservedSmemOffsetEnd, ReservedSmemOffsetCap, CurrentGraphExec,
  ReservedSmemOffset, Envreg, Pm,
  // clang-format on
};

/// As PTX spells it: "%tid.x".
std::string_view name_of(SpecialRegister special);

/// The parts of a register that a video instruction names: `.b2`, `.h10`, `.b7654`.
struct Selector {
  std::uint8_t count = 0;                // of digits; 0 where there is no selector
  bool halves = false;                   // `.h`, not `.b`
  std::array<std::uint8_t, 4> digits{};  // as written, so the most significant comes first

  bool operator==(const Selector&) const = default;
};

enum class OperandKind : std::uint8_t {
  Register,   // `index` is its RegisterId
  Immediate,  // `bits` is its value, converted to `type`, with zeros above; a predicate is 0 or 1
  Special,    // `index` is a SpecialRegister
  Variable,   // the address of Kernel::variables[index] in the variable's own space, plus `offset`
  Function,   // Kernel::functions[index]; as a value, its `address`
  Label,      // `index` is the pc
  Sink,       // `_`
};

/// One scalar. Vectors, and registers of vector type, are spread over several operands.
struct Operand {
  OperandKind kind = OperandKind::Sink;
  Type type = Type::None;   // a register's is its declared type, which says how wide it is
  bool negated = false;     // `!p`, or `-a` in vmad
  bool is_address = false;  // `[base + offset]`, whose base is a Register, a Variable or an Immediate
  Selector selector;
  std::uint32_t index = 0;
  std::uint64_t bits = 0;
  std::int64_t offset = 0;  // 0 but for an address or a Variable

  constexpr bool is_register() const { return kind == OperandKind::Register; }
  constexpr bool is_immediate() const { return kind == OperandKind::Immediate; }
  constexpr SpecialRegister special() const { return static_cast<SpecialRegister>(index); }

  /// An immediate's value, with its top bit extended.
  constexpr std::int64_t signed_value() const {
    const unsigned spare = bits_of(type) == 0 || bits_of(type) >= 64 ? 0 : 64 - bits_of(type);
    return static_cast<std::int64_t>(bits << spare) >> spare;
  }

  bool operator==(const Operand&) const = default;
};

}  // namespace warpsim::ir
