#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpsim::gpu {

/// What a card's file can say. Whole numbers are doubles too, so `1200` and `1200.0` are one value.
using Value = std::variant<bool, double, std::string, std::vector<double>, std::vector<std::string>>;

struct Entry {
  Value value;
  std::string origin;  ///< For messages: "my.toml:12", or "--set".
};

/// A file's values by their dotted keys.
using Document = std::map<std::string, Entry>;

/// Throws an Error that names the file and the line.
Document parse_document(std::string_view toml, const std::string& file);

/// The right-hand side of a `--set`. What is not a TOML value is a string, so that a word needs no quotes.
Value parse_value(std::string_view text);

/// As TOML spells it.
std::string spell(const Value& value);

}  // namespace warpsim::gpu
