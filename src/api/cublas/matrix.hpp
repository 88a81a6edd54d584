#pragma once

// Every routine copies its operands into dense matrices of doubles, computes there, and rounds once as it stores.

#include <complex>
#include <cstdint>
#include <vector>

#include "device/work.hpp"

namespace warpsim::api::cublas {

using Complex = std::complex<double>;

/// Numbered as cudaDataType.
enum class Element : int { F32 = 0, F64 = 1, F16 = 2, I8 = 3, C32 = 4, C64 = 5, U8 = 8, I32 = 10, BF16 = 14 };

/// Numbered as cublasOperation_t.
enum class Transform : int { None, Transpose, Adjoint };

constexpr bool is_complex(Element element) { return element == Element::C32 || element == Element::C64; }

/// Throws NotSupported for a number that is none of these.
std::uint64_t bytes_of(Element element);

/// A column-major matrix in the program's memory. A vector is one row, whose columns are its increment apart.
struct Stored {
  const void* address = nullptr;
  Element element = Element::F32;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::int64_t column_step = 1;  ///< In elements. If it is negative, the last column is at `address`.
};

inline Stored stored_vector(const void* address, Element element, int length, int increment) {
  return {address, element, 1, length, increment};
}

/// Column-major, with no gaps. T is double or Complex.
template <class T>
struct Dense {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<T> values;
};

/// With null for `memory`, the matrix is the host's own, and nobody is told of the access.
template <class T>
Dense<T> load(device::RoutineMemory* memory, const Stored& stored, Transform transform = Transform::None);

template <class T>
void store(device::RoutineMemory* memory, const Stored& stored, const std::vector<T>& values);

Dense<double> multiply(const Dense<double>& a, const Dense<double>& b);
Dense<Complex> multiply(const Dense<Complex>& a, const Dense<Complex>& b);

inline double conjugate(double value) { return value; }
inline Complex conjugate(Complex value) { return std::conj(value); }

}  // namespace warpsim::api::cublas
