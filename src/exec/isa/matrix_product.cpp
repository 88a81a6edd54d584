// `mma` and `wmma.mma`: the fragments are unpacked into plain matrices of float, double or int, which are multiplied
// in vector loops. Products are exact, as on the card; each sum is rounded to nearest, where the card truncates.

#include <algorithm>
#include <optional>

#include "exec/isa/float_format.hpp"
#include "exec/isa/fragment.hpp"

namespace warpsim::exec::isa {
namespace {

constexpr unsigned kMostFloats = 1024;

/// Of a sparse A, whose fragment holds half the columns.
struct Sparsity {
  Slot metadata;
  unsigned selector;  ///< Which lanes of each quad hold the metadata.
};

struct Product {
  Fragment d;
  Fragment a;
  Fragment b;
  Fragment c;
  bool saturates;
  bool counts_differences;  ///< `.xor.popc`
  unsigned inner;           ///< The shape's k.
  std::optional<Sparsity> sparsity;
};

/// One element of a register in every lane, as numbers.
template <class Number>
Row<Number> decode(Type type, const LaneOf<Number>* held, unsigned element) {
  Row<Number> numbers;
  const unsigned bits = ir::bits_of(type);
  const FloatFormat format = format_of(type);
  const unsigned shift = type == Type::TF32 ? 32 - kTf32.width() : element * bits;
  const U32 sign = ir::is_signed(type) ? 1U << (bits - 1) : 0;
  const auto mask = U32(low_bits(bits));
  WARPSIM_INDEPENDENT_LANES
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if constexpr (std::is_same_v<Number, float>) {
      numbers[lane] = widen(format, held[lane] >> shift);
    } else if constexpr (std::is_same_v<Number, double>) {
      numbers[lane] = from_lane<double>(held[lane]);
    } else {
      numbers[lane] = S32(((held[lane] >> shift & mask) ^ sign) - sign);
    }
  }
  return numbers;
}

template <class Number>
void unpack(const Fragment& fragment, const WarpState& warp, Number* matrix) {
  for (unsigned element = 0; element < fragment.size() / kWarpSize; ++element) {
    const Slot slot = fragment.registers[element / fragment.per_register];
    const auto numbers = decode<Number>(fragment.type, warp.row<LaneOf<Number>>(slot), element % fragment.per_register);
    const U16* places = &fragment.places[element * kWarpSize];
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < kWarpSize; ++lane) matrix[places[lane]] = numbers[lane];
  }
}

template <class Cpu, class Number>
void pack(const Fragment& fragment, const WarpState& warp, const Number* matrix, LaneMask lanes) {
  const U16* places = fragment.places.data();
  const auto next_element = [&] {
    const U16* own = std::exchange(places, places + kWarpSize);
    return tabulate([&](unsigned lane) { return matrix[own[lane]]; });
  };
  for (const Slot slot : fragment.registers) {
    const Row<Number> first = next_element();
    Row<LaneOf<Number>> result;
    WARPSIM_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      if constexpr (std::is_floating_point_v<Number>) {
        result[lane] = to_lane(with_card_nan(first[lane], first[lane]));
      } else {
        result[lane] = to_lane(first[lane]);
      }
    }
    if constexpr (std::is_same_v<Number, float>) {
      if (fragment.type == Type::F16) {
        const Row<Number> second = next_element();
        result = tabulate([&](unsigned lane) { return narrow(kF16, second[lane]) << 16 | narrow(kF16, first[lane]); });
      }
    }
    commit<Cpu, Number>(warp, slot, result, lanes);
  }
}

/// The four bits that say where a row's elements go in one of its chunks of columns.
U32 metadata_of(const Product& product, const WarpState& warp, unsigned row, unsigned chunk, unsigned chunks) {
  const U32* quad = warp.row<U32>(product.sparsity->metadata) + row % 8 * 4;
  const unsigned first = product.sparsity->selector * chunks / 4;
  if (ir::bits_of(product.a.type) >= 16) return quad[(first + chunk / 4) % 4] >> (row / 8 * 16 + chunk % 4 * 4) & 15;
  return quad[(first + row / 8 + chunk / 8 * 2) % 4] >> (chunk % 8 * 4) & 15;
}

/// Spreads a sparse A out to its full width. A chunk has four places, and two are filled: a tf32 takes two places, and
/// four-bit elements share one in pairs.
template <class Number>
[[gnu::noinline]] void expand(const Product& product, const WarpState& warp, Number* a) {
  const unsigned bits = ir::bits_of(product.a.type);
  const unsigned place_bits = std::clamp(bits, 8U, 16U);
  const unsigned chunks = product.inner * bits / (4 * place_bits);
  std::array<Number, kMostElements / 4> held;
  std::copy_n(a, product.a.size(), held.begin());
  std::fill_n(a, 2 * product.a.size(), Number{0});
  for (unsigned index = 0; index < product.a.size(); ++index) {
    const unsigned row = index / product.a.columns;
    const unsigned bit = index % product.a.columns * bits;
    const unsigned chunk = bit / place_bits / 2;
    const unsigned place = metadata_of(product, warp, row, chunk, chunks) >> (bit / place_bits % 2 * 2) & 3;
    a[row * product.inner + ((4 * chunk + place) * place_bits + bit % place_bits) / bits] = held[index];
  }
}

/// Every shape is made of blocks of this many rows.
constexpr unsigned kBlockRows = 8;

/// Adds a block of the product to `totals`, with one vector of sums for each of its rows.
template <class Number, unsigned Width>
void accumulate_block(const Product& product, const Number* a, const Number* b, Number* totals) {
  using Numbers [[gnu::vector_size(Width * sizeof(Number))]] = Number;
  const unsigned columns = product.c.columns;
  Numbers sums[kBlockRows] = {};
  for (unsigned inner = 0; inner < product.inner; ++inner) {
    Numbers b_row;
    std::memcpy(&b_row, b + inner * columns, sizeof b_row);
#pragma GCC unroll 8
    for (unsigned row = 0; row < kBlockRows; ++row) {
      const Number factor = a[row * product.inner + inner];
      if constexpr (std::is_integral_v<Number>) {
        sums[row] += product.counts_differences ? factor ^ b_row : factor * b_row;
      } else {
        sums[row] += factor * b_row;
      }
    }
  }
#pragma GCC unroll 8
  for (unsigned row = 0; row < kBlockRows; ++row) {
    Numbers total;
    std::memcpy(&total, totals + row * columns, sizeof total);
    if constexpr (std::is_integral_v<Number>) {
      using Bits [[gnu::vector_size(sizeof(Numbers))]] = std::make_unsigned_t<Number>;
      const auto wrapped = Numbers(Bits(total) + Bits(sums[row]));
      const Numbers overflowed = ((total ^ wrapped) & (sums[row] ^ wrapped) & (product.saturates ? -1 : 0)) >> 31;
      total = (wrapped & ~overflowed) | (((total >> 31) ^ INT32_MAX) & overflowed);
    } else {
      total += sums[row];
    }
    std::memcpy(totals + row * columns, &total, sizeof total);
  }
}

template <class Cpu, class Number>
void accumulate(const Product& product, const Number* a, const Number* b, Number* totals) {
  const unsigned columns = product.c.columns;
  const unsigned b_step = product.b.rows == product.inner ? 0 : product.inner * columns;  // to the next quad pair's
  constexpr unsigned kWidest = std::is_same_v<Cpu, Avx512> ? 16 : 8;
  const bool is_wide = columns >= kWidest;
  for (unsigned row = 0; row < product.c.rows; row += kBlockRows, a += kBlockRows * product.inner, b += b_step) {
    for (unsigned column = 0; column < columns; column += is_wide ? kWidest : 8) {
      Number* block = totals + row * columns + column;
      is_wide ? accumulate_block<Number, kWidest>(product, a, b + column, block)
              : accumulate_block<Number, 8>(product, a, b + column, block);
    }
  }
}

/// Doubles are a chain of fused steps, as on the card. Their shapes all have eight columns.
template <class Cpu>
void accumulate(const Product& product, const double* a, const double* b, double* totals) {
  constexpr unsigned kColumns = 8;
  for (unsigned inner = 0; inner < product.inner; ++inner, b += kColumns) {
    for (unsigned row = 0; row < product.c.rows; ++row) {
      const double factor = a[row * product.inner + inner];
      double* total = totals + row * kColumns;
      WARPSIM_INDEPENDENT_LANES
      for (unsigned column = 0; column < kColumns; ++column) total[column] = std::fma(factor, b[column], total[column]);
    }
  }
}

template <class Number>
struct Multiply {
  template <class Cpu>
  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    constexpr unsigned kLargest = std::is_integral_v<Number> ? kMostElements : kMostFloats;
    const auto& product = step.kept<Product>();
    alignas(64) std::array<std::array<Number, kLargest>, 3> matrices;
    const std::array fragments{&product.a, &product.b, &product.c};
#pragma GCC unroll 1
    for (unsigned index = 0; index < 3; ++index) unpack(*fragments[index], warp, matrices[index].data());

    auto& [a, b, sums] = matrices;
    if (product.sparsity) expand(product, warp, a.data());
    accumulate<Cpu>(product, a.data(), b.data(), sums.data());
    pack<Cpu>(product.d, warp, sums.data(), lanes);
  }
};

}  // namespace

Step bind_matrix_product(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const auto& types = instruction.types;
  const auto [m, n, k] = instruction.shape;
  if (ir::is_float(types[0]) && instruction.has(Modifier::Satfinite)) binder.refuse("PTX 6.5 took it away for floats");
  const bool has_room = m * n <= 256 && (!ir::is_float(types[0]) || std::max(m, n) * k <= int{kMostFloats});
  if (!has_room || m % kBlockRows != 0 || (n != 8 && (n % 16 != 0 || types[0] == Type::F64))) binder.refuse();
  synchronise_warp(binder);

  const auto source = [&](MatrixRole role, unsigned group) {
    return bind_fragment(binder, role, types[1 + group], instruction.source_group(group), false);
  };
  Product product{bind_fragment(binder, MatrixRole::Accumulator, types[0], instruction.destinations, true),
                  source(MatrixRole::A, 0),
                  source(MatrixRole::B, 1),
                  source(MatrixRole::Accumulator, 2),
                  instruction.has(Modifier::Satfinite),
                  instruction.operation == ir::Operation::Xor,
                  k};
  if (instruction.has(Modifier::Sparse)) {
    if (product.a.size() > kMostElements / 4) binder.refuse();
    product.sparsity = {bind_source<U32>(binder, instruction.source_group(3)[0]),
                        unsigned(instruction.sources.back().bits)};
  }
  Step step{.run = types[0] == Type::F64   ? routine_for<Multiply<double>>(binder.level())
                   : types[0] == Type::S32 ? routine_for<Multiply<S32>>(binder.level())
                                           : routine_for<Multiply<float>>(binder.level()),
            .data = binder.keep(std::move(product))};
  return with_rounding(binder, step);
}

}  // namespace warpsim::exec::isa
