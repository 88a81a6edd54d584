#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace warpsim::cli {

/// Something that a sweep sets: the card, or one of its keys.
struct Axis {
  std::string name;
  std::vector<std::string> values;
};

/// One value of each axis.
struct Point {
  std::vector<std::string> values;
};

/// Every combination of the cards and the settings' values.
class Grid {
 public:
  static constexpr std::size_t kMostPoints = 10'000;

  /// `cards` is a list with commas, and each setting is KEY=LIST.
  Grid(const std::string& cards, const std::vector<std::string>& settings);

  const std::vector<Axis>& axes() const { return axes_; }       ///< The first is "gpu".
  const std::vector<Point>& points() const { return points_; }  ///< The last axis runs fastest.

  static const std::string& card_of(const Point& point) { return point.values[0]; }
  std::vector<std::string> overrides_of(const Point& point) const;

 private:
  std::vector<Axis> axes_;
  std::vector<Point> points_;
};

}  // namespace warpsim::cli
