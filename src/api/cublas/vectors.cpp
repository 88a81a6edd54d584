// Level 1: routines on vectors.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "api/cublas/handle.hpp"

using namespace warpsim;
using namespace warpsim::api::cublas;
using device::RoutineMemory;

namespace {

struct Vector {
  const void* address;
  int increment;
};

/// A call of one routine on vectors of one length.
struct Call {
  Handle* handle;
  const char* name;
  Element element;
  int length;

  Stored stored(Vector vector) const {
    return stored_vector(vector.address, element, std::max(length, 0), vector.increment);
  }

  /// The routines of one vector pass over it unless its increment is positive.
  Stored forwards(Vector vector) const {
    return vector.increment > 0 ? stored(vector) : stored_vector(nullptr, element, 0, 1);
  }

  Element real_element() const {
    return element == Element::F32 || element == Element::C32 ? Element::F32 : Element::F64;
  }
};

/// BLAS's measure of a complex number, for sums and extremes.
double size_of(Complex value) { return std::abs(value.real()) + std::abs(value.imag()); }

Result axpy(const Call& c, const void* alpha, Vector x, Vector y) {
  return call(c.handle, [&](const Handle& self) {
    self.submit(c.name, c.element, [=, factor = self.scalar(alpha, c.element)]<class T>(RoutineMemory& memory, T) {
      const T scale = factor.get<T>(memory);
      if (scale == T{}) return;
      const std::vector<T> addends = load<T>(&memory, c.stored(x)).values;
      std::vector<T> sums = load<T>(&memory, c.stored(y)).values;
      for (std::size_t index = 0; index < sums.size(); ++index) sums[index] += scale * addends[index];
      store(&memory, c.stored(y), sums);
    });
  });
}

Result scal(const Call& c, const void* alpha, Element alpha_element, Vector x) {
  return call(c.handle, [&](const Handle& self) {
    self.submit(c.name, c.element, [=, factor = self.scalar(alpha, alpha_element)]<class T>(RoutineMemory& memory, T) {
      const T scale = factor.get<T>(memory);
      std::vector<T> values = load<T>(&memory, c.forwards(x)).values;
      for (T& value : values) value *= scale;
      store(&memory, c.forwards(x), values);
    });
  });
}

Result copy(const Call& c, Vector x, Vector y, bool both_ways) {
  return call(c.handle, [&](const Handle& self) {
    self.submit(c.name, c.element, [=]<class T>(RoutineMemory& memory, T) {
      const std::vector<T> values = load<T>(&memory, c.stored(x)).values;
      if (both_ways) store(&memory, c.stored(x), load<T>(&memory, c.stored(y)).values);
      store(&memory, c.stored(y), values);
    });
  });
}

Result dot(const Call& c, Transform first, Vector x, Vector y, void* result) {
  return call(c.handle, [&](const Handle& self) {
    self.reduce(c.name, c.element, {result, c.element}, [=]<class T>(RoutineMemory& memory, T zero) {
      const std::vector<T> a = load<T>(&memory, c.stored(x), first).values;
      const std::vector<T> b = load<T>(&memory, c.stored(y)).values;
      return std::inner_product(a.begin(), a.end(), b.begin(), zero);
    });
  });
}

/// Sums are long doubles, so that the squares of doubles do not overflow.
Result norm(const Call& c, bool euclidean, Vector x, void* result) {
  return call(c.handle, [&](const Handle& self) {
    self.reduce(c.name, c.element, {result, c.real_element()}, [=]<class T>(RoutineMemory& memory, T) {
      long double sum = 0;
      for (const T value : load<T>(&memory, c.forwards(x)).values) {
        sum += euclidean ? std::norm(std::complex<long double>(value)) : size_of(value);
      }
      return static_cast<double>(euclidean ? std::sqrt(sum) : sum);
    });
  });
}

/// Counts from 1, as Fortran does; 0 for no elements.
Result extreme(const Call& c, bool largest, Vector x, int* result) {
  return call(c.handle, [&](const Handle& self) {
    self.reduce(c.name, c.element, {result, Element::I32}, [=]<class T>(RoutineMemory& memory, T) {
      const std::vector<T> values = load<T>(&memory, c.forwards(x)).values;
      const auto found =
          std::ranges::min_element(values, {}, [&](T value) { return (largest ? -1 : 1) * size_of(value); });
      return values.empty() ? 0.0 : static_cast<double>(found - values.begin() + 1);
    });
  });
}

}  // namespace

// clang-format off
#define WARPSIM_CALL(type) {handle, __func__, Element::type, n}

#define WARPSIM_LEVEL_1(X, x_, NORM, type)                                                                            \
  WARPSIM_API Result cublas##X##axpy_v2(Handle* handle, int n, const void* alpha, const void* x, int dx, void* y,     \
                                        int dy) {                                                                     \
    return axpy(WARPSIM_CALL(type), alpha, {x, dx}, {y, dy});                                                         \
  }                                                                                                                   \
  WARPSIM_API Result cublas##X##copy_v2(Handle* handle, int n, const void* x, int dx, void* y, int dy) {              \
    return copy(WARPSIM_CALL(type), {x, dx}, {y, dy}, false);                                                         \
  }                                                                                                                   \
  WARPSIM_API Result cublas##X##swap_v2(Handle* handle, int n, void* x, int dx, void* y, int dy) {                    \
    return copy(WARPSIM_CALL(type), {x, dx}, {y, dy}, true);                                                          \
  }                                                                                                                   \
  WARPSIM_API Result cublas##NORM##nrm2_v2(Handle* handle, int n, const void* x, int dx, void* result) {              \
    return norm(WARPSIM_CALL(type), true, {x, dx}, result);                                                           \
  }                                                                                                                   \
  WARPSIM_API Result cublas##NORM##asum_v2(Handle* handle, int n, const void* x, int dx, void* result) {              \
    return norm(WARPSIM_CALL(type), false, {x, dx}, result);                                                          \
  }                                                                                                                   \
  WARPSIM_API Result cublasI##x_##amax_v2(Handle* handle, int n, const void* x, int dx, int* result) {                \
    return extreme(WARPSIM_CALL(type), true, {x, dx}, result);                                                        \
  }                                                                                                                   \
  WARPSIM_API Result cublasI##x_##amin_v2(Handle* handle, int n, const void* x, int dx, int* result) {                \
    return extreme(WARPSIM_CALL(type), false, {x, dx}, result);                                                       \
  }

#define WARPSIM_SCAL(X, type, alpha_type)                                                                             \
  WARPSIM_API Result cublas##X##scal_v2(Handle* handle, int n, const void* alpha, void* x, int dx) {                  \
    return scal(WARPSIM_CALL(type), alpha, Element::alpha_type, {x, dx});                                             \
  }

#define WARPSIM_DOT(name, type, first)                                                                                \
  WARPSIM_API Result cublas##name##_v2(Handle* handle, int n, const void* x, int dx, const void* y, int dy,           \
                                       void* result) {                                                                \
    return dot(WARPSIM_CALL(type), Transform::first, {x, dx}, {y, dy}, result);                                       \
  }
// clang-format on

WARPSIM_LEVEL_1(S, s, S, F32)
WARPSIM_LEVEL_1(D, d, D, F64)
WARPSIM_LEVEL_1(C, c, Sc, C32)
WARPSIM_LEVEL_1(Z, z, Dz, C64)

WARPSIM_SCAL(S, F32, F32)
WARPSIM_SCAL(D, F64, F64)
WARPSIM_SCAL(C, C32, C32)
WARPSIM_SCAL(Z, C64, C64)
WARPSIM_SCAL(Cs, C32, F32)
WARPSIM_SCAL(Zd, C64, F64)

WARPSIM_DOT(Sdot, F32, None)
WARPSIM_DOT(Ddot, F64, None)
WARPSIM_DOT(Cdotu, C32, None)
WARPSIM_DOT(Zdotu, C64, None)
WARPSIM_DOT(Cdotc, C32, Adjoint)
WARPSIM_DOT(Zdotc, C64, Adjoint)
