#include "exec/isa/texel.hpp"

#include <cmath>

#include "exec/isa/float_format.hpp"
#include "memory/range.hpp"

namespace warpsim::exec::isa {
namespace {

using Kind = TexelFormat::Kind;

constexpr unsigned kAlpha = 3;

bool is_normalised(const Texture& texture) {
  return texture.sampler.normalized_values && texture.format.kind != Kind::Float && texture.format.channel_bytes < 4;
}

bool is_srgb(const Texture& texture, unsigned channel) {
  return texture.sampler.srgb && channel != kAlpha && texture.format.kind == Kind::Unsigned &&
         texture.format.channel_bytes == 1 && is_normalised(texture);
}

/// The integer that stands for 1 where values are normalised.
float unit_of(TexelFormat format) {
  return float(low_bits(8 * format.channel_bytes - (format.kind == Kind::Signed ? 1 : 0)));
}

/// The border colour is cut down to the texture's format. A texture of plain integers takes its bits as they are.
U32 border_bits(const Texture& texture, unsigned channel) {
  const float colour = texture.sampler.border_colour[channel];
  if (is_normalised(texture)) {
    const bool is_signed = texture.format.kind == Kind::Signed;
    const float bounded = colour < 0 && is_signed ? -saturate(-colour) : saturate(colour);
    return U32(S32(std::copysign(std::ceil(std::abs(bounded) * unit_of(texture.format) - 0.5F), bounded)));
  }
  const bool is_half = texture.format.kind == Kind::Float && texture.format.channel_bytes == 2;
  return is_half ? narrow(kF16, colour, Rounding::Rz) : std::bit_cast<U32>(colour);
}

/// A channel as it is stored, extended by its sign.
U32 stored_bits(const Texture& texture, U64 address, unsigned channel) {
  const unsigned bytes = texture.format.channel_bytes;
  U32 bits = 0;
  if (address == Tap::kBorder) {
    bits = border_bits(texture, channel);
  } else {
    const std::byte* place = memory::host_pointer(address) + channel * bytes;
    bytes == 4   ? std::memcpy(&bits, place, 4)
    : bytes == 2 ? std::memcpy(&bits, place, 2)
                 : std::memcpy(&bits, place, 1);
  }
  const unsigned spare = 32 - 8 * bytes;
  return texture.format.kind == Kind::Signed ? U32(S32(bits << spare) >> spare) : bits << spare >> spare;
}

/// The card's table has eight significant bits, and none below 2^-14.
float decode_srgb(U32 code) {
  static const auto table = [] {
    std::array<float, 256> values{};
    for (unsigned index = 0; index < values.size(); ++index) {
      const double encoded = index / 255.0;
      const double linear = encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
      const double place = std::ldexp(1, std::max(std::ilogb(linear), -7) - 7);
      values[index] = float(std::round(linear / place) * place);
    }
    return values;
  }();
  return table[code];
}

U32 channel_value(const Texture& texture, U32 bits, unsigned channel) {
  if (is_srgb(texture, channel)) return to_lane(decode_srgb(bits));
  if (is_normalised(texture)) return to_lane(std::max(float(S32(bits)) / unit_of(texture.format), -1.0F));
  return texture.format.kind == Kind::Float && texture.format.channel_bytes == 2 ? to_lane(widen(kF16, bits)) : bits;
}

/// The values of one plane are aligned to their largest, keeping four bits more than the format has.
double weighted_sum(FloatFormat format, std::span<const Tap> taps, const float* values) {
  constexpr int kExtraBits = 4;
  U32 largest = 0;
  for (std::size_t tap = 0; tap < taps.size(); ++tap) largest = std::max(largest, to_lane(std::abs(values[tap])));
  const int exponent = std::max(int(largest >> kF32.fraction_bits) - kF32.bias(), 1 - format.bias());
  const int last_place = exponent - format.fraction_bits - kExtraBits;
  const auto power_of_two = [](int power) { return std::bit_cast<double>(U64(power + 1023) << 52); };

  double sum = -0.0;
  for (std::size_t tap = 0; tap < taps.size(); ++tap) {
    const double scaled = flush(values[tap]) * power_of_two(-last_place);
    sum += (std::isfinite(scaled) ? std::copysign(double(S64(scaled)), scaled) : scaled) * taps[tap].weight;
  }
  return sum * power_of_two(last_place);
}

float blend_floats(FloatFormat format, std::span<const Tap> taps, const float* values) {
  double sum = -0.0;
  for (std::size_t first = 0, end = 0; first < taps.size(); first = end) {
    while (end < taps.size() && taps[end].plane == taps[first].plane) ++end;
    sum += weighted_sum(format, taps.subspan(first, end - first), values + first);
  }
  return with_card_nan(flush(widen(format, narrow(format, sum / kWholeWeight, Rounding::Rna))));
}

/// Normalised integers are blended to 16 bits. A sum of bytes is stretched to that by repeating its top digits.
float blend_integers(TexelFormat format, S32 sum) {
  S32 blended = (sum + kWholeWeight / 2) >> 8;
  if (format.channel_bytes == 1) {
    blended = sum + (format.kind == Kind::Signed ? (sum + (sum >> 12) * 16 + 64) >> 7 : blended);
  }
  return std::max(float(blended) / unit_of({format.kind, 2}), -1.0F);
}

U32 blend_channel(const Texture& texture, std::span<const Tap> taps, unsigned channel) {
  if (is_normalised(texture) && !is_srgb(texture, channel)) {
    S32 sum = 0;
    for (const Tap& tap : taps) sum += S32(stored_bits(texture, tap.address, channel)) * tap.weight;
    return to_lane(blend_integers(texture.format, sum));
  }
  std::array<float, kMostTaps> values;
  for (std::size_t tap = 0; tap < taps.size(); ++tap) {
    values[tap] = from_lane<float>(channel_value(texture, stored_bits(texture, taps[tap].address, channel), channel));
  }
  if (taps.size() == 1) return to_lane(with_card_nan(flush(values[0])));
  return to_lane(blend_floats(texture.format.channel_bytes == 4 ? kF32 : kF16, taps, values.data()));
}

}  // namespace

Texel read_texel(const Texture& texture, U64 address) {
  Texel texel{};
  for (unsigned channel = 0; channel < texture.format.channels; ++channel) {
    texel[channel] = channel_value(texture, stored_bits(texture, address, channel), channel);
  }
  return texel;
}

Texel blend(const Texture& texture, std::span<const Tap> taps) {
  if (texture.format.kind != Kind::Float && !is_normalised(texture)) return read_texel(texture, taps[0].address);
  Texel texel{};
  for (unsigned channel = 0; channel < texture.format.channels; ++channel)
    texel[channel] = blend_channel(texture, taps, channel);
  return texel;
}

}  // namespace warpsim::exec::isa
