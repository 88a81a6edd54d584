#include "gpu/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <optional>
#include <sstream>

#include "base/error.hpp"

namespace warpsim::gpu {
namespace {

std::optional<double> number_in(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  if (const auto* real = node.as_floating_point()) return real->get();
  return std::nullopt;
}

std::optional<Value> list_in(const toml::array& array) {
  std::vector<double> numbers;
  std::vector<std::string> words;
  for (const toml::node& element : array) {
    if (const auto number = number_in(element)) numbers.push_back(*number);
    if (const auto* word = element.as_string()) words.push_back(word->get());
  }
  if (words.size() == array.size()) return words;
  if (numbers.size() == array.size()) return numbers;
  return std::nullopt;
}

std::optional<Value> value_in(const toml::node& node) {
  if (const auto number = number_in(node)) return *number;
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* word = node.as_string()) return word->get();
  if (const auto* array = node.as_array()) return list_in(*array);
  return std::nullopt;
}

void flatten(const toml::table& table, const std::string& prefix, const std::string& file, Document& document) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    if (const auto* inner = node.as_table()) {
      flatten(*inner, key + ".", file, document);
      continue;
    }
    const std::string origin = fmt::format("{}:{}", file, node.source().begin.line);
    const std::optional<Value> value = value_in(node);
    if (!value) throw Error("{}: {} must be a number, a string, true, false or a list of one kind", origin, key);
    document[key] = {*value, origin};
  }
}

std::string spell_one(bool flag) { return flag ? "true" : "false"; }
std::string spell_one(double number) { return fmt::format("{}", number); }

std::string spell_one(const std::string& text) {
  std::ostringstream spelt;
  spelt << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return spelt.str();
}

template <class T>
std::string spell_one(const std::vector<T>& list) {
  std::vector<std::string> elements;
  elements.reserve(list.size());
  for (const T& element : list) elements.push_back(spell_one(element));
  return fmt::format("[{}]", fmt::join(elements, ", "));
}

}  // namespace

Document parse_document(std::string_view toml, const std::string& file) {
  Document document;
  try {
    flatten(toml::parse(toml), "", file, document);
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: not a valid card file: {}", file, error.source().begin.line, error.description());
  }
  return document;
}

Value parse_value(std::string_view text) {
  try {
    const toml::table table = toml::parse(fmt::format("value = {}", text));
    if (const auto value = value_in(*table.get("value")); value && table.size() == 1) return *value;
  } catch (const toml::parse_error&) {
    return std::string(text);
  }
  return std::string(text);
}

std::string spell(const Value& value) {
  return std::visit([](const auto& held) { return spell_one(held); }, value);
}

}  // namespace warpsim::gpu
