#include "api/cublas/matrix.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>

#include "memory/range.hpp"

namespace warpsim::api::cublas {
namespace {

/// Calls `use` with a value of the C++ type that stores the element.
template <class Use>
auto with_storage(Element element, const Use& use) {
  switch (element) {
      // clang-format off
    case Element::F32: return use(float{});
    case Element::F64: return use(double{});
    case Element::F16: return use(Eigen::half{});
    case Element::BF16: return use(Eigen::bfloat16{});
    case Element::I8: return use(std::int8_t{});
    case Element::U8: return use(std::uint8_t{});
    case Element::I32: return use(std::int32_t{});
    case Element::C32: return use(std::complex<float>{});
    case Element::C64: return use(Complex{});
      // clang-format on
  }
  throw device::Failure(device::Status::NotSupported, "cuBLAS's data type {} is not supported",
                        static_cast<int>(element));
}

template <class To, class From>
To convert(From value) {
  if constexpr (Eigen::NumTraits<From>::IsComplex && !Eigen::NumTraits<To>::IsComplex) {
    return convert<To>(value.real());
  } else if constexpr (Eigen::NumTraits<From>::IsComplex) {
    return To(value);
  } else if constexpr (std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    return static_cast<To>(std::isnan(value) ? 0
                                             : std::clamp<double>(std::nearbyint(value), Limits::min(), Limits::max()));
  } else {
    return To(static_cast<double>(value));
  }
}

void announce(device::RoutineMemory* memory, const Stored& stored, bool is_write) {
  if (memory == nullptr || stored.rows == 0 || stored.columns == 0) return;
  const std::uint64_t bytes = bytes_of(stored.element);
  const std::uint64_t step = std::abs(stored.column_step) * bytes;
  const std::uint64_t columns = step == 0 ? 1 : stored.columns;
  const std::uint64_t column_bytes = stored.rows * bytes;
  const device::Extent extent =
      step == column_bytes ? device::Extent{step * columns} : device::Extent{column_bytes, columns};
  memory->access({memory::address_of(stored.address), step}, extent, is_write);
}

/// Calls `visit(element, row, column)` on each element in place.
template <class Visit>
void for_each_element(const Stored& stored, const Visit& visit) {
  with_storage(stored.element, [&]<class Storage>(Storage /*tag*/) {
    auto* first = static_cast<Storage*>(const_cast<void*>(stored.address));
    if (stored.column_step < 0) first -= (stored.columns - 1) * stored.column_step;
    for (std::int64_t column = 0; column < stored.columns; ++column) {
      for (std::int64_t row = 0; row < stored.rows; ++row) visit(first[column * stored.column_step + row], row, column);
    }
  });
}

template <class T>
Dense<T> product(const Dense<T>& a, const Dense<T>& b) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  Dense<T> result{a.rows, b.columns, std::vector<T>(a.rows * b.columns)};
  Eigen::Map<Matrix>(result.values.data(), a.rows, b.columns).noalias() =
      Eigen::Map<const Matrix>(a.values.data(), a.rows, a.columns) *
      Eigen::Map<const Matrix>(b.values.data(), b.rows, b.columns);
  return result;
}

}  // namespace

std::uint64_t bytes_of(Element element) {
  return with_storage(element, [](auto value) { return sizeof value; });
}

template <class T>
Dense<T> load(device::RoutineMemory* memory, const Stored& stored, Transform transform) {
  announce(memory, stored, false);
  Dense<T> dense{stored.rows, stored.columns, std::vector<T>(stored.rows * stored.columns)};
  const bool turned = transform != Transform::None;
  for_each_element(stored, [&](const auto& element, std::int64_t row, std::int64_t column) {
    const T value = convert<T>(element);
    dense.values[turned ? row * stored.columns + column : column * stored.rows + row] =
        transform == Transform::Adjoint ? conjugate(value) : value;
  });
  if (turned) std::swap(dense.rows, dense.columns);
  return dense;
}

template <class T>
void store(device::RoutineMemory* memory, const Stored& stored, const std::vector<T>& values) {
  announce(memory, stored, true);
  for_each_element(stored, [&]<class Storage>(Storage& element, std::int64_t row, std::int64_t column) {
    element = convert<Storage>(values[column * stored.rows + row]);
  });
}

template Dense<double> load(device::RoutineMemory*, const Stored&, Transform);
template Dense<Complex> load(device::RoutineMemory*, const Stored&, Transform);
template void store(device::RoutineMemory*, const Stored&, const std::vector<double>&);
template void store(device::RoutineMemory*, const Stored&, const std::vector<Complex>&);

Dense<double> multiply(const Dense<double>& a, const Dense<double>& b) { return product(a, b); }
Dense<Complex> multiply(const Dense<Complex>& a, const Dense<Complex>& b) { return product(a, b); }

}  // namespace warpsim::api::cublas
