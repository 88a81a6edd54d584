#pragma once

#include <cstdint>

#include "ir/kernel.hpp"
#include "ptx/syntax.hpp"

// What declarations and constants come to in bytes.
namespace warpsim::ir {

/// Throws a LineError for a type that is not supported, such as a texture reference.
Type type_of(const ptx::Declaration& declaration);

/// With its name, space, size and alignment. An array of unstated length has no bytes.
Variable variable_of(const ptx::Declaration& declaration);

/// Puts the variable at `top`, aligned, and moves `top` past it.
void place(Variable& variable, std::uint32_t& top);

/// The constant's bits as a value of the type, with zeros above.
std::uint64_t bits_as(const ptx::Constant& constant, Type type);

}  // namespace warpsim::ir
