#pragma once

#include <cstdint>
#include <optional>

#include "exec/bind/operand_binder.hpp"

namespace warpsim::exec {

/// The mode of an `ld` or `st`.
struct AccessMode {
  std::int32_t offset = 0;
  std::uint8_t window = 0;  ///< An index into the block's Windows.
  ir::Space space = ir::Space::Generic;
  bool wide = true;  ///< Whether the address has 64 bits.
};

Step bind_load_store(OperandBinder& binder);

/// The offset of a load that names a kernel parameter and lies inside the parameters, so that it needs no check.
std::optional<std::uint32_t> parameter_offset(const Code& code, const ir::Instruction& instruction);

}  // namespace warpsim::exec
