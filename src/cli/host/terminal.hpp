#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::cli {

// warpsim's own words go to standard error, which these describe.

/// Prints "warpsim: MESSAGE".
void say(std::string_view message);

bool on_terminal();
bool wants_colour();  ///< On a terminal, unless NO_COLOR is set.
std::size_t terminal_columns();

/// One line that is rewritten in place, and wiped at the end. It shows only on a terminal.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  void show(std::string_view text);
  void clear();

 private:
  bool shown_ = false;
};

/// Lines up rows of cells. `alignment` has a '<' or a '>' for each column.
std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment,
                  std::string_view indent = {});

}  // namespace warpsim::cli
