#pragma once

// What the texture and the surface instructions share: handles, coordinates and queries.

#include <span>

#include "exec/isa/families.hpp"
#include "exec/isa/footprint.hpp"

namespace warpsim::exec::isa {

/// Finds the object of each lane's handle. The lanes nearly always agree, so it remembers the last.
class TextureFinder {
 public:
  TextureFinder(const Step& step, WarpState& warp, Slot handles) : step_(step), warp_(warp), handles_(warp, handles) {}

  /// Throws a Fault if there is no such object, or if its memory is gone.
  const Texture& of(unsigned lane) {
    if (texture_ == nullptr || handles_[lane] != handle_) find(lane);
    return *texture_;
  }

 private:
  void find(unsigned lane);

  const Step& step_;
  WarpState& warp_;
  Input<U64> handles_;
  U64 handle_ = 0;
  const Texture* texture_ = nullptr;
};

/// An instruction's coordinates. What its geometry lacks is a row of zeros.
struct Coordinates {
  TextureShape shape;
  unsigned dimensions;
  Slot layer;
  std::array<Slot, 3> position;

  /// Takes the layer, if there is one, and the position from the front of the operands.
  static Coordinates bind(Binder& binder, std::span<const ir::Operand> operands);

  /// PTX pads a vector of three to four.
  unsigned vector_size() const { return dimensions == 3 ? 4 : dimensions; }
};

/// The first `count` operands, then rows of zeros.
std::array<Slot, 3> bind_vector(Binder& binder, std::span<const ir::Operand> operands, unsigned count);

/// Tells the observer of one texel for each lane whose address is not Tap::kBorder.
void tell_texels(const Step& step, const WarpState& warp, LaneMask lanes, const AddressRow& addresses,
                 events::AccessKind kind, U32 size);

/// `txq` and `suq`.
Step bind_image_query(Binder& binder);

}  // namespace warpsim::exec::isa
