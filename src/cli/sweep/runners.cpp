#include "cli/sweep/runners.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <list>

#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/host/files.hpp"
#include "cli/host/process.hpp"
#include "cli/host/terminal.hpp"

namespace warpsim::cli {
namespace {

using namespace std::chrono_literals;

/// Slurm's default MaxArraySize allows one more.
constexpr std::size_t kLargestArray = 1000;

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

class RunningTask {
 public:
  explicit RunningTask(const Task& task) : task_(task), process_({task.command, {}, task.log()}) {}

  void send(int signal) const { process_.send(signal); }

  /// Does not wait.
  bool collect() {
    const auto ending = process_.ending();
    std::error_code error;
    if (ending && ending->succeeded()) std::filesystem::rename(task_.draft(), task_.report(), error);
    return ending.has_value();
  }

 private:
  const Task& task_;
  Process process_;
};

/// Lets the tasks tidy up, but not for long. What they leave is not kept: a program may exit well from half a run.
[[noreturn]] void interrupt(std::list<RunningTask>& running, int signal) {
  for (const RunningTask& task : running) task.send(signal);
  for (std::size_t left = running.size(); left != 0; --left)
    await_signal(std::chrono::milliseconds(700 / running.size()));
  throw Stopped({.signal = signal});
}

/// The tasks are dealt to the members of the array in turn.
std::string batch_script(const std::vector<Task>& tasks, std::size_t members) {
  std::string script = "#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n";
  for (std::size_t member = 0; member < members; ++member) {
    script += fmt::format("{})\n", member);
    for (std::size_t index = member; index < tasks.size(); index += members) {
      const Task& task = tasks[index];
      script += fmt::format("  {} >{} 2>&1 && {}\n", shell_line(task.command), shell_line({task.log()}),
                            shell_line({"mv", task.draft(), task.report()}));
    }
    script += "  ;;\n";
  }
  return script + "esac\n";
}

}  // namespace

void run_locally(const std::vector<Task>& tasks, unsigned jobs) {
  const std::size_t most = jobs != 0 ? jobs : usable_cores();
  std::list<RunningTask> running;
  StatusLine status;
  for (std::size_t started = 0; started < tasks.size() || !running.empty();) {
    while (started < tasks.size() && running.size() < most) running.emplace_back(tasks[started++]);
    status.show(fmt::format("warpsim: {} of {} points done", started - running.size(), tasks.size()));
    if (const auto signal = await_signal(1s); signal && signal->asks_to_end()) interrupt(running, signal->number);
    running.remove_if([](RunningTask& task) { return task.collect(); });
  }
}

void run_on_slurm(const std::vector<Task>& tasks, unsigned jobs, const std::string& flags) {
  if (!find_program("sbatch")) throw Error("--slurm needs sbatch on PATH; without --slurm the sweep runs here");
  const TemporaryFolder scratch;
  const std::filesystem::path script = scratch.path() / "sweep.sh";  // sbatch keeps a copy of its own
  const std::size_t members = std::min(tasks.size(), kLargestArray);
  write_file(script, batch_script(tasks, members));

  const std::string name = scratch.path().filename();
  Command sbatch{{"sbatch", "--wait", "--job-name=" + name, "--output=/dev/null",
                  fmt::format("--array=0-{}{}", members - 1, jobs != 0 ? fmt::format("%{}", jobs) : "")},
                 {},
                 scratch.path() / "log"};
  for (const std::string& flag : split_words(flags)) sbatch.words.push_back(flag);
  sbatch.words.push_back(script);
  say(fmt::format("submitting {} points to Slurm as {}", tasks.size(), name));
  try {
    // A task that fails gives sbatch its status, and shows in the table.
    if (run_tool(sbatch).succeeded()) return;
  } catch (const Stopped&) {
    run_tool({{"scancel", "--name=" + name}});
    throw;
  }
  if (const std::string log = read_file(sbatch.log); log.find("sbatch: ") != std::string::npos) {
    throw Error("Slurm refused the sweep; --slurm-flags passes it what it asks for:\n{}", log);
  }
}

}  // namespace warpsim::cli
