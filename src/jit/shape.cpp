#include "jit/shape.hpp"

namespace warpsim::jit {

void Observation::add(const exec::WarpState& warp, exec::Slot slot, unsigned bits, LaneMask lanes) {
  if (bits == 1) {
    const LaneMask set = warp.predicate(slot) & lanes;
    varying_ |= set != 0 && set != lanes;
    return;
  }
  const unsigned spare = 64 - bits;
  const auto at = [&](unsigned lane) {
    return bits > 32 ? warp.row<std::uint64_t>(slot)[lane] : warp.row<std::uint32_t>(slot)[lane];
  };
  unsigned previous = first_lane(lanes);
  for (const unsigned lane : EachLane(lanes & (lanes - 1))) {
    const std::int64_t difference = static_cast<std::int64_t>((at(lane) - at(previous)) << spare) >> spare;
    uniform_ &= difference == 0;
    if (lane / 16 == previous / 16) {
      const std::int64_t distance = lane - previous;
      varying_ |= difference % distance != 0 || (difference != 0 && bits < 32);
      add_stride(difference / distance);
    }
    previous = lane;
  }
}

void Observation::add_stride(std::int64_t stride) {
  varying_ |= stride > Shape::kLongestStride || stride < -Shape::kLongestStride || (stride_ && *stride_ != stride);
  stride_ = stride;
}

Shape Observation::shape() const {
  if (varying_) return kVarying;
  return uniform_ ? Shape() : Shape{Shape::Affine, static_cast<std::int32_t>(stride_.value_or(0))};
}

}  // namespace warpsim::jit
