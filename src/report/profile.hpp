#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "advice/advice.hpp"
#include "gpu/card.hpp"
#include "results/profile.hpp"

namespace warpsim::report {

/// What is kept of each single launch.
struct Launch {
  std::size_t kernel = 0;  ///< Indexes `Profile::kernels`.
  std::uint32_t process = 0;
  std::uint64_t stream = 0;
  double start_seconds = 0;
  Dim3 grid;
  advice::Metrics metrics;
  std::vector<advice::Advice> advice;
  std::optional<results::Estimate> estimate;
  std::vector<results::BlockSpan> block_spans;
};

/// The launches of one kernel with one shape of block, taken together.
struct Kernel {
  std::uint64_t launches = 0;
  std::uint64_t fewest_cycles = 0;
  std::uint64_t most_cycles = 0;
  results::LaunchProfile sum;  ///< Counts are added up; the grid and the samples are those of the longest launch.
  advice::Metrics metrics;
  std::vector<advice::Advice> advice;

  const std::string& name() const { return sum.listing->kernel; }
};

struct ProcessActivity {
  std::uint32_t process = 0;
  results::Activity activity;
};

/// All that a run under `warpsim profile` gave.
struct Profile {
  gpu::Card card;
  std::string command;
  std::vector<Launch> launches;  ///< Process by process, in the order in which they ended.
  std::vector<Kernel> kernels;   ///< In the order of their first launch.
  std::vector<ProcessActivity> activities;
};

/// Reads the journals that the processes of `command` left in the folder.
Profile gather_profile(const std::filesystem::path& folder, gpu::Card card, std::string command);

/// Indices into `profile.kernels`, the one that took longest first.
std::vector<std::size_t> kernels_by_time(const Profile& profile);

struct TextStyle {
  bool colour = false;
  std::size_t columns = 100;
};

// The forms of a profile. Those that quote source read it from the files that the kernels name, if they are there.
std::string profile_text(const Profile& profile, const TextStyle& style = {});
std::string profile_json(const Profile& profile);
std::string profile_page(const Profile& profile);   ///< Wants launches timed with a pipeline window.
std::string profile_trace(const Profile& profile);  ///< For Perfetto. Wants launches timed with block spans.

}  // namespace warpsim::report
