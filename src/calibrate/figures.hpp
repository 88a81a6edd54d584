#pragma once

#include <map>
#include <string>
#include <string_view>

namespace warpsim::calibrate {

/// What the microbenchmarks printed: a line for each figure, with its name, value and unit between tabs.
class Figures {
 public:
  /// `origin` names the text in messages. Throws an Error if it is not such a record.
  Figures(std::string_view text, std::string origin);

  /// Both throw an Error that names a figure which is missing; `number`, also one that is not a number of zero or more.
  const std::string& text(std::string_view name) const;
  double number(std::string_view name) const;

 private:
  std::string origin_;
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace warpsim::calibrate
