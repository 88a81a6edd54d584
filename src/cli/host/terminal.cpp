#include "cli/host/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "cli/host/process.hpp"

namespace warpsim::cli {
namespace {

void put(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

void say(std::string_view message) { put(fmt::format("warpsim: {}\n", message)); }

bool on_terminal() { return isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb"; }

bool wants_colour() { return on_terminal() && environment_variable("NO_COLOR").empty(); }

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 100;
}

void StatusLine::show(std::string_view text) {
  if (!on_terminal() || tcgetpgrp(STDERR_FILENO) != getpgrp()) return;
  // The cursor goes back to the margin, so that whatever the program prints next covers the line.
  put(fmt::format("\r{}\x1b[K\r", text.substr(0, terminal_columns() - 1)));
  shown_ = true;
}

void StatusLine::clear() {
  if (shown_) put("\x1b[K");
  shown_ = false;
}

std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment,
                  std::string_view indent) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += alignment[column] == '<' ? fmt::format("{:<{}}  ", row[column], widths[column])
                                       : fmt::format("{:>{}}  ", row[column], widths[column]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace warpsim::cli
