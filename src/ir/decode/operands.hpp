#pragma once

#include <vector>

#include "ir/decode/mnemonic.hpp"
#include "ir/decode/scopes.hpp"

namespace warpsim::ir {

/// The instruction of the pattern that the operands fit. Throws an Error if they fit none.
Instruction decode_operands(const ptx::Instruction& written, const std::vector<Pattern>& patterns, Scopes& scopes,
                            const Kernel& kernel);

/// Throws an Error unless the vectors of a matrix, texture or move instruction have the lengths that it needs.
void check_vector_lengths(const Instruction& instruction);

}  // namespace warpsim::ir
