#pragma once

#include <cstdint>
#include <string_view>

namespace warpsim::ir {

/// PTX's instructions. Each comment reads `destinations = sources`, in the order of Instruction's two lists, which is
/// PTX's own. `[a]` is an address: one source, also where it is stored to. `a...` is a vector, one operand for each
/// element. `(a)` may be absent. Instruction::source_group finds a vector among the sources.
enum class Opcode : std::uint8_t {
  // Arithmetic, on integers and floats alike.
  Add,       // d = a, b. With Cc it writes the thread's carry flag, as do Sub, Mad, Addc, Subc and Madc.
  Sub,       // d = a, b
  Mul,       // d = a, b. Integers have Lo, Hi or Wide.
  Mad,       // d = a, b, c. Integers only: a float `mad` is decoded as Fma.
  Fma,       // d = a, b, c
  Div,       // d = a, b
  Rem,       // d = a, b
  Abs,       // d = a
  Neg,       // d = a
  Min,       // d = a, b, (c)
  Max,       // d = a, b, (c)
  Addc,      // d = a, b; reads the carry flag
  Subc,      // d = a, b; reads the carry flag
  Madc,      // d = a, b, c; reads the carry flag
  Mul24,     // d = a, b
  Mad24,     // d = a, b, c
  Sad,       // d = a, b, c
  Dp4a,      // d = a, b, c. Types: a's, b's.
  Dp2a,      // d = a, b, c. Types: a's, b's.
  Copysign,  // d = sign, magnitude
  Testp,     // p = a. Finite, Infinite, Number, NotANumber, Normal or Subnormal.
  Rcp,       // d = a
  Sqrt,      // d = a
  Rsqrt,     // d = a
  Sin,       // d = a
  Cos,       // d = a
  Lg2,       // d = a
  Ex2,       // d = a
  Tanh,      // d = a

  // Bits.
  And,    // d = a, b
  Or,     // d = a, b
  Xor,    // d = a, b
  Not,    // d = a
  Cnot,   // d = a
  Lop3,   // d = a, b, c, table; with an `operation`: d, p = a, b, c, table, q
  Shl,    // d = a, count
  Shr,    // d = a, count
  Shf,    // d = low, high, count. Left or Right; Clamp or Wrap.
  Popc,   // d = a
  Clz,    // d = a
  Bfind,  // d = a
  Brev,   // d = a
  Bfe,    // d = a, position, length
  Bfi,    // d = field, base, position, length
  Fns,    // d = mask, base, offset
  Szext,  // d = a, length
  Bmsk,   // d = position, length
  Prmt,   // d = a, b, selector

  // Comparison and selection.
  Set,   // d = a, b, (p). Types: d's, a's. `comparison`; `operation` joins p.
  Setp,  // p, (q) = a, b, (r). `comparison`; `operation` joins r.
  Selp,  // d = a, b, p
  Slct,  // d = a, b, c. Types: d's, c's.

  // Video. Types: d's, a's, b's (Vset: a's, b's). Operands may have selectors; `operation` is the second step.
  Vadd,      // d = a, b, (c); so too down to Vset
  Vsub,      //
  Vabsdiff,  //
  Vmin,      //
  Vmax,      //
  Vshl,      //
  Vshr,      //
  Vset,      //
  Vmad,      // d = a, b, c, each perhaps negated
  // clang-format off
  Vadd2, Vsub2, Vavrg2, Vabsdiff2, Vmin2, Vmax2, Vset2,  // d = a, b, c
  Vadd4, Vsub4, Vavrg4, Vabsdiff4, Vmin4, Vmax4, Vset4,  // d = a, b, c
  // clang-format on

  // Moves and conversions.
  Mov,         // d = a; packing, low part first: d = a...; unpacking: d... = a. With a vector width: d... = a...
  Cvt,         // d = a, (b). Types: d's, a's. Of two sources, a becomes the high half.
  CvtPack,     // d = a, b, (c). Types: the packed elements', a's, (c's).
  Cvta,        // d = a: from `space` to generic, or with To from generic to `space`
  Isspacep,    // p = a
  Mapa,        // d = a, block's rank
  Getctarank,  // d = a

  // Memory. A register may be wider than the type: a load extends by the type's sign, and a store truncates.
  Ld,              // d... = [a], (cache policy). Also `ldu`, which has Uniform.
  St,              // = [a], b..., (cache policy). A Sink among b is not stored.
  Atom,            // d... = [a], b..., (cache policy); for Cas: d = [a], expected, desired. `operation`.
  Red,             // = [a], b..., (cache policy). `operation`.
  StAsync,         // = [a], b..., [mbarrier]
  RedAsync,        // = [a], b, [mbarrier]
  StBulk,          // = [a], bytes, 0
  MultimemLd,      // d... = [a]
  MultimemSt,      // = [a], b...
  MultimemRed,     // = [a], b...
  Prefetch,        // = [a]. Also `prefetchu`, which has Uniform.
  Applypriority,   // = [a], bytes
  Discard,         // = [a], bytes
  Createpolicy,    // d = (fraction); with Range: d = [a], primary bytes, total bytes; with Cvt: d = property
  Fence,           // `order`, `scope`. Also `membar`, as SeqCst.
  FenceProxy,      // = ([a], bytes). Alias, Async or Tensormap.
  Alloca,          // d = bytes, (alignment)
  Stacksave,       // d =
  Stackrestore,    // = a
  TensormapWrite,  // = [a], (ordinal), value

  // Asynchronous copies, from `source_space` to `space`.
  CpAsync,                 // = [to], [from], bytes, (bytes to read, or predicate: read none), (policy, if CacheHint)
  CpAsyncCommitGroup,      //
  CpAsyncWaitGroup,        // = groups that may stay pending
  CpAsyncWaitAll,          //
  CpAsyncMbarrierArrive,   // = [mbarrier]
  CpAsyncBulk,             // = [to], [from], bytes, ([mbarrier], if CompleteTx), (mask, if Multicast), (policy)
  CpReduceAsyncBulk,       // = [to], [from], bytes, ([mbarrier], if CompleteTx), (policy). `operation`.
  CpAsyncBulkPrefetch,     // = [from], bytes, (policy)
  CpAsyncBulkTensor,       // = [to], map, coordinates..., [mbarrier]; or = map, coordinates..., [from]
  CpAsyncBulkCommitGroup,  //
  CpAsyncBulkWaitGroup,    // = groups that may stay pending

  // Barriers in shared memory.
  MbarrierInit,          // = [a], count
  MbarrierInval,         // = [a]
  MbarrierExpectTx,      // = [a], bytes
  MbarrierCompleteTx,    // = [a], bytes
  MbarrierArrive,        // state or Sink = [a], (count; with ExpectTx: bytes)
  MbarrierArriveDrop,    // state or Sink = [a], (count; with ExpectTx: bytes)
  MbarrierTestWait,      // p = [a], state (with Parity: the phase's parity)
  MbarrierTryWait,       // p = [a], state (with Parity: the phase's parity), (nanoseconds)
  MbarrierPendingCount,  // d = state

  // Textures and surfaces, with a `geometry`. An array's coordinates start with the layer.
  Tex,        // d..., (p) = handle, coordinates..., (Level: level; Grad: dx..., dy...), (offset..., if TexelOffset),
              // (depth, if DepthCompare). Types: d's, the coordinates'.
  Tld4,       // d..., (p) = handle, coordinates..., (offset...), (depth). Red, Green, Blue or Alpha.
  Txq,        // d = handle, (level). One of the queries, Width to MemoryLayout.
  Suld,       // d... = handle, coordinates... Trap, Clamp or Zero. The coordinate x counts bytes, unless Formatted.
  Sust,       // = handle, coordinates..., b...
  Sured,      // = handle, coordinates..., b. `operation`.
  Suq,        // d = handle
  Istyperef,  // p = handle

  // Warps. Forms without `.sync` have no mask, and lack the modifier Sync.
  Shfl,        // d, (p) = a, lane, control, (mask). Up, Down, Bfly or Idx.
  Vote,        // d = p, (mask). All, Any, Uniform or Ballot.
  Match,       // d, (p) = a, mask. Any or All.
  Redux,       // d = a, mask. `operation`.
  Activemask,  // d =
  Elect,       // d or Sink, p = mask
  WarpSync,    // = mask (`bar.warp.sync`)

  // Blocks and clusters. `bar` is decoded as `barrier` with Aligned.
  BarrierSync,           // = barrier, (threads)
  BarrierArrive,         // = barrier, threads
  BarrierRed,            // d = barrier, (threads), p. `operation`: Popc, And or Or.
  ClusterArrive,         // `order`
  ClusterWait,           //
  ClusterTryCancel,      // = [response], [mbarrier]
  ClusterQueryCancel,    // d... = response
  GridLaunchDependents,  //
  GridWait,              //

  // Matrices, with a `shape` and `layouts`.
  Ldmatrix,     // d... = [row]; one destination a matrix
  Stmatrix,     // = [row], b...
  Movmatrix,    // d = a
  Mma,          // d... = a..., b..., c...; with Sparse also metadata, selector. Types: d's, a's, b's, c's.
  WmmaLoad,     // d... = [a], (stride). MatrixA, MatrixB or MatrixC.
  WmmaStore,    // = [a], d..., (stride)
  WmmaMma,      // d... = a..., b..., c... Types: always four, as for Mma.
  WgmmaMma,     // d... = a... or its descriptor, b's descriptor, use d, (scale a, scale b), (transpose...); reads d
  WgmmaFence,   //
  WgmmaCommit,  //
  WgmmaWait,    // = groups that may stay pending

  // Control. Each of the first six ends its basic block.
  Bra,         // = Label
  BrxIdx,      // = index, Label...
  Call,        // result Variables = Function or a register with its address, argument Variables
  Ret,         // never in the entry, whose `ret` is decoded as Exit
  Exit,        //
  Trap,        //
  Brkpt,       //
  Nanosleep,   // = nanoseconds
  Pmevent,     // = event
  Setmaxnreg,  // = registers. `operation`: Inc or Dec.
};

inline constexpr unsigned kOpcodeCount = static_cast<unsigned>(Opcode::Setmaxnreg) + 1;

constexpr bool ends_block(Opcode opcode) { return opcode >= Opcode::Bra && opcode <= Opcode::Trap; }

/// As PTX spells it: "cp.async.wait_group".
std::string_view name_of(Opcode opcode);

}  // namespace warpsim::ir
