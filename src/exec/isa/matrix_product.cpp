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
#pragma GCC unroll 8
    WARPSIM_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane) matrix[places[lane]] = numbers[lane];
  }
}

template <class Cpu, class Number>
void pack(const Fragment& fragment, const WarpState& warp, const Number* matrix, LaneMask lanes) {
  const U16* places = fragment.places.data();
  const auto next_element = [&] {
    Row<Number> numbers;
#pragma GCC unroll 8
    WARPSIM_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane) numbers[lane] = matrix[*places++];
    return numbers;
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
        WARPSIM_INDEPENDENT_LANES
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
          result[lane] = narrow(kF16, second[lane]) << 16 | narrow(kF16, first[lane]);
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

/// Adds to one row of the result the product of a's row and b. Doubles are a chain of fused steps, as on the card.
template <class Number, unsigned Columns>
void accumulate_row(const Product& product, const Number* a_row, const Number* b, Number* row) {
  constexpr bool kChained = std::is_same_v<Number, double>;
  std::array<Number, Columns> sums;
  for (unsigned column = 0; column < Columns; ++column) sums[column] = kChained ? row[column] : Number{0};
  for (unsigned inner = 0; inner < product.inner; ++inner) {
    Number factor = a_row[inner];
    Number offset = 0;
    if (std::is_integral_v<Number> && product.counts_differences) offset = factor, factor = 1 - 2 * factor;
#pragma GCC unroll 1
    for (unsigned column = 0; column < Columns; ++column) {
      const Number other = b[inner * Columns + column];
      if constexpr (std::is_integral_v<Number>) {
        sums[column] += factor * other + offset;
      } else {
        sums[column] = kChained ? std::fma(factor, other, sums[column]) : sums[column] + factor * other;
      }
    }
  }
  for (unsigned column = 0; column < Columns; ++column) {
    if constexpr (std::is_integral_v<Number>) {
      const S64 sum = S64{row[column]} + sums[column];
      row[column] = S32(product.saturates ? std::clamp<S64>(sum, INT32_MIN, INT32_MAX) : sum);
    } else {
      row[column] = kChained ? sums[column] : row[column] + sums[column];
    }
  }
}

template <class Number, unsigned Columns>
void accumulate(const Product& product, const Number* a, const Number* b, Number* sums) {
  const unsigned inner = product.inner;
  const unsigned b_step = product.b.rows == inner ? 0 : inner * Columns;  // from one quad pair's to the next
  for (unsigned row = 0; row < product.c.rows; ++row) {
    accumulate_row<Number, Columns>(product, a + row * inner, b + row / 8 * b_step, sums + row * Columns);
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
    if (product.c.columns == 8) accumulate<Number, 8>(product, a.data(), b.data(), sums.data());
    if (product.c.columns == 16) accumulate<Number, 16>(product, a.data(), b.data(), sums.data());
    if (product.c.columns == 32) accumulate<Number, 32>(product, a.data(), b.data(), sums.data());
    pack<Cpu>(product.d, warp, sums.data(), lanes);
  }
};

}  // namespace

Step bind_matrix_product(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const auto& types = instruction.types;
  const auto [m, n, k] = instruction.shape;
  if (ir::is_float(types[0]) && instruction.has(Modifier::Satfinite)) binder.refuse("PTX 6.5 took it away for floats");
  if ((n != 8 && n != 16 && n != 32) || m * n > 256 ||
      (ir::is_float(types[0]) && std::max(m, n) * k > int{kMostFloats}))
    binder.refuse();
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
