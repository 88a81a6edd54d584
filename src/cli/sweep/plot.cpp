// The time of all kernels, against the axis with the most values: one line for each combination of the other axes.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "base/rounding.hpp"
#include "cli/sweep/results.hpp"

namespace warpsim::cli {
namespace {

constexpr double kLeft = 80;
constexpr double kTop = 20;
constexpr double kWidth = 560;
constexpr double kHeight = 340;
constexpr double kLegendWidth = 380;
constexpr double kLegendStep = 20;

/// Okabe and Ito's colours, which the colour-blind can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
constexpr std::array kDashes{"none", "7 4", "2 3"};

struct Series {
  std::string label;
  std::vector<std::pair<std::size_t, double>> microseconds;  ///< By place along the axis.
};

std::string escaped(std::string_view text) {
  std::string xml;
  for (const char letter : text)
    xml += letter == '<' || letter == '>' || letter == '&' ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  return xml;
}

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)"
                     "\n",
                     x, y, anchor, escaped(text));
}

std::vector<Series> series_along(const SweepResults& results, std::size_t along) {
  const std::vector<Axis>& axes = results.grid.axes();
  std::vector<Series> all;
  for (std::size_t index = 0; index < results.points.size(); ++index) {
    if (!results.points[index]) continue;
    const Point& point = results.grid.points()[index];
    std::vector<std::string> others;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (axis != along) others.push_back((axis == 0 ? "" : axes[axis].name + '=') + point.values[axis]);
    }
    const std::string name = fmt::to_string(fmt::join(others, ", "));
    auto series = std::ranges::find(all, name, &Series::label);
    if (series == all.end()) series = all.insert(series, {name, {}});
    const auto place = std::ranges::find(axes[along].values, point.values[along]) - axes[along].values.begin();
    series->microseconds.emplace_back(place, results.points[index]->totals.seconds * 1e6);
  }
  return all;
}

/// 1, 2 or 5 times a power of ten, such that a handful of steps reach `highest`.
double tick_step(double highest) {
  const double power = std::pow(10, std::floor(std::log10(highest / 4)));
  return power * (highest <= 7 * power ? 1 : highest <= 14 * power ? 2 : highest <= 35 * power ? 5 : 10);
}

class Plot {
 public:
  Plot(const Axis& axis, double highest)
      : axis_(axis), step_(tick_step(highest)), ticks_(static_cast<int>(std::ceil(highest / step_))) {}

  std::string frame() const {
    std::string svg;
    for (int tick = 0; tick <= ticks_; ++tick) {
      svg += fmt::format(R"(<path d="M{} {:.1f}h{}" stroke="#ddd"/>)"
                         "\n",
                         kLeft, y(tick * step_), kWidth);
      svg += label(kLeft - 8, y(tick * step_) + 4, "end", fmt::format("{:g}", tick * step_));
    }
    for (std::size_t place = 0; place < axis_.values.size(); place += divide_up(axis_.values.size(), 12)) {
      svg += label(x(place), kTop + kHeight + 20, "middle", axis_.values[place]);
    }
    return svg + label(kLeft + kWidth / 2, kTop + kHeight + 44, "middle", axis_.name) +
           R"x(<g transform="rotate(-90)">)x" + label(-kTop - kHeight / 2, 20, "middle", "time in kernels (µs)") +
           "</g>\n";
  }

  std::string line(const Series& series, std::size_t number) const {
    const char* colour = kColours[number % kColours.size()];
    const std::string pen = fmt::format(R"(fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}")", colour,
                                        kDashes[number / kColours.size() % kDashes.size()]);
    std::string svg;
    std::string points;
    for (const auto& [place, time] : series.microseconds) {
      points += fmt::format("{:.1f},{:.1f} ", x(place), y(time));
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}"/>)"
                         "\n",
                         x(place), y(time), colour);
    }
    svg += fmt::format("<polyline points=\"{}\" {}/>\n", points, pen);
    if (series.label.empty()) return svg;
    const double row = kTop + kLegendStep * (static_cast<double>(number) + 0.5);
    return svg + fmt::format("<path d=\"M{} {}h24\" {}/>\n", kLeft + kWidth + 16, row, pen) +
           label(kLeft + kWidth + 48, row + 4, "start", series.label);
  }

 private:
  double x(std::size_t place) const { return kLeft + kWidth * (place + 0.5) / axis_.values.size(); }
  double y(double time) const { return kTop + kHeight * (1 - time / (step_ * ticks_)); }

  const Axis& axis_;
  double step_;
  int ticks_;
};

}  // namespace

std::string sweep_plot(const SweepResults& results) {
  const std::vector<Axis>& axes = results.grid.axes();
  const auto along =
      std::ranges::max_element(axes.rbegin(), axes.rend(), {}, [](const Axis& axis) { return axis.values.size(); });
  const std::vector<Series> all = series_along(results, &*along - axes.data());
  double highest = 1e-3;
  for (const Series& series : all) {
    for (const auto& [place, time] : series.microseconds) highest = std::max(highest, time);
  }

  const Plot plot(*along, highest);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="13">)"
      "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
      kLeft + kWidth + kLegendWidth, kTop + std::max(kHeight + 60, kLegendStep * static_cast<double>(all.size() + 1)));
  svg += plot.frame();
  for (std::size_t number = 0; number < all.size(); ++number) svg += plot.line(all[number], number);
  return svg + "</svg>\n";
}

}  // namespace warpsim::cli
