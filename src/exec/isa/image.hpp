#pragma once

// What the texture and the surface instructions share: handles, coordinates and queries.

#include <span>

#include "exec/isa/families.hpp"
#include "exec/isa/footprint.hpp"

namespace warpsim::exec::isa {

/// Throws a Fault if there is no such object, or if its memory is gone.
const Texture& find_texture(const Step& step, WarpState& warp, unsigned lane, U64 handle);

/// Calls `visit(texture, lanes)` for each object among the lanes' handles. There is nearly always just one.
template <class Visit>
void for_each_texture(const Step& step, WarpState& warp, LaneMask lanes, Slot handles, Visit visit) {
  const U64* row = warp.row<U64>(handles);
  while (lanes != 0) {
    const U64 handle = row[first_lane(lanes)];
    const LaneMask sharing =
        lanes & Baseline::top_bits(tabulate([&](unsigned lane) { return to_lane(row[lane] == handle); }));
    visit(find_texture(step, warp, first_lane(lanes), handle), sharing);
    lanes &= ~sharing;
  }
}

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

/// Tells the observer of one texel for each lane whose address is not kNoTexel.
void tell_texels(const Step& step, const WarpState& warp, LaneMask lanes, const Row<U64>& addresses,
                 events::AccessKind kind, U32 size);

/// `txq` and `suq`.
Step bind_image_query(Binder& binder);

}  // namespace warpsim::exec::isa
