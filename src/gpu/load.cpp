#include "gpu/load.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "gpu/built_in_cards.hpp"
#include "gpu/keys.hpp"

namespace warpsim::gpu {
namespace {

namespace fs = std::filesystem;

constexpr double kFormat = 1;
constexpr std::uintmax_t kLargestFile = 1 << 20;
constexpr std::string_view kCommandLine = "--set";

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

struct Source {
  std::string identity;  ///< The same however the card was named.
  fs::path path;
  std::string toml;
};

Source find_source(std::string_view name, const fs::path& folder) {
  for (const EmbeddedFile& card : built_in_cards()) {
    const std::string known = fs::path(card.name).stem();
    if (known == lower_case(name)) return {known, card.name, std::string(card.text)};
  }
  const fs::path path = folder / name;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    const bool meant_file = path.has_extension() || name.find('/') != std::string_view::npos;
    throw Error("there is no {} '{}': name a card's TOML file, or one of {}", meant_file ? "card file" : "card",
                path.string(), fmt::join(built_in_card_names(), ", "));
  }
  if (fs::file_size(path, ignored) > kLargestFile) throw Error("{} is over 1 MiB: it is no card file", path.string());
  return {fs::canonical(path, ignored).string(), path, read_file(path)};
}

/// A card's values, with those that it inherits. `heirs` are the cards that led to this one.
Document read_with_ancestors(std::string_view name, const fs::path& folder, std::vector<std::string> heirs) {
  const Source source = find_source(name, folder);
  const bool circular = std::ranges::count(heirs, source.identity) != 0;
  heirs.push_back(source.identity);
  if (circular) throw Error("a card extends itself: {}", fmt::join(heirs, " extends "));

  Document document = parse_document(source.toml, source.path.string());
  document.try_emplace("name", Entry{source.path.stem().string(), source.path.string()});
  if (const auto format = document.extract("format"); format && format.mapped().value != Value(kFormat)) {
    throw Error("{}: this warpsim reads cards of format {}, not {}", format.mapped().origin, kFormat,
                spell(format.mapped().value));
  }
  if (const auto extends = document.extract("extends")) {
    const auto* parent = std::get_if<std::string>(&extends.mapped().value);
    if (parent == nullptr) throw Error("{}: extends must name a card, in quotes", extends.mapped().origin);
    document.merge(read_with_ancestors(*parent, source.path.parent_path(), heirs));
  }
  return document;
}

void apply_override(Document& document, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) {
    throw Error("--set takes KEY=VALUE, such as clock.shader_mhz=1350, not '{}'", setting);
  }
  document[std::string(trimmed(setting.substr(0, equals)))] = {parse_value(trimmed(setting.substr(equals + 1))),
                                                               std::string(kCommandLine)};
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const std::size_t best = std::min({row[i] + 1, row[i + 1] + 1, diagonal + (letter == to[i] ? 0 : 1)});
      diagonal = std::exchange(row[i + 1], best);
    }
  }
  return row.back();
}

void append(std::vector<Key>& keys, const std::vector<Key>& more) { keys.insert(keys.end(), more.begin(), more.end()); }

/// The keys that this card has.
std::vector<Key> keys_of(Card& card, Timing& timing) {
  std::vector<Key> keys = card_keys(card);
  if (card.timing) {
    append(keys, timing_keys(timing));
    append(keys, path_keys(timing, timing.global.path));
  }
  return keys;
}

/// Moves each key's value out of the document and into its member.
void take(const std::vector<Key>& keys, Document& document, std::vector<std::string>& missing) {
  for (const Key& key : keys) {
    if (const auto found = document.extract(key.name)) {
      key.set(found.mapped());
    } else {
      missing.push_back(key.name);
    }
  }
}

/// A file that changes the memory path still inherits the old path's values, and that is no mistake.
void drop_unused_paths(Document& document) {
  Timing unused;
  for (const MemoryPath path : kMemoryPaths) {
    for (const Key& key : path_keys(unused, path)) {
      const auto found = document.find(key.name);
      if (found != document.end() && found->second.origin != kCommandLine) document.erase(found);
    }
  }
}

[[noreturn]] void refuse_unknown(const std::string& name, const Entry& entry, const std::vector<Key>& keys) {
  const std::string spelt = lower_case(name);
  const auto distance = [&](const Key& key) {
    return key.name.ends_with("." + spelt) ? 0 : edit_distance(spelt, key.name);
  };
  const Key& nearest = *std::ranges::min_element(keys, {}, distance);
  const std::string guess =
      distance(nearest) <= name.size() / 2 ? fmt::format("; the nearest is {}", nearest.name) : "";
  throw Error("{}: the card has no key '{}'{}. `warpsim gpus CARD --keys` lists them", entry.origin, name, guess);
}

Card build(Document document) {
  Card card;
  const auto timing = std::make_shared<Timing>();
  std::vector<std::string> missing;
  take(card_keys(card), document, missing);

  const std::vector<Key> timed = timing_keys(*timing);
  if (std::ranges::any_of(timed, [&](const Key& key) { return document.contains(key.name); })) {
    card.timing = timing;
    take(timed, document, missing);
    take(path_keys(*timing, timing->global.path), document, missing);
    drop_unused_paths(document);
  }
  if (!document.empty()) refuse_unknown(document.begin()->first, document.begin()->second, keys_of(card, *timing));
  if (!missing.empty()) {
    const std::string others = missing.size() > 1 ? fmt::format(" and {} more keys", missing.size() - 1) : "";
    throw Error("card {} lacks {}{}: give every key, or start from another card with extends = \"g80\"", card.name,
                missing.front(), others);
  }
  check_consistency(card);
  return card;
}

}  // namespace

Card load_card(std::string_view name_or_file, std::span<const std::string> overrides) {
  Document document = read_with_ancestors(name_or_file, "", {});
  for (const std::string& setting : overrides) apply_override(document, setting);
  return build(std::move(document));
}

std::vector<std::string> built_in_card_names() {
  // The default card of `profile` leads; the rest are in the order of their names.
  std::vector<std::string> names;
  for (const EmbeddedFile& card : built_in_cards()) names.push_back(fs::path(card.name).stem());
  std::ranges::stable_partition(names, [](const std::string& name) { return name == "g80"; });
  return names;
}

std::vector<Setting> settings_of(const Card& card) {
  Card copy = card;
  Timing timing = card.timing ? *card.timing : Timing{};
  std::vector<Setting> settings;
  for (const Key& key : keys_of(copy, timing)) {
    settings.push_back({key.name, spell(key.get()), std::string(key.unit), std::string(key.meaning)});
  }
  return settings;
}

std::string to_toml(const Card& card) {
  std::string toml = fmt::format("format = {}\n", kFormat);
  std::string table;
  for (const Setting& setting : settings_of(card)) {
    const std::size_t dot = setting.key.rfind('.');
    if (dot != std::string::npos && setting.key.substr(0, dot) != table) {
      table = setting.key.substr(0, dot);
      toml += fmt::format("\n[{}]\n", table);
    }
    const std::string line = fmt::format("{} = {}", setting.key.substr(dot + 1), setting.value);
    toml += fmt::format("{:<40} # {}{}{}\n", line, setting.unit, setting.unit.empty() ? "" : ": ", setting.meaning);
  }
  return toml;
}

}  // namespace warpsim::gpu
