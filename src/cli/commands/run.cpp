#include <utility>

#include "cli/commands/commands.hpp"

namespace warpsim::cli {

Ending run(Job job) { return Simulation(std::move(job)).run(); }

}  // namespace warpsim::cli
