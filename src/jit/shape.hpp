#pragma once

#include <cstdint>
#include <optional>

#include "base/lanes.hpp"
#include "exec/simt/warp.hpp"

namespace warpsim::jit {

/// How a value differs between the active lanes, which decides how compiled code holds it.
struct Shape {
  enum Kind : std::uint8_t {
    Uniform,  ///< One scalar.
    Affine,   ///< A scalar for each half-warp, plus `stride` for each lane of it.
    Varying,  ///< A vector.
  };

  Kind kind = Uniform;
  std::int32_t stride = 0;

  static constexpr std::int64_t kLongestStride = 1 << 20;

  constexpr bool is_flat() const { return kind != Varying && stride == 0; }
  constexpr bool operator==(const Shape&) const = default;
};

inline constexpr Shape kVarying{Shape::Varying};

/// The narrowest shape that holds values of both.
constexpr Shape join(Shape a, Shape b) {
  if (a.kind == Shape::Varying || b.kind == Shape::Varying || a.stride != b.stride) return kVarying;
  return a.kind == Shape::Affine ? a : b;
}

/// What a register has been seen to hold.
class Observation {
 public:
  void add(const exec::WarpState& warp, exec::Slot slot, unsigned bits, LaneMask lanes);
  Shape shape() const;

 private:
  void add_stride(std::int64_t stride);

  bool uniform_ = true;
  bool varying_ = false;
  std::optional<std::int64_t> stride_;  ///< None until a half-warp has had two active lanes.
};

}  // namespace warpsim::jit
