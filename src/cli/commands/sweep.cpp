#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/cuda_source.hpp"
#include "cli/host/terminal.hpp"
#include "cli/sweep/results.hpp"
#include "cli/sweep/runners.hpp"
#include "gpu/load.hpp"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Job job_at(const Grid& grid, const Point& point, Job job) {
  job.settings.mode = device::Settings::Mode::Profile;
  job.settings.card = Grid::card_of(point);
  job.settings.overrides = grid.overrides_of(point);
  return job;
}

/// The words of `warpsim profile` that are the same at every point.
Words shared_words(const device::Settings& settings, const Words& program) {
  Words words{"--devices", fmt::to_string(settings.devices)};
  if (!settings.kernel_pattern.empty()) words.push_back("--kernel=" + settings.kernel_pattern);
  if (settings.launches != 0) words.push_back(fmt::format("--launches={}", settings.launches));
  if (settings.strict) words.emplace_back("--strict");
  if (settings.sample) words.emplace_back("--sample");
  if (settings.warm_caches) words.emplace_back("--warm-caches");
  words.emplace_back("--");
  words.insert(words.end(), program.begin(), program.end());
  return words;
}

/// A .cu file is built once, and kept in the sweep's folder, which a cluster's nodes share.
Words prepare_program(const Job& job, const fs::path& folder) {
  const Simulation simulation(job);
  Words words = simulation.built_program();
  if (is_cuda_source(job.program[0])) {
    const fs::path kept = folder / ("program-" + digest(read_file(words[0])));
    if (!find_program(kept)) {
      write_file(kept, read_file(words[0]));
      fs::permissions(kept, fs::status(words[0]).permissions());
    }
    words[0] = kept;
  } else if (!find_program(words[0])) {
    throw Stopped({.status = 127}, fmt::format("cannot run {}: there is no such program", words[0]));
  }
  return words;
}

/// Changes with warpsim itself, with the program, and with any file that the program's arguments name.
std::string fingerprint(const Words& program) {
  Words files = program;
  files[0] = *find_program(program[0]);
  files.push_back(library_folder() / "libcuda.so.1");
  std::string prints;
  for (const std::string& file : files) {
    if (std::error_code error; fs::is_regular_file(file, error)) {
      prints += fmt::format("{} {}\n", fs::file_size(file), fs::last_write_time(file).time_since_epoch().count());
    }
  }
  return prints;
}

std::vector<Task> plan(const Grid& grid, const Job& job, const fs::path& folder) {
  Words cards;
  for (const Point& point : grid.points()) cards.push_back(gpu::to_toml(Simulation(job_at(grid, point, job)).card()));

  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("cannot make {}: {}; name another with --folder", folder.string(), error.message());
  require_writable({folder / "trial"});
  const Words program = prepare_program(job_at(grid, grid.points()[0], job), folder);
  const Words shared = shared_words(job.settings, program);
  const std::string same_everywhere = shell_line(shared) + fingerprint(program);

  std::vector<Task> tasks;
  for (const Point& point : grid.points()) {
    Task task{folder / digest(same_everywhere + cards[tasks.size()])};
    task.command = {own_program(), "profile", "--threads=1", "--json=" + task.draft(), "--gpu=" + Grid::card_of(point)};
    for (const std::string& setting : grid.overrides_of(point)) task.command.push_back("--set=" + setting);
    task.command.insert(task.command.end(), shared.begin(), shared.end());
    tasks.push_back(std::move(task));
  }
  return tasks;
}

void run_unfinished(const std::vector<Task>& tasks, const SweepOptions& options) {
  std::vector<Task> unfinished;
  std::set<fs::path> seen;  // two points may come to the same card
  std::size_t finished = 0;
  for (const Task& task : tasks) {
    if (options.fresh) fs::remove(task.report());
    if (read_point_result(task.report())) {
      ++finished;
    } else if (seen.insert(task.stem).second) {
      unfinished.push_back(task);
    }
  }
  if (finished != 0) {
    say(fmt::format("{} of {} points are already in {}; --fresh runs them again", finished, tasks.size(),
                    options.folder));
  }
  if (unfinished.empty()) return;
  try {
    if (options.slurm) {
      run_on_slurm(unfinished, options.jobs, options.slurm_flags);
    } else {
      run_locally(unfinished, options.jobs);
    }
  } catch (const Stopped& stopped) {
    if (stopped.ending().signal == 0) throw;
    throw Stopped(stopped.ending(),
                  "the sweep was interrupted; the same command, without --fresh, carries on from here");
  }
}

}  // namespace

Ending sweep(const Job& job, const SweepOptions& options) {
  const Grid grid(job.settings.card, job.settings.overrides);
  require_writable({options.csv, options.json, options.plot});
  const std::vector<Task> tasks = plan(grid, job, fs::absolute(options.folder));
  run_unfinished(tasks, options);

  SweepResults results{grid, {}};
  for (const Task& task : tasks) results.points.push_back(read_point_result(task.report()));
  if (!options.csv.empty()) write_output(options.csv, sweep_csv(results));
  if (!options.json.empty()) write_output(options.json, sweep_json(results));
  if (!options.plot.empty()) write_output(options.plot, sweep_plot(results));
  if (options.csv != "-" && options.json != "-" && options.plot != "-") fmt::print("{}", sweep_table(results));

  Ending ending;
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    if (results.points[index]) continue;
    say(fmt::format("the point {} failed; see {}", fmt::join(grid.points()[index].values, ", "), tasks[index].log()));
    ending.status = 1;
  }
  return ending;
}

}  // namespace warpsim::cli
