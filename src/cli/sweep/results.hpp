#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/sweep/grid.hpp"

namespace warpsim::cli {

/// Launches taken together.
struct Totals {
  std::uint64_t launches = 0;
  std::uint64_t cycles = 0;
  double seconds = 0;
};

struct PointResult {
  struct Kernel {
    std::string name;
    Totals totals;
  };

  Totals totals;
  std::vector<Kernel> kernels;  ///< In the order of their first launch.
};

/// From a report of `profile --json`; nothing if it is missing or damaged.
std::optional<PointResult> read_point_result(const std::filesystem::path& report);

struct SweepResults {
  const Grid& grid;
  std::vector<std::optional<PointResult>> points;  ///< As the grid's; empty where the program failed.
};

std::string sweep_table(const SweepResults& results);
std::string sweep_csv(const SweepResults& results);
std::string sweep_json(const SweepResults& results);
std::string sweep_plot(const SweepResults& results);

}  // namespace warpsim::cli
