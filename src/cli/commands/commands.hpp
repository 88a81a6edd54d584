#pragma once

// What each command is given. An empty name for an output means that it was not asked for.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/host/process.hpp"
#include "cli/simulation.hpp"

namespace warpsim::cli {

Ending run(Job job);

struct CheckOptions {
  std::vector<std::string> suppressions;
  std::string json;
  std::string sarif;
  std::string html;
};
Ending check(Job job, const CheckOptions& options);

struct ProfileOptions {
  std::string json;
  std::string html;
  std::string trace;
  std::string pipeline_cycles;  ///< FROM:TO
};
Ending profile(Job job, const ProfileOptions& options);

struct CompareOptions {
  std::string before;
  std::string after;
  std::optional<double> max_slowdown;
};
Ending compare(const CompareOptions& options);

/// In its job, the card and each override's value are lists with commas.
struct SweepOptions {
  std::string folder = "warpsim-sweep";
  bool fresh = false;
  unsigned jobs = 0;  ///< Zero for as many as there are cores, or as Slurm allows.
  bool slurm = false;
  std::string slurm_flags;
  std::string csv;
  std::string json;
  std::string plot;
};
Ending sweep(const Job& job, const SweepOptions& options);

struct OccupancyOptions {
  std::string card = "g80";
  std::vector<std::string> overrides;
  std::uint32_t threads = 0;  ///< Zero for a table of block sizes.
  std::uint32_t registers = 0;
  std::uint64_t shared_bytes = 0;
};
Ending occupancy(const OccupancyOptions& options);

struct GpusOptions {
  std::string card;  ///< Empty for a list.
  std::vector<std::string> overrides;
  bool keys = false;
  bool toml = false;
};
Ending gpus(const GpusOptions& options);

struct CalibrateOptions {
  std::string output = "-";
  std::string record;
  std::string from;  ///< A record to read, in place of measuring.
};
Ending calibrate(const CalibrateOptions& options);

Ending doctor();

}  // namespace warpsim::cli
