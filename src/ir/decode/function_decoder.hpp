#pragma once

#include <cstdint>

#include "ir/decode/kernel_builder.hpp"

namespace warpsim::ir {

/// Parses and decodes the body of the kernel's function number `index`, and appends it to the kernel.
void decode_function(KernelBuilder& builder, const Symbol& function, std::uint32_t index);

}  // namespace warpsim::ir
