#pragma once

#include <cstdint>

#include "exec/bind/code.hpp"
#include "ir/operand.hpp"

namespace warpsim::exec {

class Warp;

/// What a special register's value depends on.
enum class Lifetime : std::uint8_t { Thread, Block, Launch, Instant };

Lifetime lifetime_of(ir::SpecialRegister special);
bool reads_clock(const ir::Instruction& instruction);

/// The shared memory that the system keeps in each block for cooperative groups. It follows the program's own.
inline constexpr std::uint32_t kReservedSharedBytes = 1024;
bool names_reserved_shared(ir::SpecialRegister special);

std::uint64_t special_value(const ir::Operand& operand, const Warp& warp, unsigned lane);

/// Fills in the rows for `warp`, or for its whole block.
void fill_thread_rows(const std::vector<SpecialRow>& rows, const Warp& warp);
void fill_uniform_rows(const std::vector<SpecialRow>& rows, const Warp& warp);

}  // namespace warpsim::exec
