#include "calibrate/figures.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpsim::calibrate {
namespace {

constexpr std::string_view kFormat = "1";

/// Takes what comes before the first of the separators off the front of the text, and that separator too.
std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view taken = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

}  // namespace

Figures::Figures(std::string_view text, std::string origin) : origin_(std::move(origin)) {
  for (std::string_view line : split_lines(text)) {
    const std::string_view name = take_until(line, "\t");
    values_[std::string(name)] = take_until(line, "\t");
  }
  if (!values_.contains("format")) throw Error("{} is not a record from `warpsim calibrate --record`", origin_);
  if (values_["format"] != kFormat) {
    throw Error("{} has format {}, and this warpsim reads format {}: record it again", origin_, values_["format"],
                kFormat);
  }
}

const std::string& Figures::text(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw Error("{} lacks the figure {}: record it again", origin_, name);
  return found->second;
}

double Figures::number(std::string_view name) const {
  const std::string& written = text(name);
  double value = 0;
  const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), value);
  if (error != std::errc{} || end != written.data() + written.size() || !std::isfinite(value) || value < 0) {
    throw Error("{}: the figure {} is '{}', not a number of zero or more; record it again on an idle card", origin_,
                name, written);
  }
  return value;
}

}  // namespace warpsim::calibrate
