#pragma once

#include <cstdint>
#include <string_view>

namespace warpsim::ir {

/// State spaces. `.shared::cta` is Shared. Param means the kernel's parameters alone: see Modifier::CallFrame.
/// An address in Global or Const is a device address; one in Shared, Local or Param is an offset.
enum class Space : std::uint8_t { Generic, Global, Shared, SharedCluster, Local, Const, Param };

/// Decoding fills in PTX's defaults: a bare `atom` is Relaxed at Gpu, and `mbarrier.arrive` Release at Cta.
enum class Order : std::uint8_t { Weak, Volatile, Relaxed, Acquire, Release, AcqRel, SeqCst };

/// None goes with Weak and Volatile.
enum class Scope : std::uint8_t { None, Cta, Cluster, Gpu, System };

/// None where the instruction names none: an `add.f32` then rounds to nearest, but a card may fuse it.
enum class Rounding : std::uint8_t { None, Rn, Rna, Rz, Rm, Rp, Rni, Rzi, Rmi, Rpi };

/// The unsigned spellings lo, ls, hi and hs are decoded as Lt, Le, Gt and Ge.
enum class Comparison : std::uint8_t { None, Eq, Ne, Lt, Le, Gt, Ge, Equ, Neu, Ltu, Leu, Gtu, Geu, Num, Nan };

/// What an atomic or a reduction does, how a comparison joins its predicate, or a one-bit `mma` its factors.
enum class Operation : std::uint8_t { None, Add, And, Or, Xor, Min, Max, Inc, Dec, Exch, Cas, Popc };

enum class Geometry : std::uint8_t {
  // clang-format off
  None, D1, D2, D3, Array1D, Array2D, Cube, ArrayCube, Multisample2D, ArrayMultisample2D, D4, D5,
  // clang-format on
};

enum class Layout : std::uint8_t { None, Row, Column };

/// Every other word of an instruction, under PTX's spelling unless a comment gives it.
enum class Modifier : std::uint8_t {
  // clang-format off
  // Arithmetic and bits. Left and Right are `.l` and `.r`.
  Lo, Hi, Wide, Cc, Sat, Satfinite, Ftz, Noftz, Relu, Oob, Approx, Full, NaN, Xorsign, Abs, Shiftamt,
  Left, Right, Clamp, Wrap, F4e, B4e, Rc8, Ecl, Ecr, Rc16, Po, Shr7, Shr15,
  Finite, Infinite, Number, NotANumber, Normal, Subnormal,

  // Warps and barriers. Uniform is `.uni`.
  Sync, Aligned, Uniform, Up, Down, Bfly, Idx, All, Any, Ballot,
  ExpectTx, NoComplete, Parity, Noinc,

  // Memory. CallFrame marks an `ld.param` or `st.param` of a call's argument or result, whose space is now Local.
  CallFrame, To, Mmio, Nc, Ca, Cg, Cs, Lu, Cv, Wb, Wt, L1, L2,
  L1EvictNormal, L1EvictUnchanged, L1EvictFirst, L1EvictLast, L1NoAllocate,
  L2EvictNormal, L2EvictUnchanged, L2EvictFirst, L2EvictLast,
  CacheHint, L2Prefetch64, L2Prefetch128, L2Prefetch256, Fractional, Range, Cvt,
  CompleteTx, BulkGroup, Multicast, Read, Tile, Im2col,  // `.mbarrier::complete_tx::bytes`, `.multicast::cluster`
  Alias, Async, AsyncGeneric, Tensormap, MbarrierInit, SyncRestrict,

  // Textures and surfaces. Unformatted and Formatted are `.b` and `.p`; the last two stand for optional operands.
  Base, Level, Grad, Red, Green, Blue, Alpha, Trap, Zero, Unformatted, Formatted, TexelOffset, DepthCompare,
  Width, Height, Depth, ChannelDataType, ChannelOrder, NormalizedCoords, ArraySize, NumMipmapLevels, NumSamples,
  FilterMode, AddrMode0, AddrMode1, AddrMode2, MemoryLayout,

  // Matrices. MatrixA to MatrixD are `.a` to `.d`; Sparse is `.sp`, in either of its forms.
  MatrixA, MatrixB, MatrixC, MatrixD, X1, X2, X4, Trans, Sparse, Popc,

  IsCanceled, FirstCtaid, FirstCtaidX, FirstCtaidY, FirstCtaidZ, Mask,
  // clang-format on
};

inline constexpr unsigned kModifierCount = static_cast<unsigned>(Modifier::Mask) + 1;

/// Each as PTX spells it, without the dot; empty for None.
std::string_view name_of(Space space);
std::string_view name_of(Order order);
std::string_view name_of(Scope scope);
std::string_view name_of(Rounding rounding);
std::string_view name_of(Comparison comparison);
std::string_view name_of(Operation operation);
std::string_view name_of(Geometry geometry);
std::string_view name_of(Layout layout);
std::string_view name_of(Modifier modifier);

}  // namespace warpsim::ir
