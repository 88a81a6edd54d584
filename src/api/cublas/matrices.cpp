// Levels 2 and 3: GEMM in all its forms, and what can be put as a GEMM.
#include <algorithm>
#include <array>

#include "api/cublas/handle.hpp"

using namespace warpsim;
using namespace warpsim::api::cublas;
using device::require;
using device::RoutineMemory;

namespace {

/// An operand, as the call gives it. In a batch, the matrices are `stride` elements apart, or `address` is a list.
struct Operand {
  const void* address;
  Element element;
  int leading;
  Transform transform = Transform::None;
  long long stride = 0;
};

struct Batch {
  int count = 1;
  bool listed = false;
};

/// An operand whose shape has been checked.
struct Matrix {
  Stored stored;
  Transform transform = Transform::None;
  long long stride = 0;

  Stored member(RoutineMemory& memory, Batch batch, int index) const {
    Stored result = stored;
    if (batch.listed) {
      const auto* entry = static_cast<const void* const*>(stored.address) + index;
      memory.access({reinterpret_cast<std::uint64_t>(entry)}, {sizeof *entry}, false);
      result.address = *entry;
    } else {
      result.address =
          static_cast<const char*>(stored.address) + index * stride * static_cast<long long>(bytes_of(stored.element));
    }
    return result;
  }
};

/// `rows` and `columns` are those after the transform.
Matrix shaped(const Operand& operand, int rows, int columns) {
  require(rows >= 0 && columns >= 0 && operand.transform >= Transform::None && operand.transform <= Transform::Adjoint);
  if (operand.transform != Transform::None) std::swap(rows, columns);
  require(operand.leading >= std::max(rows, 1) && bytes_of(operand.element) > 0);
  return {{operand.address, operand.element, rows, columns, operand.leading}, operand.transform, operand.stride};
}

Matrix vector(const void* address, Element element, int length, int increment, Transform transform) {
  require(length >= 0 && increment != 0);
  return {stored_vector(address, element, length, increment), transform};
}

/// Adds `scale` times a term to the sums. As in BLAS, a term with a scale of zero is not read, and may hold anything.
template <class T, class Term>
void accumulate(std::vector<T>& sums, T scale, const Term& term) {
  if (scale == T{}) return;
  const std::vector<T> values = term().values;
  for (std::size_t index = 0; index < sums.size(); ++index) sums[index] += scale * values[index];
}

/// c = alpha a b + beta c
void submit_product(const Handle& handle, const char* name, Scalar alpha, const Matrix& a, const Matrix& b, Scalar beta,
                    const Matrix& c, Batch batch = {}) {
  require(batch.count >= 0);
  if (c.stored.rows == 0 || c.stored.columns == 0) return;
  handle.submit(name, c.stored.element, [=]<class T>(RoutineMemory& memory, T) {
    for (int index = 0; index < batch.count; ++index) {
      const auto read = [&](const Matrix& matrix) {
        return load<T>(&memory, matrix.member(memory, batch, index), matrix.transform);
      };
      std::vector<T> sums(c.stored.rows * c.stored.columns);
      accumulate(sums, alpha.get<T>(memory), [&] { return multiply(read(a), read(b)); });
      accumulate(sums, beta.get<T>(memory), [&] { return read(c); });
      store(&memory, c.member(memory, batch, index), sums);
    }
  });
}

struct Call {
  Handle* handle;
  const char* name;
  Element scalars;
};

Result gemm(const Call& on, int m, int n, int k, const void* alpha, const Operand& a, const Operand& b,
            const void* beta, const Operand& c, Batch batch = {}) {
  return call(on.handle, [&](const Handle& self) {
    submit_product(self, on.name, self.scalar(alpha, on.scalars), shaped(a, m, k), shaped(b, k, n),
                   self.scalar(beta, on.scalars), shaped(c, m, n), batch);
  });
}

Result gemv(const Call& on, int m, int n, const void* alpha, const Operand& a, const void* x, int dx, const void* beta,
            void* y, int dy) {
  return call(on.handle, [&](const Handle& self) {
    if (a.transform != Transform::None) std::swap(m, n);
    const Matrix matrix = shaped(a, m, n);
    if (n == 0) return;
    submit_product(self, on.name, self.scalar(alpha, on.scalars), matrix,
                   vector(x, a.element, n, dx, Transform::Transpose), self.scalar(beta, on.scalars),
                   vector(y, a.element, m, dy, Transform::None));
  });
}

/// a += alpha x y', where the row y' is conjugated or not.
Result ger(const Call& on, bool conjugated, int m, int n, const void* alpha, const void* x, int dx, const void* y,
           int dy, const Operand& a) {
  return call(on.handle, [&](const Handle& self) {
    const Matrix column = vector(x, a.element, m, dx, Transform::Transpose);
    const Matrix row = vector(y, a.element, n, dy, conjugated ? Transform::Adjoint : Transform::Transpose);
    self.submit(
        on.name, a.element,
        [=, scale = self.scalar(alpha, on.scalars), sum = shaped(a, m, n).stored]<class T>(RoutineMemory& memory, T) {
          std::vector<T> sums = load<T>(&memory, sum).values;
          accumulate(sums, scale.get<T>(memory), [&] {
            return multiply(load<T>(&memory, column.stored, column.transform),
                            {1, n, load<T>(&memory, row.stored, row.transform).values});
          });
          store(&memory, sum, sums);
        });
  });
}

/// c = alpha a + beta b
Result geam(const Call& on, int m, int n, const void* alpha, const Operand& a, const void* beta, const Operand& b,
            const Operand& c) {
  return call(on.handle, [&](const Handle& self) {
    const std::array terms = {std::pair(self.scalar(alpha, on.scalars), shaped(a, m, n)),
                              std::pair(self.scalar(beta, on.scalars), shaped(b, m, n))};
    self.submit(on.name, c.element, [terms, sum = shaped(c, m, n).stored]<class T>(RoutineMemory& memory, T) {
      std::vector<T> sums(sum.rows * sum.columns);
      for (const std::pair<Scalar, Matrix>& term : terms) {
        accumulate(sums, term.first.get<T>(memory),
                   [&] { return load<T>(&memory, term.second.stored, term.second.transform); });
      }
      store(&memory, sum, sums);
    });
  });
}

/// The type of alpha and beta, from a cublasComputeType_t or, as older programs give it, a cudaDataType.
Element scalars_of(int compute, Element result) {
  constexpr int kHalf = 64;
  constexpr int kDouble = 70;
  constexpr int kInteger = 72;
  constexpr int kEmulatedDouble = 79;
  if (compute < kHalf) return static_cast<Element>(compute);
  const int plain = compute & ~1;  // each has a pedantic twin
  if (plain == kHalf) return Element::F16;
  if (plain == kInteger) return Element::I32;
  if (plain == kDouble || compute == kEmulatedDouble) return is_complex(result) ? Element::C64 : Element::F64;
  return is_complex(result) ? Element::C32 : Element::F32;
}

}  // namespace

#define WARPSIM_SHAPES Handle *handle, Transform ta, Transform tb, int m, int n, int k, const void *alpha

// clang-format off
#define WARPSIM_GEMM(name, type)                                                                                      \
  WARPSIM_API Result name(WARPSIM_SHAPES, const void* a, int lda, const void* b, int ldb, const void* beta, void* c,  \
                          int ldc) {                                                                                  \
    return gemm({handle, __func__, type}, m, n, k, alpha, {a, type, lda, ta}, {b, type, ldb, tb}, beta,               \
                {c, type, ldc});                                                                                      \
  }

#define WARPSIM_BATCHED_GEMM(X, type)                                                                                 \
  WARPSIM_API Result cublas##X##gemmBatched(WARPSIM_SHAPES, const void* a, int lda, const void* b, int ldb,           \
                                            const void* beta, void* c, int ldc, int count) {                          \
    return gemm({handle, __func__, type}, m, n, k, alpha, {a, type, lda, ta}, {b, type, ldb, tb}, beta,               \
                {c, type, ldc}, {count, true});                                                                       \
  }                                                                                                                   \
  WARPSIM_API Result cublas##X##gemmStridedBatched(WARPSIM_SHAPES, const void* a, int lda, long long sa,              \
                                                   const void* b, int ldb, long long sb, const void* beta, void* c,   \
                                                   int ldc, long long sc, int count) {                                \
    return gemm({handle, __func__, type}, m, n, k, alpha, {a, type, lda, ta, sa}, {b, type, ldb, tb, sb}, beta,       \
                {c, type, ldc, Transform::None, sc}, {count});                                                        \
  }

#define WARPSIM_MATRIX_ROUTINES(X, type)                                                                              \
  WARPSIM_GEMM(cublas##X##gemm_v2, type)                                                                              \
  WARPSIM_BATCHED_GEMM(X, type)                                                                                       \
  WARPSIM_API Result cublas##X##gemv_v2(Handle* handle, Transform ta, int m, int n, const void* alpha, const void* a, \
                                        int lda, const void* x, int dx, const void* beta, void* y, int dy) {          \
    return gemv({handle, __func__, type}, m, n, alpha, {a, type, lda, ta}, x, dx, beta, y, dy);                       \
  }                                                                                                                   \
  WARPSIM_API Result cublas##X##geam(Handle* handle, Transform ta, Transform tb, int m, int n, const void* alpha,     \
                                     const void* a, int lda, const void* beta, const void* b, int ldb, void* c,       \
                                     int ldc) {                                                                       \
    return geam({handle, __func__, type}, m, n, alpha, {a, type, lda, ta}, beta, {b, type, ldb, tb}, {c, type, ldc}); \
  }

#define WARPSIM_GER(name, type, conjugated)                                                                           \
  WARPSIM_API Result name(Handle* handle, int m, int n, const void* alpha, const void* x, int dx, const void* y,      \
                          int dy, void* a, int lda) {                                                                 \
    return ger({handle, __func__, type}, conjugated, m, n, alpha, x, dx, y, dy, {a, type, lda});                      \
  }
// clang-format on

WARPSIM_MATRIX_ROUTINES(S, Element::F32)
WARPSIM_MATRIX_ROUTINES(D, Element::F64)
WARPSIM_MATRIX_ROUTINES(C, Element::C32)
WARPSIM_MATRIX_ROUTINES(Z, Element::C64)
WARPSIM_GEMM(cublasHgemm, Element::F16)
WARPSIM_BATCHED_GEMM(H, Element::F16)

WARPSIM_GER(cublasSger_v2, Element::F32, false)
WARPSIM_GER(cublasDger_v2, Element::F64, false)
WARPSIM_GER(cublasCgeru_v2, Element::C32, false)
WARPSIM_GER(cublasZgeru_v2, Element::C64, false)
WARPSIM_GER(cublasCgerc_v2, Element::C32, true)
WARPSIM_GER(cublasZgerc_v2, Element::C64, true)

WARPSIM_API Result cublasSgemmEx(WARPSIM_SHAPES, const void* a, Element ea, int lda, const void* b, Element eb, int ldb,
                                 const void* beta, void* c, Element ec, int ldc) {
  return gemm({handle, __func__, Element::F32}, m, n, k, alpha, {a, ea, lda, ta}, {b, eb, ldb, tb}, beta, {c, ec, ldc});
}

WARPSIM_API Result cublasGemmEx(WARPSIM_SHAPES, const void* a, Element ea, int lda, const void* b, Element eb, int ldb,
                                const void* beta, void* c, Element ec, int ldc, int compute, int /*algorithm*/) {
  return gemm({handle, __func__, scalars_of(compute, ec)}, m, n, k, alpha, {a, ea, lda, ta}, {b, eb, ldb, tb}, beta,
              {c, ec, ldc});
}

WARPSIM_API Result cublasGemmBatchedEx(WARPSIM_SHAPES, const void* a, Element ea, int lda, const void* b, Element eb,
                                       int ldb, const void* beta, void* c, Element ec, int ldc, int count, int compute,
                                       int /*algorithm*/) {
  return gemm({handle, __func__, scalars_of(compute, ec)}, m, n, k, alpha, {a, ea, lda, ta}, {b, eb, ldb, tb}, beta,
              {c, ec, ldc}, {count, true});
}

WARPSIM_API Result cublasGemmStridedBatchedEx(WARPSIM_SHAPES, const void* a, Element ea, int lda, long long sa,
                                              const void* b, Element eb, int ldb, long long sb, const void* beta,
                                              void* c, Element ec, int ldc, long long sc, int count, int compute,
                                              int /*algorithm*/) {
  return gemm({handle, __func__, scalars_of(compute, ec)}, m, n, k, alpha, {a, ea, lda, ta, sa}, {b, eb, ldb, tb, sb},
              beta, {c, ec, ldc, Transform::None, sc}, {count});
}
