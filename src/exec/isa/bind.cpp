#include "exec/isa/families.hpp"

namespace warpsim::exec {
namespace {

using enum ir::Opcode;
using ir::Modifier;
using ir::Type;

Step bind_arithmetic(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.has(Modifier::Cc)) return isa::bind_carry(binder);
  if (!ir::is_float(instruction.type())) return isa::bind_integer(binder);
  if (instruction.has(Modifier::Approx) || instruction.has(Modifier::Full)) return isa::bind_approximation(binder);
  if (instruction.types[1] != Type::None) binder.refuse("mixed precision is newer than Hopper");
  return ir::bits_of(ir::element_of(instruction.type())) == 16 ? isa::bind_half(binder) : isa::bind_float(binder);
}

/// A run of opcodes, in the order of their declaration.
struct Family {
  ir::Opcode first;
  ir::Opcode last;
  Step (*bind)(Binder&);
};

constexpr Family kFamilies[] = {
    {Addc, Madc, isa::bind_carry},
    {Add, Tanh, bind_arithmetic},
    {And, Prmt, isa::bind_bits},
    {Set, Slct, isa::bind_comparison},
    {Vadd, Vset4, isa::bind_video},
    {Mov, Mov, isa::bind_packing},
    {Cvt, CvtPack, isa::bind_conversion},
    {Atom, Red, isa::bind_atomic},
    {StAsync, StBulk, isa::bind_asynchronous},
    {CpAsyncMbarrierArrive, CpAsyncMbarrierArrive, isa::bind_mbarrier},
    {CpAsync, CpAsyncBulkWaitGroup, isa::bind_asynchronous},
    {MbarrierInit, MbarrierPendingCount, isa::bind_mbarrier},
    {Tex, Txq, isa::bind_texture},
    {Suld, Suq, isa::bind_surface},
    {Shfl, Elect, isa::bind_collective},
    {Mma, Mma, isa::bind_matrix_product},
    {WmmaMma, WmmaMma, isa::bind_matrix_product},
    {Ldmatrix, WmmaStore, isa::bind_matrix_move},
};

}  // namespace

Step bind_operation(Binder& binder) {
  const ir::Opcode opcode = binder.instruction().opcode;
  for (const Family& family : kFamilies) {
    if (opcode >= family.first && opcode <= family.last) return family.bind(binder);
  }
  if (opcode >= WgmmaMma && opcode <= WgmmaWait) binder.refuse("warpsim has no wgmma; build for sm_90, not sm_90a");
  if (opcode == TensormapWrite) binder.refuse("warpsim has no tensor maps");
  binder.refuse();
}

}  // namespace warpsim::exec
