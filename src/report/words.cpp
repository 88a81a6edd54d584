#include "report/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>

namespace warpsim::report {
namespace {

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

/// Three figures or so, under the first prefix that leaves fewer than a step's worth.
std::string scaled(double value, double step, std::span<const std::string_view> prefixes, std::string_view unit) {
  std::size_t prefix = 0;
  for (; value >= step - 0.5 && prefix + 1 < prefixes.size(); ++prefix) value /= step;
  return fmt::format("{} {}{}", value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value),
                     prefixes[prefix], unit);
}

}  // namespace

std::string as_count(std::uint64_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", as_count(count / 1000), count % 1000);
}

std::string as_count(std::uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with("ch") || noun.ends_with("ss") ? "es" : "s";
  return fmt::format("{} {}{}", as_count(count), noun, count == 1 ? "" : plural);
}

std::string as_percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string as_time(double seconds) {
  constexpr std::string_view kPrefixes[] = {"n", "µ", "m", ""};
  return scaled(seconds * 1e9, 1000, kPrefixes, "s");
}

std::string as_rate(double per_second, std::string_view unit) {
  constexpr std::string_view kPrefixes[] = {"", "k", "M", "G", "T"};
  return scaled(per_second, 1000, kPrefixes, unit) + "/s";
}

std::string as_size(std::uint64_t bytes) {
  constexpr std::string_view kPrefixes[] = {"", "K", "M", "G"};
  return scaled(static_cast<double>(bytes), 1024, kPrefixes, "B");
}

std::string as_shape(Dim3 shape) {
  if (shape.z > 1) return fmt::format("{} x {} x {}", shape.x, shape.y, shape.z);
  return shape.y > 1 ? fmt::format("{} x {}", shape.x, shape.y) : std::to_string(shape.x);
}

std::string as_place(const advice::Location& location) {
  constexpr std::size_t kLongestName = 32;
  return fmt::format("{}:{}", printable(std::filesystem::path(location.file).filename().string(), kLongestName),
                     location.line);
}

std::size_t width_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string printable(std::string_view text, std::size_t width) {
  const bool fits = width_of(text) <= width;
  std::string result;
  std::size_t characters = 0;
  for (const char byte : text) {
    if (starts_character(byte) && ++characters == width && !fits) return result + "…";
    result += static_cast<unsigned char>(byte) < ' ' || byte == '\x7f' ? ' ' : byte;
  }
  return result;
}

std::string short_name(std::string_view name, std::size_t width) {
  if (width_of(name) <= width) return printable(name, width);
  std::string bare;
  for (std::size_t colons = name.find("::"); colons != std::string_view::npos; colons = name.find("::")) {
    bare += name.substr(0, colons);
    bare.erase(bare.find_last_of(" <>(),") + 1);
    name.remove_prefix(colons + 2);
  }
  return printable(bare.append(name), width);
}

std::string accuracy_of(const gpu::Card& card) {
  if (card.accuracy.mean_error_percent <= 0) return "The error of this card's model has not been measured.";
  return fmt::format("The model's mean error is {:.3g}%, against {}.", card.accuracy.mean_error_percent,
                     card.accuracy.measured_against);
}

}  // namespace warpsim::report
