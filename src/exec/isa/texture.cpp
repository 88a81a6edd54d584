// `tex` and `tld4`.

#include <algorithm>
#include <optional>
#include <vector>

#include "exec/isa/float_format.hpp"
#include "exec/isa/image.hpp"

namespace warpsim::exec::isa {
namespace {

template <class T>
std::array<T, 3> read_vector(const WarpState& warp, const std::array<Slot, 3>& slots, unsigned lane) {
  return {Input<T>(warp, slots[0])[lane], Input<T>(warp, slots[1])[lane], Input<T>(warp, slots[2])[lane]};
}

struct Fetch {
  Slot handle;
  Coordinates coordinates;
  bool by_index = false;  ///< Integer coordinates, which pass the sampler by.
  std::array<Slot, 3> offset;
  std::optional<Slot> level;
  std::optional<std::array<std::array<Slot, 3>, 2>> gradients;
  std::optional<unsigned> gathered_channel;

  Type result_type = Type::None;
  std::vector<Slot> results;
  Slot resident;

  Lookup lookup_of(const Texture& texture, const WarpState& warp, unsigned lane) const {
    Lookup lookup{coordinates.shape, read_vector<float>(warp, coordinates.position, lane),
                  Input<U32>(warp, coordinates.layer)[lane], read_vector<S32>(warp, offset, lane)};
    if (level) lookup.level = level_of_detail(texture, Input<float>(warp, *level)[lane]);
    if (gradients) {
      const Vector along_x = read_vector<float>(warp, (*gradients)[0], lane);
      const Vector along_y = read_vector<float>(warp, (*gradients)[1], lane);
      lookup.level = level_of_detail(texture, level_of_gradients(texture, lookup, along_x, along_y));
    }
    return lookup;
  }

  /// Outside the image there are zeros, whatever the address mode.
  Texel fetch_by_index(const Texture& texture, const WarpState& warp, unsigned lane, Footprint& footprint) const {
    const auto [x, y, z] = read_vector<U32>(warp, coordinates.position, lane);
    const auto [dx, dy, dz] = read_vector<U32>(warp, offset, lane);
    const U32 wanted_level = level ? Input<U32>(warp, *level)[lane] : 0;
    if (wanted_level >= texture.levels.size()) return {};
    const U32 slice = z + dz + Input<U32>(warp, coordinates.layer)[lane];
    const U64 address = texel_address(texture, texture.levels[wanted_level], x + dx, y + dy, slice);
    footprint.add({address, kWholeWeight});
    return address == Tap::kBorder ? Texel{} : read_texel(texture, address);
  }

  Texel fetch(const Texture& texture, const WarpState& warp, unsigned lane, Footprint& footprint) const {
    if (by_index) return fetch_by_index(texture, warp, lane, footprint);
    const Lookup lookup = lookup_of(texture, warp, lane);
    if (gathered_channel) {
      add_gathered(footprint, texture, lookup);
      Texel gathered;
      std::ranges::transform(footprint.taps(), gathered.begin(),
                             [&](const Tap& tap) { return read_texel(texture, tap.address)[*gathered_channel]; });
      return gathered;
    }
    add_filtered(footprint, texture, lookup);
    const bool blends = texture.sampler.filter == FilterMode::Linear || footprint.taps().size() > 1;
    return blends ? blend(texture, footprint.taps()) : read_texel(texture, footprint.taps()[0].address);
  }

  U32 result(const Texel& texel, std::size_t index) const {
    const auto half = [&](std::size_t channel) { return narrow(kF16, from_lane<float>(texel[channel])); };
    if (result_type == Type::F16X2) return half(2 * index) | half(2 * index + 1) << 16;
    return result_type == Type::F16 ? half(index) : texel[index];
  }
};

void tell(const Step& step, const WarpState& warp, LaneMask lanes, std::span<const Footprint> footprints, U32 size) {
  for (std::size_t tap = 0; lanes != 0; ++tap) {
    AddressRow addresses{};
    for (const unsigned lane : EachLane(lanes)) {
      if (tap < footprints[lane].taps().size()) {
        addresses[lane] = footprints[lane].taps()[tap].address;
      } else {
        lanes &= ~lane_bit(lane);
      }
    }
    tell_texels(step, warp, lanes, addresses, events::AccessKind::Load, size);
  }
}

void run_fetch(const Step& step, WarpState& warp, LaneMask lanes) {
  const auto& fetch = step.kept<Fetch>();
  TextureFinder textures(step, warp, fetch.handle);
  std::array<Footprint, kWarpSize> footprints;
  std::array<Texel, kWarpSize> texels;
  for (const unsigned lane : EachLane(lanes))
    texels[lane] = fetch.fetch(textures.of(lane), warp, lane, footprints[lane]);
  if (warp.observer != nullptr) tell(step, warp, lanes, footprints, textures.of(first_lane(lanes)).format.bytes());

  for (std::size_t index = 0; index < fetch.results.size(); ++index) {
    U32* row = warp.row<U32>(fetch.results[index]);
    for (const unsigned lane : EachLane(lanes)) row[lane] = fetch.result(texels[lane], index);
  }
  warp.set_predicate(fetch.resident, kAllLanes, lanes);
}

/// The optional operands stand last, since the vector of coordinates before them may have spare elements.
void bind_options(Binder& binder, Fetch& fetch) {
  const ir::Instruction& instruction = binder.instruction();
  std::span<const ir::Operand> rest = instruction.sources;
  const auto take_vector = [&](unsigned size, unsigned used) {
    if (rest.size() <= size) binder.refuse("it has too few operands");
    const auto vector = bind_vector(binder, rest.last(size), used);
    rest = rest.first(rest.size() - size);
    return vector;
  };
  const unsigned size = fetch.coordinates.vector_size();
  const unsigned used = fetch.coordinates.dimensions;
  fetch.offset = instruction.has(Modifier::TexelOffset) ? take_vector(size, used) : take_vector(0, 0);
  if (instruction.has(Modifier::Level)) fetch.level = take_vector(1, 1)[0];
  if (instruction.has(Modifier::Grad)) {
    const auto along_y = take_vector(size, used);
    fetch.gradients = {take_vector(size, used), along_y};
  }
}

}  // namespace

Step bind_texture(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.opcode == Opcode::Txq) return bind_image_query(binder);
  if (instruction.has(Modifier::DepthCompare)) binder.refuse("only graphics interfaces make depth textures");

  Fetch fetch{.handle = bind_source<U64>(binder, instruction.sources[0]),
              .coordinates = Coordinates::bind(binder, std::span(instruction.sources).subspan(1)),
              .by_index = instruction.types[1] == Type::S32,
              .result_type = instruction.type(),
              .resident = optional_predicate(binder, instruction.vector_width)};
  bind_options(binder, fetch);
  constexpr std::array kChannels{Modifier::Red, Modifier::Green, Modifier::Blue, Modifier::Alpha};
  for (unsigned channel = 0; channel < kChannels.size(); ++channel) {
    if (instruction.has(kChannels[channel])) fetch.gathered_channel = channel;
  }
  if (instruction.vector_width * (ir::is_packed(instruction.type()) ? 2 : 1) != 4) binder.refuse();
  for (unsigned index = 0; index < instruction.vector_width; ++index) {
    fetch.results.push_back(bind_destination<U32>(binder, instruction.destinations[index]));
  }
  return {.run = run_fetch, .data = binder.keep(std::move(fetch))};
}

}  // namespace warpsim::exec::isa
