#include "cli/host/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <sstream>

#include "base/error.hpp"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
constexpr std::array kOtherHeldSignals{SIGCHLD, SIGUSR1, SIGUSR2, SIGALRM};

/// Made once. It remembers how things stood, since children must start as if warpsim were not there.
struct HeldSignals {
  sigset_t held{};
  sigset_t mask_before{};
  sighandler_t child_handler_before = std::signal(SIGCHLD, SIG_DFL);

  HeldSignals() {
    sigemptyset(&held);
    for (const int number : kEndingSignals) sigaddset(&held, number);
    for (const int number : kOtherHeldSignals) sigaddset(&held, number);
    sigprocmask(SIG_BLOCK, &held, &mask_before);
  }

  static const HeldSignals& get() {
    static const HeldSignals signals;
    return signals;
  }
};

bool redirect(int stream, const char* path, int flags) {
  const int file = open(path, flags, 0666);
  return file == stream || (file >= 0 && dup2(file, stream) >= 0 && close(file) == 0);
}

/// In the child. Returns only if it fails, with the cause in errno.
void become(const Command& command, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  std::signal(SIGCHLD, HeldSignals::get().child_handler_before);
  sigprocmask(SIG_SETMASK, &HeldSignals::get().mask_before, nullptr);

  if (!command.log.empty() && !(redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
                                redirect(STDOUT_FILENO, command.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC) &&
                                dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)) {
    return;
  }
  for (const auto& [name, value] : command.environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(command.words.size() + 1);
  for (const std::string& word : command.words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
}

Stopped cannot_start(const std::string& program, int cause) {
  std::error_code error;
  const bool exists = fs::exists(program, error);
  const bool has_slash = program.find('/') != std::string::npos;
  std::string why = std::strerror(cause);
  if (fs::is_directory(program, error)) {
    why = "it is a folder; name a program or a .cu file";
  } else if (cause == ENOENT && !exists) {
    why = has_slash ? "there is no such file" : "there is no such program on PATH";
  } else if (cause == ENOENT) {
    why =
        has_slash ? "the interpreter that it names is missing" : fmt::format("it is not on PATH; write ./{}", program);
  } else if (cause == EACCES && exists) {
    why = "it is not executable; name a program or a .cu file";
  }
  return Stopped({.status = cause == ENOENT ? 127 : 126}, fmt::format("cannot run {}: {}", program, why));
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || std::strchr("_-+=.,/:@", letter); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

std::string Ending::describe() const {
  return signal != 0 ? fmt::format("signal {} ({})", signal, strsignal(signal)) : fmt::format("exit status {}", status);
}

void end_as(Ending ending) {
  if (std::fflush(stdout) != 0 && ending.succeeded()) {
    std::perror("warpsim: cannot write to standard output");
    ending.status = 1;
  }
  if (ending.signal == 0) std::exit(ending.status);

  const rlimit no_core{};  // the program's own is the one that matters
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(ending.signal, SIG_DFL);
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, ending.signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(ending.signal);
  std::exit(128 + ending.signal);
}

Process::Process(const Command& command) {
  HeldSignals::get();
  std::array<int, 2> failure{};  // closes at a successful exec, and otherwise carries errno
  const pid_t parent = getpid();
  std::fflush(nullptr);
  id_ = pipe2(failure.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (id_ < 0) throw Error("cannot start {}: {}", command.words[0], std::strerror(errno));
  int cause = 0;
  if (id_ == 0) {
    become(command, parent);
    cause = errno;
    _exit(write(failure[1], &cause, sizeof cause) > 0 ? 127 : 126);
  }
  close(failure[1]);
  const bool failed = read(failure[0], &cause, sizeof cause) > 0;
  close(failure[0]);
  if (failed) {
    waitpid(id_, nullptr, 0);
    throw cannot_start(command.words[0], cause);
  }
}

Process::~Process() {
  if (ending_) return;
  send(SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::optional<Ending> Process::ending() {
  if (int state = 0; !ending_ && waitpid(id_, &state, WNOHANG) == id_) {
    ending_ = WIFSIGNALED(state) ? Ending{.signal = WTERMSIG(state)} : Ending{.status = WEXITSTATUS(state)};
  }
  return ending_;
}

void Process::send(int signal) const {
  if (!ending_) kill(id_, signal);
}

bool Signal::asks_to_end() const {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  return std::ranges::count(kEndingSignals, number) != 0 && action.sa_handler != SIG_IGN;
}

std::optional<Signal> await_signal(std::chrono::milliseconds longest) {
  const timespec timeout{longest.count() / 1000, longest.count() % 1000 * 1'000'000};
  siginfo_t info{};
  const int number = sigtimedwait(&HeldSignals::get().held, &info, &timeout);
  if (number < 0 || number == SIGCHLD) return std::nullopt;
  return Signal{number, info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT)};
}

Ending run_tool(const Command& command) {
  Process tool(command);
  while (true) {
    const auto signal = await_signal(std::chrono::seconds(1));
    if (signal && signal->asks_to_end()) throw Stopped({.signal = signal->number});
    if (const auto ending = tool.ending()) return *ending;
  }
}

std::optional<fs::path> find_program(const std::string& name) {
  const auto is_program = [](const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) return is_program(name) ? std::optional<fs::path>(name) : std::nullopt;
  std::istringstream folders(environment_variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::path path = fs::path(folder.empty() ? "." : folder) / name; is_program(path)) return path;
  }
  return std::nullopt;
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

std::vector<std::string> split_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace warpsim::cli
