#pragma once

#include <string_view>

#include "lower/code.hpp"

namespace warpsim::lower {

/// What a PTX instruction is before any card has a say: one node of this form, class and mnemonic.
struct Naming {
  std::string_view mnemonic;
  OperationClass kind = OperationClass::Integer;
  Form form = Form::Other;
};

Naming name_instruction(const ir::Instruction& instruction);

/// Whether what the instruction does depends on time or on other warps. Reading a clock is told by its operand.
bool is_ordered(const ir::Instruction& instruction);

/// How many operations of class Tensor do the work of a matrix product.
unsigned tensor_operations(const ir::Instruction& instruction);

}  // namespace warpsim::lower
