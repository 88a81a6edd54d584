#include "device/settings/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <sstream>
#include <string_view>
#include <type_traits>

#include "base/error.hpp"

namespace warpsim::device {
namespace {

void each_variable(auto& settings, auto visit) {
  visit("WARPSIM_MODE", settings.mode);
  visit("WARPSIM_GPU", settings.card);
  visit("WARPSIM_SET", settings.overrides);
  visit("WARPSIM_DEVICES", settings.devices);
  visit("WARPSIM_THREADS", settings.threads);
  visit("WARPSIM_ENGINE", settings.engine);
  visit("WARPSIM_STRICT", settings.strict);
  visit("WARPSIM_SEED", settings.seed);
  visit("WARPSIM_KERNEL", settings.kernel_pattern);
  visit("WARPSIM_LAUNCHES", settings.launches);
  visit("WARPSIM_WHAT_IF", settings.what_if);
  visit("WARPSIM_SAMPLE", settings.sample);
  visit("WARPSIM_WARM_CACHES", settings.warm_caches);
  visit("WARPSIM_TRACE", settings.trace);
  visit("WARPSIM_PIPELINE_SM", settings.pipeline_sm);
  visit("WARPSIM_PIPELINE_BEGIN", settings.pipeline_begin);
  visit("WARPSIM_PIPELINE_CYCLES", settings.pipeline_cycles);
  visit("WARPSIM_RESULTS", settings.results_folder);
}

template <class T>
concept Choice = std::is_enum_v<T> || std::is_same_v<T, bool>;

constexpr std::array<std::string_view, 3> names_of(Settings::Mode) { return {"run", "check", "profile"}; }
constexpr std::array<std::string_view, 3> names_of(Settings::Engine) { return {"auto", "interpreter", "jit"}; }
constexpr std::array<std::string_view, 2> names_of(bool) { return {"0", "1"}; }

template <class T>
std::string to_text(const T& value) {
  if constexpr (Choice<T>) {
    return std::string(names_of(value)[static_cast<std::size_t>(value)]);
  } else {
    return fmt::to_string(value);
  }
}

std::string to_text(const std::vector<std::string>& lines) { return fmt::to_string(fmt::join(lines, "\n")); }

template <class T>
bool parse(std::string_view text, T& value) {
  if constexpr (Choice<T>) {
    const auto names = names_of(value);
    const auto found = std::ranges::find(names, text);
    value = static_cast<T>(found - names.begin());
    return found != names.end();
  } else {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc{} && end == text.end();
  }
}

bool parse(std::string_view text, std::string& value) {
  value = text;
  return true;
}

bool parse(std::string_view text, std::vector<std::string>& lines) {
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return true;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> Settings::to_environment() const {
  std::vector<std::pair<std::string, std::string>> variables;
  each_variable(*this, [&](const char* name, const auto& value) { variables.emplace_back(name, to_text(value)); });
  return variables;
}

Settings Settings::from_environment() {
  Settings settings;
  each_variable(settings, [](const char* name, auto& value) {
    const char* text = std::getenv(name);
    if (text && !parse(text, value)) throw Error("the environment variable {} cannot be '{}'", name, text);
  });
  if (settings.devices == 0 || settings.devices > kMostDevices) {
    throw Error("the environment variable WARPSIM_DEVICES must be from 1 to {}", kMostDevices);
  }
  return settings;
}

}  // namespace warpsim::device
