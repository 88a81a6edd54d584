// `tex` and `tld4`.

#include <algorithm>
#include <optional>
#include <vector>

#include "exec/isa/float_format.hpp"
#include "exec/isa/image.hpp"

namespace warpsim::exec::isa {
namespace {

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
};

/// One execution of a fetch, for the lanes that share a texture.
class Sampling {
 public:
  Sampling(const Step& step, const WarpState& warp, LaneMask lanes, const Texture& texture)
      : step_(step),
        warp_(warp),
        lanes_(lanes),
        fetch_(step.kept<Fetch>()),
        texture_(texture),
        reader_(texture, fetch_.by_index ? RawTexel{} : border_texel(texture)) {}

  Texels texels() const {
    if (fetch_.by_index) return read(indexed_addresses());
    const Lookup lookup = make_lookup();
    if (fetch_.gathered_channel) return gather(lookup);

    const Row<S32> levels = levels_of_detail();
    const bool blends =
        reader_.gives_floats() &&
        (lookup.reading == Reading::Blend || (has_levels() && texture_.sampler.mipmap_filter == FilterMode::Linear));
    Blender blender(reader_);
    Row<U64> nearest{};
    for (std::size_t level = 0; level < (has_levels() ? texture_.levels.size() : 1); ++level) {
      const Row<S32> weights = tabulate([&](unsigned lane) {
        const S32 weight = std::max(kWholeWeight - std::abs(levels[lane] - S32(level) * kWholeWeight), 0);
        return (lanes_ & kLaneBits[lane]) != 0 ? weight : 0;
      });
      const Cell cell(texture_, lookup, level);
      if (blends) {
        cell.share_out(weights, [&](const Plane& plane) { tell(plane), blender.add(plane); });
      } else {
        const Row<U64> addresses = cell.corner(0, 0, 0);
        nearest = tabulate([&](unsigned lane) {
          const U64 here = addresses[lane];
          const U64 earlier = nearest[lane];
          return S64{weights[lane]} != 0 ? here : earlier;
        });
      }
    }
    return blends ? each_channel([&](unsigned channel) { return blender.result(channel); }) : read(nearest);
  }

 private:
  template <class Function>
  static Texels each_channel(Function function) {
    Texels texels;
#pragma GCC unroll 1
    for (unsigned channel = 0; channel < texels.size(); ++channel) texels[channel] = function(channel);
    return texels;
  }

  template <class T>
  const Row<T>& row(Slot slot) const {
    return *warp_.row<Row<T>>(slot);
  }

  bool has_levels() const { return fetch_.level || fetch_.gradients; }

  Texels read(const Row<U64>& addresses) const {
    tell(addresses, lanes_);
    return each_channel([&](unsigned channel) { return reader_.values(addresses, channel); });
  }

  /// Anticlockwise from the texel at the low x and the high y.
  Texels gather(const Lookup& lookup) const {
    const Cell cell(texture_, lookup, 0);
    return each_channel([&](unsigned index) {
      const Row<U64> addresses = cell.corner(index == 1 || index == 2 ? 1 : 0, index < 2 ? 1 : 0, 0);
      tell(addresses, lanes_);
      return reader_.values(addresses, *fetch_.gathered_channel);
    });
  }

  Lookup make_lookup() const {
    const Coordinates& coordinates = fetch_.coordinates;
    Lookup lookup;
    lookup.shape = coordinates.shape;
    lookup.reading = texture_.sampler.filter == FilterMode::Linear ? Reading::Blend : Reading::Nearest;
    if (fetch_.gathered_channel) lookup.reading = Reading::Gather;
    for (unsigned axis = 0; axis < 3; ++axis) {
      lookup.position[axis] = std::bit_cast<Row<float>>(row<U32>(coordinates.position[axis]));
      lookup.offset[axis] = warp_.row<S32>(fetch_.offset[axis]);
    }
    lookup.slice = row<U32>(coordinates.layer);
    if (lookup.shape == TextureShape::Cube) project_onto_cube(lookup, texture_.levels[0]);
    return lookup;
  }

  [[gnu::noinline]] S32 level_of(unsigned lane) const {
    const auto value = [&](Slot slot) { return Input<float>(warp_, slot)[lane]; };
    const auto vector = [&](const std::array<Slot, 3>& slots) {
      return Vector{value(slots[0]), value(slots[1]), value(slots[2])};
    };
    if (fetch_.level) return level_of_detail(texture_, value(*fetch_.level));
    const auto& [along_x, along_y] = *fetch_.gradients;
    return level_of_detail(
        texture_, level_of_gradients(texture_.levels[0], fetch_.coordinates.shape, vector(fetch_.coordinates.position),
                                     vector(along_x), vector(along_y)));
  }

  Row<S32> levels_of_detail() const {
    Row<S32> levels{};
    for (const unsigned lane : EachLane(has_levels() ? lanes_ : 0)) levels[lane] = level_of(lane);
    return levels;
  }

  Row<U64> indexed_addresses() const {
    std::array<Row<U32>, 3> at;
    for (unsigned axis = 0; axis < at.size(); ++axis) {
      const U32* position = warp_.row<U32>(fetch_.coordinates.position[axis]);
      const U32* offset = warp_.row<U32>(axis == 2 && fetch_.coordinates.dimensions < 3 ? fetch_.coordinates.layer
                                                                                        : fetch_.offset[axis]);
      at[axis] = tabulate([&](unsigned lane) { return position[lane] + offset[lane]; });
    }
    const auto address_in = [&](const Image& image, unsigned lane) {
      return texel_address(texture_, image, at[0][lane], at[1][lane], at[2][lane]);
    };
    if (!fetch_.level) {
      return tabulate([&, image = texture_.levels[0]](unsigned lane) { return address_in(image, lane); });
    }
    return tabulate([&](unsigned lane) {
      const U32 level = warp_.row<U32>(*fetch_.level)[lane];
      return level < texture_.levels.size() ? address_in(texture_.levels[level], lane) : kNoTexel;
    });
  }

  void tell(const Row<U64>& addresses, LaneMask lanes) const {
    if (warp_.observer == nullptr) return;
    tell_texels(step_, warp_, lanes, addresses, events::AccessKind::Load, texture_.format.bytes());
  }

  void tell(const Plane& plane) const {
    if (warp_.observer == nullptr) return;
    for (const Tap& tap : plane) {
      LaneMask weighted = 0;
      for (const unsigned lane : EachLane(lanes_)) weighted |= tap.weights[lane] != 0 ? lane_bit(lane) : 0;
      tell(tap.addresses, weighted);
    }
  }

  const Step& step_;
  const WarpState& warp_;
  LaneMask lanes_;
  const Fetch& fetch_;
  const Texture& texture_;
  TexelReader reader_;
};

/// Packs the channels for a result of f16 or f16x2.
[[gnu::noinline]] void narrow_to_halves(Texels& texels, bool pairs) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (Row<U32>& channel : texels) channel[lane] = narrow(kF16, from_lane<float>(channel[lane]));
    if (!pairs) continue;
    texels[0][lane] |= texels[1][lane] << 16;
    texels[1][lane] = texels[2][lane] | texels[3][lane] << 16;
  }
}

struct RunFetch {
  template <class Cpu>
  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& fetch = step.kept<Fetch>();
    for_each_texture(step, warp, lanes, fetch.handle, [&](const Texture& texture, LaneMask sharing) {
      Texels texels = Sampling(step, warp, sharing, texture).texels();
      if (ir::element_of(fetch.result_type) == Type::F16) narrow_to_halves(texels, ir::is_packed(fetch.result_type));
      for (std::size_t index = 0; index < fetch.results.size(); ++index) {
        commit<Cpu, U32>(warp, fetch.results[index], texels[index], sharing);
      }
    });
    warp.set_predicate(fetch.resident, kAllLanes, lanes);
  }
};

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
  return {.run = routine_for<RunFetch>(binder.level()), .data = binder.keep(std::move(fetch))};
}

}  // namespace warpsim::exec::isa
