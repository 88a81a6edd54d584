#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/host/files.hpp"
#include "cli/host/process.hpp"
#include "device/settings/settings.hpp"
#include "gpu/card.hpp"

namespace warpsim::cli {

/// A program, and the device to put under it.
struct Job {
  std::vector<std::string> program;  ///< With its arguments.
  std::string nvcc_flags;
  device::Settings settings;
};

/// One run of a program on the simulated device, and the folder in which its processes leave their results.
class Simulation {
 public:
  /// Refuses a bad card or setting. Nothing is built or started yet.
  explicit Simulation(Job job);

  const gpu::Card& card() const { return card_; }
  const std::filesystem::path& results() const { return folder_.path(); }

  /// The program's words, with a .cu file replaced by what nvcc makes of it.
  std::vector<std::string> built_program() const;

  /// The program has our standard streams, unless there is a log, and gets the signals that we are sent.
  Ending run(const std::filesystem::path& log = {}) const;

 private:
  Environment environment() const;

  Job job_;
  gpu::Card card_;
  TemporaryFolder folder_;
};

}  // namespace warpsim::cli
