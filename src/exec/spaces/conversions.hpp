#pragma once

#include "exec/bind/operand_binder.hpp"

namespace warpsim::exec {

/// `cvta`, `isspacep`, `mapa` and `getctarank`.
Step bind_address_conversion(OperandBinder& binder);

}  // namespace warpsim::exec
