#pragma once

// The forms of `check`'s findings, from the program's process to the user.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "results/finding.hpp"

namespace warpsim::report {

/// One line, ending in a newline, for a process to append to its file of results.
std::string finding_record(const results::Finding& finding);

/// Reads the records of any number of processes, passing over a line that a crash cut short. Gives each bug once,
/// errors before warnings, with names and lines for the host's stacks.
std::vector<results::Finding> gather_findings(std::string_view records);

struct CheckReport {
  std::vector<results::Finding> findings;
  std::size_t suppressed = 0;

  /// Whether any finding is more than a warning.
  bool has_errors() const;
};

/// As a compiler prints its errors, with a last line that counts them.
std::string findings_text(const CheckReport& report, bool colour);
std::string findings_json(const CheckReport& report);
/// SARIF 2.1.0, with paths relative to the working folder where they lie under it.
std::string findings_sarif(const CheckReport& report);
/// One page that needs no other file.
std::string findings_html(const CheckReport& report);

}  // namespace warpsim::report
