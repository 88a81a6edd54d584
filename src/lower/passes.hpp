#pragma once

// The passes; lower.cpp has their order. Each may leave dead code behind: it is removed after every pass.

#include "lower/code.hpp"

namespace warpsim::lower {

// passes/folding.cpp
/// Readers of a copy read its source instead, and a value that is only copied is computed in place.
void fold_moves(Code& code);
/// Negation, absolute value, inversion and saturation ride on a neighbouring operation.
void fold_modifiers(Code& code);
/// Parameters, the launch's sizes, the block's index and constants at fixed places become operands.
void fold_parameters(Code& code);

// passes/addresses.cpp
/// Addresses have 32 bits, and so has all arithmetic that only serves them.
void narrow_addresses(Code& code);
/// The two scaled indices of an address in shared memory are joined by one multiply-add, and scaled once.
void regroup_addresses(Code& code);
/// A number added to an address goes into the access itself, where the access has room for one.
void fold_offsets(Code& code);
/// Shared, constant and local memory are reached through an address register, which takes the index's shift.
void use_address_registers(Code& code);

// passes/integers.cpp
/// Drops masks that change nothing, and turns multiplication and division by constants into cheaper work.
void simplify_integers(Code& code);
/// Uses the 24-bit multiplier where the factors are known to fit it.
void narrow_multiplies(Code& code);

// passes/merging.cpp
/// Neighbouring words of shared memory, or of the constants, are read or written by one aligned access.
void merge_accesses(Code& code);
/// An integer atomic add to one address is summed in the warp first, and shared memory counts lanes by itself.
void combine_atomics(Code& code);
/// An access to shared or constant memory moves one word.
void split_accesses(Code& code);
/// Arithmetic takes one operand straight from shared memory.
void fold_shared_operands(Code& code);

// passes/fusion.cpp
/// A float multiply and the add that uses it become one operation, where PTX allows it.
void fuse_multiply_adds(Code& code);
/// Three-input adds and logic, shift-and-add, wide multiply-and-add, and comparisons that join a predicate.
void fuse_three_inputs(Code& code);

// passes/expansion.cpp
/// Puts each recipe of the instruction set in place of the node that it is for.
void expand(Code& code);
/// Moves into registers the operands that an operation has no room for.
void legalise_operands(Code& code);
/// Loads what every kernel starts with: its stack pointer, and the descriptor of global memory.
void add_prologue(Code& code);

// passes/redundancy.cpp
/// Work that a loop repeats unchanged goes before the loop, while there are registers for it.
void hoist_invariants(Code& code);
/// Work that a block does twice is done once.
void share_results(Code& code);

// passes/pipes.cpp
/// Integer work that is the same for the whole warp goes to the uniform datapath.
void use_uniform_datapath(Code& code);
/// Moves, adds and shifts go to the multiplier while it is less busy than the integer unit.
void balance_pipes(Code& code);

// passes/branches.cpp
/// Integer arithmetic sets the predicate that compares its result with zero.
void fold_tests(Code& code);
/// Short sides of a branch are predicated.
void predicate_branches(Code& code);
/// A branch that may diverge gets the operations that bring its lanes together again.
void mark_reconvergence(Code& code);

// passes/scheduling.cpp
/// Orders each block to hide latency, which above all moves loads up, while there are registers for it.
void hoist_loads(Code& code);

}  // namespace warpsim::lower
