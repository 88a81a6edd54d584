#pragma once

#include <cstdint>
#include <string>

#include "memory/range.hpp"

namespace warpsim::memory {

enum class Kind : std::uint8_t {
  Device,      ///< cudaMalloc and its kin
  Pool,        ///< stream-ordered: cudaMallocAsync
  Managed,     ///< cudaMallocManaged, or a `__managed__` variable
  Pinned,      ///< cudaHostAlloc
  Registered,  ///< the program's own memory, after cudaHostRegister
  Variable,    ///< a module's `__device__` variable
  Constant,    ///< a module's `__constant__` data
  Heap,        ///< `malloc` in a kernel
  Array,       ///< the texels of a CUDA array
  Workspace,   ///< warpsim's own: a grid's barrier, or the parameters of a launch from the device
  Virtual,     ///< cuMemMap
  Imported,    ///< another process's allocation, opened from its IPC handle
};

struct Allocation {
  Range range;  ///< Exactly what was asked for.
  Kind kind = Kind::Device;
  int device = 0;
  std::string name;      ///< The variable's name; empty for memory that has none.
  unsigned flags = 0;    ///< As given to the call that made it.
  std::uint64_t id = 0;  ///< Counts from 1, and is never used twice.
  bool freed = false;
  const void* context = nullptr;  ///< The one whose reset ends it, if any.

  /// Whether the program may use it through a plain pointer, unseen by CUDA.
  bool host_accessible() const { return kind == Kind::Managed || kind == Kind::Pinned || kind == Kind::Registered; }
};

}  // namespace warpsim::memory
