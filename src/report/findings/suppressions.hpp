#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "report/findings/findings.hpp"

namespace warpsim::report {

/// Findings that the user has chosen not to hear of. A file has one rule a line, `KIND PATTERN`; see docs/check.md.
class Suppressions {
 public:
  /// Adds a file's rules. Throws an Error that names the file and the line.
  void read(const std::filesystem::path& file);

  CheckReport apply(std::vector<results::Finding> findings) const;

 private:
  struct Rule {
    std::optional<results::FindingKind> kind;  ///< Empty for any kind.
    std::string pattern;
  };

  bool covers(const results::Finding& finding) const;

  std::vector<Rule> rules_;
};

}  // namespace warpsim::report
