#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "advice/metrics.hpp"

namespace warpsim::report {

/// The user's source files, each read at most once.
class Sources {
 public:
  /// None if the file is not there: the program may have been built elsewhere.
  std::span<const std::string> lines_of(const std::string& file);
  /// Empty if it is not there.
  std::string_view line_at(const advice::Location& location);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace warpsim::report
