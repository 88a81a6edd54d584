#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpsim::cli {

/// The profile of one point. Its command writes `draft()`, which becomes `report()` only if the program succeeded: so
/// a point is finished exactly when its report exists.
struct Task {
  std::filesystem::path stem;
  std::vector<std::string> command;

  std::string draft() const { return stem.string() + ".draft"; }
  std::string report() const { return stem.string() + ".json"; }
  std::string log() const { return stem.string() + ".log"; }
};

// Both return when every task has ended, well or not, and throw Stopped if the user interrupts them.
// `jobs` bounds the tasks that run at once; zero leaves that to the machine.

void run_locally(const std::vector<Task>& tasks, unsigned jobs);
void run_on_slurm(const std::vector<Task>& tasks, unsigned jobs, const std::string& flags);

}  // namespace warpsim::cli
