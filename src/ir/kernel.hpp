#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/dim3.hpp"
#include "ir/instruction.hpp"

namespace warpsim::ir {

using BlockId = std::uint32_t;  // an index into Kernel::blocks
inline constexpr BlockId kNoBlock = ~BlockId{0};

struct Register {
  std::string name;  // as in the PTX, where it need not be unique
  Type type = Type::None;
};

struct Variable {
  std::string name;  // as in the PTX, so mangled
  Space space = Space::Global;
  std::uint64_t bytes = 0;  // 0 for dynamic shared memory
  std::uint32_t alignment = 1;
  std::uint32_t offset = 0;        // Shared: in the block's memory; Local: in the frame; Param: among the parameters
  std::uint32_t function = 0;      // Local: whose frame holds it
  std::uint32_t module_index = 0;  // Global and Const: an index into Module::variables()
  bool is_dynamic = false;         // `extern __shared__`: it stands at Kernel::dynamic_shared_start
  bool is_call_frame = false;      // Local: a call's or a callee's `.param`; those of different calls may overlap
};

enum class FunctionKind : std::uint8_t {
  Entry,        // the kernel itself: function 0, at pc 0
  Device,       // it can be called, directly or through its address
  External,     // the device supplies it by name: vprintf, malloc, free, __assertfail, __cudaCDP2...; it has no code
  AddressOnly,  // the kernel takes its address and never calls it (as for a kernel launched from the device); no code
};

/// A call copies its argument variables to the callee's `parameters`, and afterwards the callee's `results` to its
/// own result variables. An external function works on the call's variables themselves, and has neither.
struct Function {
  std::string name;
  FunctionKind kind = FunctionKind::Device;
  std::uint64_t address = 0;  // what a pointer to it holds, in every kernel of the module
  Pc first_pc = 0;
  Pc end_pc = 0;
  BlockId first_block = 0;
  BlockId end_block = 0;
  RegisterId first_register = 0;
  RegisterId end_register = 0;
  std::uint32_t frame_bytes = 0;  // its Local variables: a multiple of 16, with those of calls at the end
  std::uint32_t frame_alignment = 16;
  std::uint32_t local_bytes = 0;          // the part of the frame that the program declared `.local`
  bool recursive = false;                 // it can reach itself, so a call to it must keep its registers
  std::vector<std::uint32_t> parameters;  // indices into Kernel::variables
  std::vector<std::uint32_t> results;
};

/// Control leaves a block only at its last instruction, or by falling into the next block. Edges stay inside a
/// function: a call ends a block, whose successor is the next.
struct BasicBlock {
  Pc first_pc = 0;
  Pc end_pc = 0;
  std::uint32_t function = 0;
  std::vector<BlockId> successors;  // each once; a branch's target comes before the block fallen into
  std::vector<BlockId> predecessors;
  BlockId dominator = kNoBlock;       // the immediate one; none for a function's first block
  BlockId post_dominator = kNoBlock;  // the immediate one; none where paths meet only on leaving the function
  BlockId loop_header = kNoBlock;     // the first block of the innermost loop that holds this one, perhaps itself
  BlockId loop_end = kNoBlock;        // one past that loop's last block
  std::uint32_t loop_depth = 0;
};

struct Parameter {
  std::string name;
  Type type = Type::None;  // B8 for a structure
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
  std::uint32_t alignment = 1;
};

/// What `__launch_bounds__`, `__maxnreg__` and `__cluster_dims__` said.
struct LaunchBounds {
  std::optional<Dim3> max_threads;  // only their product is a limit
  std::optional<Dim3> required_threads;
  std::optional<Dim3> required_cluster;
  unsigned min_blocks_per_sm = 0;  // these three are 0 where not given
  unsigned max_registers = 0;
  unsigned max_cluster_blocks = 0;
  bool explicit_cluster = false;
};

/// An entry and every function that it can reach, as one flat program.
///
/// The functions follow one another. A function's blocks stand in reverse post-order with each loop contiguous, so
/// only a loop's back edge leads to a lower pc, and lanes that always run the lowest pc first reconverge. No block is
/// empty or unreachable, and only registers and variables in use are listed.
struct Kernel {
  std::string name;  // mangled
  std::vector<Instruction> instructions;
  std::vector<Register> registers;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<BasicBlock> blocks;
  std::vector<BlockId> block_of;  // for each pc

  std::vector<Parameter> parameters;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t static_shared_bytes = 0;
  std::uint32_t dynamic_shared_start = 0;  // static_shared_bytes, aligned
  std::uint32_t stack_bytes = 0;           // the frames of the deepest chain of calls, each function counted once
  LaunchBounds bounds;

  std::vector<std::string> files;                   // the source files, as the compiler named them
  unsigned target = 0;                              // of the PTX: 90 for sm_90
  unsigned ptx_version = 0;                         // 88 for 8.8
  bool debug = false;                               // built with -G
  std::map<unsigned, unsigned> compiled_registers;  // by architecture (90): the count in a cubin beside the PTX

  const Function& function_at(Pc pc) const { return functions[blocks[block_of[pc]].function]; }
};

/// The instruction with the PTX's own names: "@!%p1 ld.shared.f32 %f7, [tile+16]".
std::string to_string(const Instruction& instruction, const Kernel& kernel);

/// A listing of every function, block and instruction.
std::string to_string(const Kernel& kernel);

/// Where the instruction comes from, for a message: "app.cu:12", or failing that "PTX line 87".
std::string describe_place(const Instruction& instruction, const Kernel& kernel);

}  // namespace warpsim::ir
