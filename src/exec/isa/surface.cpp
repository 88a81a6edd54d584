// `suld`, `sust` and `sured`: raw bytes of an image, at coordinates whose x counts bytes.

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "exec/isa/atomic.hpp"
#include "exec/isa/image.hpp"
#include "memory/range.hpp"

namespace warpsim::exec::isa {
namespace {

using events::AccessKind;

struct SurfaceAccess {
  AccessKind kind;
  AtomicUpdate update;
  bool clamps;
  bool traps;
  U32 element_bytes;
  Slot handle;
  Coordinates coordinates;
  std::vector<Slot> elements;

  U32 size() const { return element_bytes * U32(elements.size()); }

  /// kNoTexel where a load gives zeros and a store does nothing.
  U64 address_of(const Step& step, const WarpState& warp, unsigned lane, const Texture& surface) const {
    const Image& image = surface.levels[0];
    const auto coordinate = [&](Slot slot) { return S64{Input<S32>(warp, slot)[lane]}; };
    const S64 x = coordinate(coordinates.position[0]);
    const S64 y = coordinate(coordinates.position[1]);
    const S64 z = coordinate(coordinates.position[2]) + Input<U32>(warp, coordinates.layer)[lane];
    if (x % size() != 0) {
      raise(FaultKind::MisalignedAddress, step, warp, lane,
            fmt::format("a {}-byte surface access at x = {}; x counts bytes, so it must be a multiple of {}", size(), x,
                        size()));
    }
    const S64 last_x = (S64{image.width} * surface.format.bytes() / size() - 1) * size();
    const S64 near_x = std::max<S64>(std::min(x, last_x), 0);
    const S64 near_y = std::clamp<S64>(y, 0, image.height - 1);
    const S64 near_z = std::clamp<S64>(z, 0, image.depth - 1);
    if (last_x >= 0 && (clamps || (near_x == x && near_y == y && near_z == z))) {
      return image.address + near_z * image.slice_bytes + near_y * image.row_bytes + near_x;
    }
    if (!traps) return kNoTexel;
    raise(FaultKind::IllegalAddress, step, warp, lane,
          fmt::format("({}, {}, {}) is outside a surface of {} bytes by {} by {}", x, y, z,
                      U64{image.width} * surface.format.bytes(), image.height, image.depth));
  }

  void transfer(const WarpState& warp, unsigned lane, U64 address) const {
    for (std::size_t index = 0; index < elements.size(); ++index) {
      const unsigned lane_bytes = std::max(element_bytes, 4U);
      std::byte* held = warp.bytes(elements[index]) + lane * lane_bytes;
      if (kind == AccessKind::Load) std::memset(held, 0, lane_bytes);
      if (address == kNoTexel) continue;
      std::byte* stored = memory::host_pointer(address) + index * element_bytes;
      if (kind == AccessKind::Load) std::memcpy(held, stored, element_bytes);
      if (kind == AccessKind::Store) std::memcpy(stored, held, element_bytes);
      if (kind == AccessKind::Atomic) update.apply(stored, held, element_bytes, true);
    }
  }

  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<SurfaceAccess>();
    Row<U64> addresses{};
    for_each_texture(step, warp, lanes, self.handle, [&](const Texture& surface, LaneMask sharing) {
      for (const unsigned lane : EachLane(sharing)) addresses[lane] = self.address_of(step, warp, lane, surface);
    });
    if (warp.observer != nullptr) tell_texels(step, warp, lanes, addresses, self.kind, self.size());
    for (const unsigned lane : EachLane(lanes)) self.transfer(warp, lane, addresses[lane]);
  }
};

}  // namespace

Step bind_surface(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.opcode == Opcode::Suq) return bind_image_query(binder);
  if (instruction.has(Modifier::Formatted)) binder.refuse("warpsim has only the unformatted `.b` accesses of surfaces");

  const bool loads = instruction.opcode == Opcode::Suld;
  const std::span sources = instruction.sources;
  SurfaceAccess access{.kind = loads                                ? AccessKind::Load
                               : instruction.opcode == Opcode::Sust ? AccessKind::Store
                                                                    : AccessKind::Atomic,
                       .update = {instruction.operation, instruction.type()},
                       .clamps = instruction.has(Modifier::Clamp),
                       .traps = !instruction.has(Modifier::Zero),
                       .element_bytes = ir::bytes_of(instruction.type()),
                       .handle = bind_source<U64>(binder, sources[0]),
                       .coordinates = Coordinates::bind(binder, sources.subspan(1))};
  const unsigned lane_bytes = std::max(access.element_bytes, 4U);
  for (const ir::Operand& element :
       loads ? std::span(instruction.destinations) : sources.last(instruction.vector_width)) {
    access.elements.push_back(loads ? binder.destination(element, lane_bytes, false)
                                    : binder.source(element, lane_bytes));
  }
  return {.run = SurfaceAccess::run, .data = binder.keep(std::move(access))};
}

}  // namespace warpsim::exec::isa
