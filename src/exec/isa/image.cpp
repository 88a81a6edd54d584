#include "exec/isa/image.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "exec/launch.hpp"
#include "exec/services.hpp"
#include "exec/spaces/half_warps.hpp"

namespace warpsim::exec::isa {

const Texture& find_texture(const Step& step, WarpState& warp, unsigned lane, U64 handle) {
  const Texture* texture = warp.launch->services == nullptr ? nullptr : warp.launch->services->texture(handle);
  if (texture == nullptr) {
    raise(FaultKind::IllegalAddress, step, warp, lane,
          fmt::format("{:#x} is no texture or surface object; was it created, and not yet destroyed?", handle));
  }
  for (const Image& image : texture->levels) {
    if (image.width == 0) continue;
    const U64 last = texel_address(*texture, image, image.width - 1, image.height - 1, image.depth - 1);
    AddressRow first;
    first.fill(image.address);
    const auto size = U32(std::min<U64>(last + texture->format.bytes() - image.address, UINT32_MAX));
    locate(step, warp, lane_bit(lane), first,
           {.space = ir::Space::Global, .size = size, .alignment = 1, .told = false});
  }
  return *texture;
}

std::array<Slot, 3> bind_vector(Binder& binder, std::span<const ir::Operand> operands, unsigned count) {
  if (operands.size() < count) binder.refuse("it has too few coordinates");
  std::array<Slot, 3> slots;
  for (unsigned index = 0; index < slots.size(); ++index) {
    slots[index] = index < count ? bind_source<U32>(binder, operands[index]) : binder.constant(0, sizeof(U32));
  }
  return slots;
}

Coordinates Coordinates::bind(Binder& binder, std::span<const ir::Operand> operands) {
  const auto with = [&](TextureShape shape, unsigned dimensions, unsigned layers) {
    const Slot layer = bind_vector(binder, operands, layers)[0];
    return Coordinates{shape, dimensions, layer, bind_vector(binder, operands.subspan(layers), dimensions)};
  };
  using enum ir::Geometry;
  switch (binder.instruction().geometry) {
      // clang-format off
    case D1: return with(TextureShape::Flat, 1, 0);
    case D2: return with(TextureShape::Flat, 2, 0);
    case D3: return with(TextureShape::Volume, 3, 0);
    case Cube: return with(TextureShape::Cube, 3, 0);
    case Array1D: return with(TextureShape::Row, 1, 1);
    case Array2D: return with(TextureShape::Flat, 2, 1);
    case ArrayCube: return with(TextureShape::Cube, 3, 1);
    default: binder.refuse("only graphics interfaces make multisample textures");
      // clang-format on
  }
}

void tell_texels(const Step& step, const WarpState& warp, LaneMask lanes, const Row<U64>& addresses,
                 events::AccessKind kind, U32 size) {
  for (const unsigned lane : EachLane(lanes)) lanes &= addresses[lane] == kNoTexel ? ~lane_bit(lane) : kAllLanes;
  if (lanes == 0) return;
  warp.observer->on_texels({site_of(step, warp, lanes),
                            kind,
                            ir::Space::Global,
                            size,
                            warp.block,
                            addresses.lanes,
                            {shape_of<Baseline>(addresses.lanes, lanes & kWholeHalf, size),
                             shape_of<Baseline>(addresses.lanes + kHalf, lanes >> kHalf, size)}});
}

namespace {

U32 size_of(const Texture& texture, U32 level, Modifier axis) {
  if (level >= texture.levels.size()) return 0;
  const Image& image = texture.levels[level];
  if (axis == Modifier::Depth) return texture.has_depth ? image.depth : 0;
  return axis == Modifier::Width ? image.width : image.height;
}

void query(const Step& step, WarpState& warp, LaneMask lanes) {
  for_each_texture(step, warp, lanes, step.slots[1], [&](const Texture& texture, LaneMask sharing) {
    for (const unsigned lane : EachLane(sharing)) {
      warp.row<U32>(step.slots[0])[lane] = size_of(texture, warp.row<U32>(step.slots[2])[lane], step.mode<Modifier>());
    }
  });
}

}  // namespace

Step bind_image_query(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const auto level = std::span(instruction.sources).subspan(1);
  Step step{.run = query,
            .slots = {bind_destination<U32>(binder, instruction.destinations[0]),
                      bind_source<U64>(binder, instruction.sources[0]), bind_vector(binder, level, level.size())[0]}};
  using enum Modifier;
  for (const Modifier wanted : {Width, Height, Depth}) {
    if (!instruction.has(wanted)) continue;
    step.set_mode(wanted);
    return step;
  }
  binder.refuse("only the width, height and depth can be asked of a texture or surface object");
}

}  // namespace warpsim::exec::isa
