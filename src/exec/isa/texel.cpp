#include "exec/isa/texel.hpp"

namespace warpsim::exec::isa {
namespace {

/// A texture of plain integers takes the colour's bits as they are.
U32 border_channel(const Texture& texture, float colour) {
  const TexelFormat format = texture.format;
  if (TexelReader::is_normalised(texture)) {
    const float bounded =
        colour < 0 && format.kind == TexelFormat::Kind::Signed ? -saturate(-colour) : saturate(colour);
    const float magnitude =
        std::ceil(std::abs(bounded) * TexelReader::unit_of(format.kind, format.channel_bytes) - 0.5F);
    return U32(S32(std::copysign(magnitude, bounded)));
  }
  const bool is_half = format.kind == TexelFormat::Kind::Float && format.channel_bytes == 2;
  return is_half ? narrow(kF16, colour, Rounding::Rz) : std::bit_cast<U32>(colour);
}

}  // namespace

RawTexel border_texel(const Texture& texture) {
  RawTexel texel{};
  if (std::ranges::count(texture.sampler.address_modes, AddressMode::Border) == 0) return texel;
  for (unsigned channel = 0; channel < texture.format.channels; ++channel) {
    const U32 bits = border_channel(texture, texture.sampler.border_colour[channel]);
    std::memcpy(&texel[channel * texture.format.channel_bytes], &bits, texture.format.channel_bytes);
  }
  return texel;
}

/// The card's has eight significant bits, and none below 2^-14.
const std::array<float, 256>& srgb_table() {
  static const auto table = [] {
    std::array<float, 256> values{};
    for (unsigned code = 0; code < values.size(); ++code) {
      const double encoded = code / 255.0;
      const double linear = encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
      const double place = std::ldexp(1, std::max(std::ilogb(linear), -7) - 7);
      values[code] = float(std::round(linear / place) * place);
    }
    return values;
  }();
  return table;
}

}  // namespace warpsim::exec::isa
