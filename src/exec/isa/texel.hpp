#pragma once

// The arithmetic of the texture unit, for a whole warp: how it reads texels, and how it blends them. All of it is as
// recorded on an H100. It is inline so that it becomes vector code for each CPU level.

#include <algorithm>
#include <array>
#include <cmath>

#include "exec/isa/float_format.hpp"
#include "exec/texture.hpp"
#include "memory/range.hpp"

namespace warpsim::exec::isa {

/// Filter weights have eight bits of fraction.
inline constexpr S32 kWholeWeight = 256;

/// The address of a texel that the image does not have.
inline constexpr U64 kNoTexel = 0;

/// One texel for each lane.
struct Tap {
  Row<U64> addresses;
  Row<S32> weights;
  bool used;  ///< Whether any weight is above zero. If not, the addresses are not set.
};

/// The corners of a cell in one slice of one level, x running fastest. The unit blends one plane at a time.
using Plane = std::array<Tap, 4>;

/// Four channels as registers hold them.
using Texels = std::array<Row<U32>, 4>;

using RawTexel = std::array<std::byte, 16>;

/// The border colour, cut down to the texture's format.
RawTexel border_texel(const Texture& texture);

const std::array<float, 256>& srgb_table();

class TexelReader {
 public:
  using Kind = TexelFormat::Kind;

  /// `outside` is what kNoTexel reads.
  TexelReader(const Texture& texture, const RawTexel& outside)
      : format_(texture.format),
        outside_(outside),
        normalised_(is_normalised(texture)),
        srgb_(texture.sampler.srgb && normalised_ && format_.kind == Kind::Unsigned && format_.channel_bytes == 1) {}

  static bool is_normalised(const Texture& texture) {
    return texture.sampler.normalized_values && texture.format.kind != Kind::Float && texture.format.channel_bytes < 4;
  }

  /// The integer that stands for 1 where values are normalised.
  static float unit_of(Kind kind, unsigned bytes) {
    return float(low_bits(8 * bytes - (kind == Kind::Signed ? 1 : 0)));
  }

  const TexelFormat& format() const { return format_; }
  bool gives_floats() const { return format_.kind == Kind::Float || normalised_; }
  bool blends_integers(unsigned channel) const { return normalised_ && !is_srgb(channel); }

  /// A channel as it is stored, extended by its sign.
  Row<U32> stored(const Row<U64>& addresses, unsigned channel) const {
    const Row<U32> bits = format_.channel_bytes == 4   ? load<U32>(addresses, channel)
                          : format_.channel_bytes == 2 ? load<U16>(addresses, channel)
                                                       : load<U8>(addresses, channel);
    const U32 sign = format_.kind == Kind::Signed ? 1U << (8 * format_.channel_bytes - 1) : 0;
    return tabulate([&](unsigned lane) { return (bits[lane] ^ sign) - sign; });
  }

  /// A channel as a register gets it. One that the format lacks is zero.
  Row<U32> values(const Row<U64>& addresses, unsigned channel) const {
    if (channel >= format_.channels) return {};
    const Row<U32> bits = stored(addresses, channel);
    if (is_srgb(channel)) {
      return tabulate([&, &table = srgb_table()](unsigned lane) { return to_lane(table[bits[lane]]); });
    }
    if (normalised_) {
      const float unit = unit_of(format_.kind, format_.channel_bytes);
      return tabulate([&](unsigned lane) { return to_lane(std::max(float(S32(bits[lane])) / unit, -1.0F)); });
    }
    if (format_.kind != Kind::Float || format_.channel_bytes == 4) return bits;
    return tabulate([&](unsigned lane) { return to_lane(widen(kF16, bits[lane])); });
  }

 private:
  bool is_srgb(unsigned channel) const { return srgb_ && channel != 3; }

  template <class Stored>
  Row<U32> load(const Row<U64>& addresses, unsigned channel) const {
    const U64 outside = memory::address_of(outside_.data());
    Row<U32> bits;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      Stored value;
      const U64 texel = addresses[lane] == kNoTexel ? outside : addresses[lane];
      std::memcpy(&value, memory::host_pointer(texel) + channel * sizeof value, sizeof value);
      bits[lane] = value;
    }
    return bits;
  }

  TexelFormat format_;
  RawTexel outside_;
  bool normalised_;
  bool srgb_;
};

/// Adds up planes whose weights come to kWholeWeight in each lane.
class Blender {
 public:
  explicit Blender(const TexelReader& reader)
      : reader_(reader), format_(reader.format().channel_bytes == 4 ? kF32 : kF16) {
    for (unsigned channel = 0; channel < reader.format().channels; ++channel) {
      std::ranges::fill(sums_[channel].lanes, -0.0);
    }
  }

  void add(const Plane& plane) {
    for (unsigned channel = 0; channel < reader_.format().channels; ++channel) {
      reader_.blends_integers(channel) ? add_integers(plane, channel) : add_floats(plane, channel);
    }
  }

  Row<U32> result(unsigned channel) const {
    if (channel >= reader_.format().channels) return {};
    if (reader_.blends_integers(channel)) return integer_result(sums_[channel]);
    return float_result(sums_[channel]);
  }

 private:
  void add_integers(const Plane& plane, unsigned channel) {
    for (const Tap& tap : plane) {
      if (!tap.used) continue;
      const Row<U32> bits = reader_.stored(tap.addresses, channel);
      sums_[channel] =
          tabulate([&](unsigned lane) { return sums_[channel][lane] + S32(bits[lane]) * tap.weights[lane]; });
    }
  }

  /// The values are aligned to their largest, keeping four bits more than the format has.
  void add_floats(const Plane& plane, unsigned channel) {
    constexpr int kExtraBits = 4;
    std::array<Row<U32>, 4> values;
    Row<U32> largest{};
    for (unsigned index = 0; index < plane.size(); ++index) {
      if (!plane[index].used) continue;
      const Row<U32> bits = reader_.values(plane[index].addresses, channel);
      values[index] = tabulate([&](unsigned lane) {
        const U32 value = flush(kF32, bits[lane]);
        return plane[index].weights[lane] != 0 ? value : kF32.sign();
      });
      largest = tabulate([&](unsigned lane) { return std::max(U32{largest[lane]}, values[index][lane] & kF32.nan()); });
    }
    const Row<S32> last_place = tabulate([&, format = format_](unsigned lane) {
      return std::max(S32(largest[lane] >> kF32.fraction_bits) - kF32.bias(), 1 - format.bias()) -
             format.fraction_bits - kExtraBits;
    });
    const auto power_of_two = [](S32 power) { return std::bit_cast<double>(S64{power + 1023} << 52); };
    for (unsigned index = 0; index < plane.size(); ++index) {
      if (!plane[index].used) continue;
      sums_[channel] = tabulate([&](unsigned lane) {
        const double aligned = std::trunc(from_lane<float>(values[index][lane]) * power_of_two(-last_place[lane]));
        return sums_[channel][lane] + aligned * plane[index].weights[lane] * power_of_two(last_place[lane]);
      });
    }
  }

  /// Rounded to the format's digits, with ties away from zero.
  Row<U32> float_result(const Row<double>& sums) const {
    constexpr auto kExponentBits = std::bit_cast<U64>(std::numeric_limits<double>::infinity());
    const double least = widen(format_, format_.smallest_normal());
    const double precision = 1.0 / format_.smallest_normal();
    const Row<float> rounded = tabulate([&](unsigned lane) {
      const double value = sums[lane] / kWholeWeight;
      const auto leading = std::bit_cast<double>(std::bit_cast<U64>(value) & kExponentBits);
      const double last_place = (leading < least ? least : leading < 0x1p127 ? leading : 0x1p127) * precision;
      return float(std::trunc(value / last_place + std::copysign(0.5, value)) * last_place);
    });
    return tabulate([&](unsigned lane) { return to_lane(with_card_nan(flush(rounded[lane]))); });
  }

  /// Normalised integers are blended to 16 bits. A sum of bytes is stretched to that by repeating its top digits.
  Row<U32> integer_result(const Row<double>& sums) const {
    const TexelFormat format = reader_.format();
    Row<S32> blended = tabulate([&](unsigned lane) { return S32(sums[lane]); });
    if (format.channel_bytes == 1 && format.kind == TexelFormat::Kind::Signed) {
      blended = tabulate(
          [&](unsigned lane) { return blended[lane] + ((blended[lane] + (blended[lane] >> 12) * 16 + 64) >> 7); });
    } else {
      const S32 stretch = format.channel_bytes == 1 ? 257 : 1;
      blended = tabulate([&](unsigned lane) { return (blended[lane] * stretch + kWholeWeight / 2) >> 8; });
    }
    const float unit = TexelReader::unit_of(format.kind, 2);
    return tabulate([&](unsigned lane) { return to_lane(std::max(float(blended[lane]) / unit, -1.0F)); });
  }

  const TexelReader& reader_;
  FloatFormat format_;
  std::array<Row<double>, 4> sums_;
};

}  // namespace warpsim::exec::isa
