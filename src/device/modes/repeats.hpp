#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "device/work.hpp"
#include "results/profile.hpp"

namespace warpsim::device {

/// For `--sample`: which repeats of a launch need no timing. A repeat has the same kernel, shape and arguments. The
/// 1st, 2nd, 4th, 8th... are timed; the others take over the last profile, as long as the last two agree.
class Repeats {
 public:
  /// Counts the launch. Gives a profile, marked as an estimate, unless it has to be timed.
  std::optional<results::LaunchProfile> estimate(const Launch& launch);
  void record(const Launch& launch, const results::LaunchProfile& profile);

 private:
  struct History {
    std::uint64_t launches = 0;
    std::optional<results::LaunchProfile> last_timed;
    double disagreement = 1;
  };

  std::map<std::string, History> histories_;
};

}  // namespace warpsim::device
