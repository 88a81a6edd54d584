#include "ptx/source_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "ptx/limits.hpp"

namespace warpsim::ptx {
namespace {

struct Line {
  std::string_view text;
  std::size_t run = 0;  // the first line of the statements that one directive covered
  std::string directives;
};

/// A directive stood before each run of statements that no blank line breaks.
std::vector<Line> split_lines(std::string_view text) {
  std::vector<Line> lines;
  char last = ' ';  // before the line, blanks aside
  bool after_blank = false;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const bool starts_run =
        lines.empty() || last == '{' || (after_blank && (last == ';' || last == '}' || last == ':'));
    lines.push_back({line, starts_run ? lines.size() : lines.back().run});
    const std::size_t end = line.find_last_not_of(" \t\r");
    after_blank = end == std::string_view::npos;
    if (!after_blank) last = line[end];
  }
  return lines;
}

/// As the compiler writes them: the outermost place first, and then each that was inlined into the one before.
std::string directives_for(const LineTable::Sequence& rows, std::size_t index, unsigned depth = 0) {
  const LineTable::Row& row = rows[index];
  const std::string own = fmt::format(".loc {} {} 0", row.file, row.line);
  if (row.caller == 0 || row.caller > index || depth == kMaxNesting) return own + ' ';
  const LineTable::Row& caller = rows[row.caller - 1];
  return fmt::format("{}{}, inlined_at {} {} 0 ", directives_for(rows, row.caller - 1, depth + 1), own, caller.file,
                     caller.line);
}

void annotate(std::vector<Line>& lines, const LineTable::Sequence& ptx_rows, const LineTable::Sequence& source_rows) {
  std::size_t reached = 0;  // how many source rows begin at or before the address
  for (const LineTable::Row& row : ptx_rows) {
    while (reached < source_rows.size() && source_rows[reached].address <= row.address) ++reached;
    // A function's prologue is charged to its opening brace, which is not yet inside it.
    if (reached == 0 || row.line - 1 >= lines.size() || lines[row.line - 1].text.starts_with('{')) continue;
    std::string& directives = lines[lines[row.line - 1].run].directives;
    if (directives.empty()) directives = directives_for(source_rows, reached - 1);
  }
}

std::string as_string(std::string_view path) {
  std::string text;
  for (const unsigned char letter : path) {
    text += letter < ' ' || letter == '"' || letter == '\\' ? fmt::format("\\{:03o}", letter) : std::string(1, letter);
  }
  return '"' + text + '"';
}

}  // namespace

std::string restore_source_lines(std::string_view text, const LineTable& ptx_lines, const LineTable& source_lines) {
  if (ptx_lines.sequences.size() != source_lines.sequences.size()) return std::string(text);
  std::vector<Line> lines = split_lines(text);
  for (std::size_t index = 0; index < ptx_lines.sequences.size(); ++index) {
    annotate(lines, ptx_lines.sequences[index], source_lines.sequences[index]);
  }
  std::string result;
  for (const Line& line : lines) result.append(line.directives).append(line.text).push_back('\n');
  for (std::size_t index = 0; index < source_lines.files.size(); ++index) {
    result += fmt::format(".file {} {}\n", index + 1, as_string(source_lines.files[index]));
  }
  return result;
}

}  // namespace warpsim::ptx
