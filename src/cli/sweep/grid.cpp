#include "cli/sweep/grid.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace warpsim::cli {
namespace {

std::string trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

/// A comma inside brackets belongs to its value, as in `limits.block=[512,512,64],[1024,1024,64]`.
Axis read_axis(std::string name, const std::string& list) {
  Axis axis{std::move(name), {""}};
  int depth = 0;
  for (const char letter : list) {
    depth += static_cast<int>(letter == '[') - static_cast<int>(letter == ']');
    if (letter == ',' && depth == 0) {
      axis.values.emplace_back();
    } else {
      axis.values.back() += letter;
    }
  }
  for (std::string& value : axis.values) value = trimmed(value);
  if (std::ranges::count(axis.values, "") != 0) throw Error("the list '{}' for {} has an empty value", list, axis.name);
  return axis;
}

}  // namespace

Grid::Grid(const std::string& cards, const std::vector<std::string>& settings) : axes_{read_axis("gpu", cards)} {
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) throw Error("--set {} needs values, as in --set chip.tpcs=2,4,8", setting);
    std::string key = trimmed(setting.substr(0, equals));
    if (std::ranges::count(axes_, key, &Axis::name) != 0) {
      throw Error("{} is set twice; give all its values in one list", key);
    }
    axes_.push_back(read_axis(std::move(key), setting.substr(equals + 1)));
  }

  points_.emplace_back();
  for (const Axis& axis : axes_) {
    if (points_.size() * axis.values.size() > kMostPoints) {
      throw Error("a sweep has at most {} points; give fewer values", kMostPoints);
    }
    std::vector<Point> longer;
    for (const Point& point : points_) {
      for (const std::string& value : axis.values) longer.emplace_back(point).values.push_back(value);
    }
    points_ = std::move(longer);
  }
}

std::vector<std::string> Grid::overrides_of(const Point& point) const {
  std::vector<std::string> overrides;
  for (std::size_t axis = 1; axis < axes_.size(); ++axis)
    overrides.push_back(axes_[axis].name + '=' + point.values[axis]);
  return overrides;
}

}  // namespace warpsim::cli
