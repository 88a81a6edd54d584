#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace warpsim::cli {

/// How a process ended.
struct Ending {
  int status = 0;
  int signal = 0;  ///< Not zero if a signal ended it.

  bool succeeded() const { return status == 0 && signal == 0; }
  std::string describe() const;
};

/// Ends this process in the same way, so that whoever started it sees no difference.
[[noreturn]] void end_as(Ending ending);

/// The command cannot go on, and is to end in a particular way. The message may be empty.
class Stopped : public std::runtime_error {
 public:
  explicit Stopped(Ending ending, const std::string& message = {}) : std::runtime_error(message), ending_(ending) {}
  Ending ending() const { return ending_; }

 private:
  Ending ending_;
};

using Environment = std::vector<std::pair<std::string, std::string>>;

struct Command {
  std::vector<std::string> words;  ///< The first is looked for on PATH. No shell sees them.
  Environment environment;         ///< Set over what is inherited.
  std::filesystem::path log;       ///< If given, it takes both output streams, and there is no input.
};

/// A child that does not outlive this process.
///
/// From the first one on, the signals that would end this process are held for `await_signal`. So whatever ends a
/// child, there is time to report what it did and to tidy up.
class Process {
 public:
  /// Throws Stopped, with a shell's status, if the program is missing or cannot be executed.
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Does not wait.
  std::optional<Ending> ending();
  void send(int signal) const;

 private:
  pid_t id_ = 0;
  std::optional<Ending> ending_;
};

struct Signal {
  int number = 0;
  bool from_terminal = false;  ///< Then the children have had it too.

  /// Whether it asks this process to end, and this process was not started to ignore it.
  bool asks_to_end() const;
};

/// Returns early, and with nothing, when a child ends.
std::optional<Signal> await_signal(std::chrono::milliseconds longest);

/// Runs a helper to its end. Throws Stopped if the user interrupts it.
Ending run_tool(const Command& command);

/// What `name` would execute: itself if it has a slash, or else the first of that name on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// The variable's value; empty if it has none.
std::string environment_variable(const char* name);

/// The words as one line of `sh`, quoted where they need it.
std::string shell_line(const std::vector<std::string>& words);

/// Splits at white space.
std::vector<std::string> split_words(const std::string& text);

}  // namespace warpsim::cli
