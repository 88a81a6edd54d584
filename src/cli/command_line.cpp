// Every command and option. This is the one file that pays for CLI11.

#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "cli/commands/commands.hpp"

namespace warpsim::cli {
namespace {

using Engine = device::Settings::Engine;

constexpr const char* kFooter = R"(Examples:
  warpsim run ./app                     run a program that nvcc built, with no GPU
  warpsim check ctest                   find the races and bad accesses in a project's tests
  warpsim profile --html r.html app.cu  build, time on the G80, and write a page

`warpsim COMMAND --help` lists a command's options.)";

constexpr const char* kProgramFooter =
    "PROGRAM is any command, or a .cu file to build with nvcc. Options come before it; the words after it are its own.";

class Help : public CLI::Formatter {
 public:
  Help() { column_width(30); }

  std::string make_usage(const CLI::App* app, std::string name) const override {
    if (app->get_footer() == kProgramFooter) return fmt::format("Usage: {} [OPTIONS] PROGRAM [ARGS...]\n", name);
    return app->get_parent() == nullptr ? "Usage: warpsim COMMAND [OPTIONS] ...\n" : Formatter::make_usage(app, name);
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_items_expected_max() == 0 || option->get_positional() ? "" : " " + option->get_option_text();
  }
};

/// One command, to which options are added.
class Options {
 public:
  explicit Options(CLI::App* command) : command_(command) {}

  CLI::Option* flag(const char* name, bool& value, const char* help) { return command_->add_flag(name, value, help); }

  CLI::Option* each(const std::string& name, const char* placeholder, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
    const auto take_all = [name, take](const CLI::results_t& values) {
      for (const std::string& value : values) {
        if (value.empty()) throw Error("{} needs a value", name);
        take(value);
      }
      return true;
    };
    return command_->add_option(name, take_all, help)->option_text(placeholder)->take_all();
  }

  CLI::Option* text(const char* name, const char* placeholder, std::string& value, const std::string& help) {
    return each(name, placeholder, help, [&value](const std::string& given) { value = given; });
  }

  CLI::Option* list(const char* name, const char* placeholder, std::vector<std::string>& values, const char* help) {
    return each(name, placeholder, help, [&values](const std::string& given) { values.push_back(given); });
  }

  template <class Number>
  CLI::Option* number(const char* name, Number& value, std::uint64_t least, std::uint64_t most, const char* help) {
    return each(name, "N", help, [=, &value](const std::string& given) {
      std::uint64_t read = 0;
      if (!parse(given, read) || read < least || read > most) {
        throw Error("{} must be a whole number from {} to {}, not '{}'", name, least, most, given);
      }
      value = read;
    });
  }

  template <class Number>
  static bool parse(const std::string& text, Number& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size();
  }

 private:
  CLI::App* command_;
};

class CommandLine {
 public:
  CommandLine() {
    app_.formatter(std::make_shared<Help>());
    app_.require_subcommand(0, 1);
    app_.set_version_flag("--version", "warpsim " WARPSIM_VERSION, "Print the version");
    app_.set_help_flag("-h,--help", "Print this help");
    add_run();
    add_check();
    add_profile();
    add_compare();
    add_sweep();
    add_occupancy();
    add_calibrate();
    add_gpus();
    add("doctor", "Check that this machine and this installation can run programs", doctor);
    app_.footer(kFooter);
  }

  Ending execute(std::vector<std::string> words) {
    if (words.empty() || words[0] == "help") words = words.size() > 1 ? Words{words[1], "--help"} : Words{"--help"};
    const std::string name = words[0];
    if (!name.starts_with('-') && !actions_.contains(name)) {
      throw Error("there is no command '{}'; `warpsim --help` lists them, and `warpsim run PROGRAM` runs a program",
                  name);
    }
    const std::string help = actions_.contains(name) ? fmt::format("warpsim {} --help", name) : "warpsim --help";
    if (actions_.contains(name) && app_.get_subcommand(name)->get_footer() == kProgramFooter) {
      job_.settings.card = name == "run" || name == "check" ? "h100" : "g80";
      job_.program = split_off_program(*app_.get_subcommand(name), words);
    }
    try {
      std::ranges::reverse(words);
      app_.parse(words);
    } catch (const CLI::Success& request) {
      return {.status = app_.exit(request)};
    } catch (const CLI::ParseError& error) {
      throw Error("{}; see `{}`", error.what(), help);
    }
    if (!actions_.contains(name)) throw Error("the command comes first; see `{}`", help);
    return actions_.at(name)();
  }

 private:
  using Words = std::vector<std::string>;

  /// Takes the program's own words away before CLI11 can read anything into them.
  static Words split_off_program(const CLI::App& command, Words& words) {
    std::size_t at = 1;
    while (at < words.size() && words[at].starts_with('-') && words[at] != "--") {
      const std::string name = words[at].substr(0, words[at].find('='));
      const CLI::Option* option = command.get_option_no_throw(name);
      if (option == nullptr) {
        throw Error("`{0}` has no option {1}; see `warpsim {0} --help`", command.get_name(), name);
      }
      if (words[at] == name + '=') throw Error("{} needs a value", name);
      at += option->get_items_expected_max() != 0 && name == words[at] ? 2 : 1;
    }
    if (at >= words.size()) return {};
    Words program(words.begin() + at + (words[at] == "--" ? 1 : 0), words.end());
    words.resize(at);
    return program;
  }

  Options add(const char* name, const char* summary, std::function<Ending()> action) {
    actions_[name] = std::move(action);
    return Options(app_.add_subcommand(name, summary)->group("Commands"));
  }

  Options add_with_program(const char* name, const char* summary, std::function<Ending()> action) {
    const Options options = add(name, summary, std::move(action));
    app_.get_subcommand(name)->footer(kProgramFooter);
    return options;
  }

  static void add_card(Options options, std::string& card, Words& overrides, std::string_view usual) {
    options.text("--gpu", "CARD", card,
                 fmt::format("A name from `warpsim gpus`, or a .toml file (default: {})", usual));
    options.list("--set", "KEY=VALUE", overrides, "Change one of the card's numbers; may be repeated");
  }

  void add_device(Options options) {
    options.number("--devices", job_.settings.devices, 1, device::kMostDevices,
                   "Cards that the program sees (default: 1)");
    options.flag("--strict", job_.settings.strict, "Refuse instructions that the card never had");
    options.text("--nvcc-flags", "FLAGS", job_.nvcc_flags, "More flags for building a .cu file");
  }

  void add_host(Options options) {
    options.number("--threads", job_.settings.threads, 1, 4096, "Host threads (default: all)");
    options.each("--engine", "ENGINE", "How kernels execute: auto (default), interpreter or jit",
                 [this](const auto& name) {
                   const std::map<std::string, Engine> engines{
                       {"auto", Engine::Auto}, {"interpreter", Engine::Interpreter}, {"jit", Engine::Jit}};
                   const auto engine = engines.find(CLI::detail::to_lower(name));
                   if (engine == engines.end())
                     throw Error("--engine must be auto, interpreter or jit, not '{}'", name);
                   job_.settings.engine = engine->second;
                 });
  }

  void add_selection(Options options) {
    options.text("--kernel", "REGEX", job_.settings.kernel_pattern, "Look only at kernels whose names match");
    options.number("--launches", job_.settings.launches, 1, UINT32_MAX, "Look only at the first N such launches");
  }

  void add_seed(Options options) {
    options.number("--seed", job_.settings.seed, 0, UINT64_MAX,
                   "Run warps and blocks in another legal order, repeatably");
  }

  void add_timing(Options options) {
    options.flag("--sample", job_.settings.sample, "Time a part of long or repeated launches, and estimate the rest");
    options.flag("--warm-caches", job_.settings.warm_caches, "Keep the card's caches from one launch to the next");
  }

  void add_run() {
    Options options = add_with_program("run", "Execute a program, as fast as possible", [this] { return run(job_); });
    add_card(options, job_.settings.card, job_.settings.overrides, "h100");
    add_seed(options);
    add_device(options);
    add_host(options);
  }

  void add_check() {
    Options options =
        add_with_program("check", "Execute a program and find its bugs", [this] { return check(job_, check_); });
    add_card(options, job_.settings.card, job_.settings.overrides, "h100");
    add_selection(options);
    add_seed(options);
    options.list("--suppressions", "FILE", check_.suppressions, "Leave out the findings that the file lists");
    options.text("--json", "FILE", check_.json, "Write the findings as data");
    options.text("--sarif", "FILE", check_.sarif, "Write the findings for a code-scanning service");
    options.text("--html", "FILE", check_.html, "Write the findings as one page");
    add_device(options);
    add_host(options);
  }

  void add_profile() {
    Options options = add_with_program("profile", "Execute a program on the cycle-level model and explain its time",
                                       [this] { return profile(job_, profile_); });
    add_card(options, job_.settings.card, job_.settings.overrides, "g80");
    add_selection(options);
    options.flag("--what-if", job_.settings.what_if, "Time each launch again without each cause, to give its speed-up");
    add_timing(options);
    options.text("--json", "FILE", profile_.json, "Write the report as data");
    CLI::Option* html = options.text("--html", "FILE", profile_.html, "Write the report as one page");
    options.text("--trace", "FILE", profile_.trace, "Write a timeline for Perfetto");
    options
        .number("--pipeline-sm", job_.settings.pipeline_sm, 0, 65535, "The SM in the page's pipeline view (default: 0)")
        ->needs(html);
    options
        .text("--pipeline-cycles", "FROM:TO", profile_.pipeline_cycles,
              "The cycles in that view (default: its first 5000)")
        ->needs(html);
    add_device(options);
    add_host(options);
  }

  void add_compare() {
    Options options = add("compare", "Show what changed between two profiles", [this] { return compare(compare_); });
    options.text("BEFORE", "", compare_.before, "A report from `profile --json`")->required();
    options.text("AFTER", "", compare_.after, "Another")->required();
    options.each("--max-slowdown", "PERCENT", "Exit with 1 if a kernel got slower by more", [this](std::string given) {
      if (given.ends_with('%')) given.pop_back();
      double percent = 0;
      if (!Options::parse(given, percent) || !std::isfinite(percent) || percent < 0) {
        throw Error("--max-slowdown must be a percentage of zero or more, not '{}'", given);
      }
      compare_.max_slowdown = percent;
    });
  }

  void add_sweep() {
    Options options = add_with_program("sweep", "Profile a program over a grid of cards and settings",
                                       [this] { return sweep(job_, sweep_); });
    options.each("--gpu", "CARD,...", "The cards (default: g80)",
                 [this, first = true](const std::string& cards) mutable {
                   job_.settings.card = std::exchange(first, false) ? cards : job_.settings.card + ',' + cards;
                 });
    options.list("--set", "KEY=VALUE,...", job_.settings.overrides, "The values of one setting; may be repeated");
    add_selection(options);
    add_timing(options);
    options.text("--csv", "FILE", sweep_.csv, "Write the table as CSV");
    options.text("--json", "FILE", sweep_.json, "Write the table as JSON");
    options.text("--plot", "FILE", sweep_.plot, "Draw the times as SVG");
    options.text("--folder", "FOLDER", sweep_.folder, "Where finished points are kept (default: warpsim-sweep)");
    options.flag("--fresh", sweep_.fresh, "Run finished points again");
    options.number("--jobs", sweep_.jobs, 1, 4096, "Points at once (default: one a core)");
    CLI::Option* slurm = options.flag("--slurm", sweep_.slurm, "Run the points as a Slurm job array");
    options.text("--slurm-flags", "FLAGS", sweep_.slurm_flags, "More flags for sbatch")->needs(slurm);
    add_device(options);
  }

  void add_occupancy() {
    Options options = add("occupancy", "Show how many blocks fit on an SM, and what bounds them",
                          [this] { return occupancy(occupancy_); });
    add_card(options, occupancy_.card, occupancy_.overrides, "g80");
    options.number("--threads", occupancy_.threads, 1, UINT32_MAX, "Threads a block (default: a table of sizes)");
    options.number("--registers", occupancy_.registers, 0, UINT32_MAX, "Registers a thread");
    options.number("--shared", occupancy_.shared_bytes, 0, UINT32_MAX, "Bytes of shared memory a block");
  }

  void add_calibrate() {
    Options options =
        add("calibrate", "Measure a real card and write its file", [this] { return calibrate(calibrate_); });
    options.text("--output", "FILE", calibrate_.output, "Where the card goes (default: standard output)");
    CLI::Option* record = options.text("--record", "FILE", calibrate_.record, "Keep the measured figures too");
    options.text("--from", "FILE", calibrate_.from, "Use such a record; no card is needed")->excludes(record);
  }

  void add_gpus() {
    Options options = add("gpus", "List the cards, or show one's structure and peaks", [this] { return gpus(gpus_); });
    options.text("CARD", "", gpus_.card, "A name, or a .toml file");
    options.list("--set", "KEY=VALUE", gpus_.overrides, "Change one of the card's numbers; may be repeated");
    CLI::Option* keys = options.flag("--keys", gpus_.keys, "List every key, with its value and meaning");
    options.flag("--toml", gpus_.toml, "Print the card as a file for --gpu")->excludes(keys);
  }

  CLI::App app_{"warpsim: a CUDA GPU in software", "warpsim"};
  std::map<std::string, std::function<Ending()>> actions_;
  Job job_;
  CheckOptions check_;
  ProfileOptions profile_;
  CompareOptions compare_;
  SweepOptions sweep_;
  OccupancyOptions occupancy_;
  CalibrateOptions calibrate_;
  GpusOptions gpus_;
};

}  // namespace

Ending run_command_line(std::vector<std::string> words) { return CommandLine().execute(std::move(words)); }

}  // namespace warpsim::cli
