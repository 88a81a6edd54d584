#include "exec/isa/image.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "exec/launch.hpp"
#include "exec/services.hpp"
#include "exec/spaces/half_warps.hpp"

namespace warpsim::exec::isa {

void TextureFinder::find(unsigned lane) {
  handle_ = handles_[lane];
  texture_ = warp_.launch->services == nullptr ? nullptr : warp_.launch->services->texture(handle_);
  if (texture_ == nullptr) {
    raise(FaultKind::IllegalAddress, step_, warp_, lane,
          fmt::format("{:#x} is no texture or surface object; was it created, and not yet destroyed?", handle_));
  }
  for (const Image& image : texture_->levels) {
    if (image.width == 0) continue;
    const U64 last = texel_address(*texture_, image, image.width - 1, image.height - 1, image.depth - 1);
    AddressRow first;
    first.fill(image.address);
    const auto size = U32(std::min<U64>(last + texture_->format.bytes() - image.address, UINT32_MAX));
    locate(step_, warp_, lane_bit(lane), first,
           {.space = ir::Space::Global, .size = size, .alignment = 1, .told = false});
  }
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

void tell_texels(const Step& step, const WarpState& warp, LaneMask lanes, const AddressRow& addresses,
                 events::AccessKind kind, U32 size) {
  for (const unsigned lane : EachLane(lanes)) lanes &= addresses[lane] == Tap::kBorder ? ~lane_bit(lane) : kAllLanes;
  if (lanes == 0) return;
  warp.observer->on_texels({site_of(step, warp, lanes),
                            kind,
                            ir::Space::Global,
                            size,
                            warp.block,
                            addresses.data(),
                            {shape_of<Baseline>(addresses.data(), lanes & kWholeHalf, size),
                             shape_of<Baseline>(addresses.data() + kHalf, lanes >> kHalf, size)}});
}

namespace {

void query(const Step& step, WarpState& warp, LaneMask lanes) {
  TextureFinder textures(step, warp, step.slots[1]);
  for (const unsigned lane : EachLane(lanes)) {
    const auto& levels = textures.of(lane).levels;
    const Image& image = levels[std::min<std::size_t>(warp.row<U32>(step.slots[2])[lane], levels.size() - 1)];
    const auto wanted = step.mode<Modifier>();
    warp.row<U32>(step.slots[0])[lane] = wanted == Modifier::Width             ? image.width
                                         : wanted == Modifier::Height          ? image.height
                                         : wanted == Modifier::NumMipmapLevels ? U32(levels.size())
                                                                               : image.depth;
  }
}

}  // namespace

Step bind_image_query(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const auto level = std::span(instruction.sources).subspan(1);
  Step step{.run = query,
            .slots = {bind_destination<U32>(binder, instruction.destinations[0]),
                      bind_source<U64>(binder, instruction.sources[0]), bind_vector(binder, level, level.size())[0]}};
  using enum Modifier;
  for (const Modifier wanted : {Width, Height, Depth, ArraySize, NumMipmapLevels}) {
    if (!instruction.has(wanted)) continue;
    step.set_mode(wanted);
    return step;
  }
  binder.refuse("only sizes can be asked of a texture or surface object");
}

}  // namespace warpsim::exec::isa
