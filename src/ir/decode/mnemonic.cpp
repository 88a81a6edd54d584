#include "ir/decode/mnemonic.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "ir/decode/forms.hpp"
#include "ir/vocabulary.hpp"

namespace warpsim::ir {
namespace {

using Field = Meaning::Field;

struct Word {
  std::string_view spelling;
  Meaning meaning;
};

struct Group {
  std::vector<Word> choices;
  bool optional = false;
};

/// A Form, for one of its opcodes, with its sets written out.
struct Rule {
  Opcode opcode;
  std::vector<Word> implied;
  std::vector<Group> groups;
  std::string_view operands;
};

constexpr std::string_view kAnyShape = "mNnNkN";

std::optional<MatrixShape> shape_named(std::string_view word) {
  const auto take = [&](char letter) {
    std::uint16_t size = 0;
    if (!word.starts_with(letter)) return size;
    const auto [end, error] = std::from_chars(word.data() + 1, word.data() + word.size(), size);
    if (size != 0) word.remove_prefix(end - word.data());
    return size;
  };
  const MatrixShape shape{take('m'), take('n'), take('k')};
  return word.empty() && shape.m != 0 && shape.n != 0 && std::max(shape.m, shape.n) <= 256 ? std::optional(shape)
                                                                                           : std::nullopt;
}

std::string_view set_named(std::string_view name) {
  return std::ranges::find(all_word_sets(), name, &WordSet::name)->words;
}

Word word_of(std::string_view key) {
  if (key.starts_with('~')) return {key.substr(1)};
  if (const auto meaning = meaning_of(key)) return {spelling_of(key), *meaning};
  if (key == kAnyShape || shape_named(key)) return {key, {Field::Shape}};
  throw std::logic_error(fmt::format("a form has the unknown word {}", key));
}

void add_choices(std::string_view keys, Group& group) {
  for (const std::string_view key : split(keys, '|')) {
    if (key.starts_with('$')) {
      add_choices(set_named(key), group);
    } else {
      group.choices.push_back(word_of(key));
    }
  }
}

void add_groups(std::string_view words, Rule& rule) {
  for (const std::string_view group : split(words, ' ')) {
    if (group.starts_with('&')) {
      add_groups(set_named(group), rule);
    } else if (group.starts_with('+')) {
      rule.implied.push_back(word_of(group.substr(1)));
    } else {
      add_choices(group.substr(0, group.find('?')), rule.groups.emplace_back(Group{.optional = group.ends_with('?')}));
    }
  }
}

/// By the first word of the opcode. Its other words become groups, since modifiers may stand between them.
std::unordered_map<std::string_view, std::vector<Rule>> compile_forms() {
  std::unordered_map<std::string_view, std::vector<Rule>> rules;
  for (const Form& form : all_forms()) {
    for (const std::string_view name : split(form.names, '|')) {
      const std::vector<std::string_view> sides = split(name, '=');
      const std::vector<std::string_view> parts = split(sides.front(), '.');
      Rule rule{.opcode = opcode_named(sides.back()).value(), .operands = form.operands};
      for (const std::string_view part : std::span(parts).subspan(1)) rule.groups.push_back({{Word{part}}});
      add_groups(form.words, rule);
      rules[parts.front()].push_back(std::move(rule));
    }
  }
  return rules;
}

const Word* choose(const Group& group, std::string_view spelling) {
  for (const Word& word : group.choices) {
    if (word.spelling == spelling || (word.spelling == kAnyShape && shape_named(spelling))) return &word;
  }
  return nullptr;
}

template <class T, std::size_t Count>
void append(std::array<T, Count>& list, std::uint8_t value) {
  *std::ranges::find(list, T::None) = static_cast<T>(value);
}

void apply(Meaning meaning, std::string_view spelling, Instruction& instruction) {
  const std::uint8_t value = meaning.value;
  switch (meaning.field) {
      // clang-format off
    case Field::Nothing: break;
    case Field::Type: append(instruction.types, value); break;
    case Field::Space: instruction.space = static_cast<Space>(value); break;
    case Field::SourceSpace: instruction.source_space = static_cast<Space>(value); break;
    case Field::Layout: append(instruction.layouts, value); break;
    case Field::VectorWidth: instruction.vector_width = value; break;
    case Field::Order: instruction.order = static_cast<Order>(value); break;
    case Field::Scope: instruction.scope = static_cast<Scope>(value); break;
    case Field::Rounding: instruction.rounding = static_cast<Rounding>(value); break;
    case Field::Comparison: instruction.comparison = static_cast<Comparison>(value); break;
    case Field::Operation: instruction.operation = static_cast<Operation>(value); break;
    case Field::Geometry: instruction.geometry = static_cast<Geometry>(value); break;
    case Field::Shape: instruction.shape = *shape_named(spelling); break;
    case Field::Modifier: instruction.add(static_cast<Modifier>(value)); break;
      // clang-format on
  }
}

std::optional<Instruction> match(const Rule& rule, std::span<const std::string_view> words) {
  Instruction instruction{.opcode = rule.opcode};
  for (const Word& word : rule.implied) apply(word.meaning, word.spelling, instruction);
  std::bitset<32> used;
  std::array<std::size_t, static_cast<std::size_t>(Field::Modifier) + 1> latest{};  // the last group, of each field
  for (const std::string_view spelling : words) {
    const Word* word = nullptr;
    std::size_t index = 0;
    for (; index < rule.groups.size(); ++index) {
      word = used[index] ? nullptr : choose(rule.groups[index], spelling);
      if (word != nullptr) break;
    }
    if (word == nullptr) return std::nullopt;
    const Field field = word->meaning.field == Field::SourceSpace ? Field::Space : word->meaning.field;
    const bool ordered = field == Field::Type || field == Field::Space || field == Field::Layout;
    if (std::exchange(latest[static_cast<std::size_t>(field)], index) > index && ordered) return std::nullopt;
    used[index] = true;
    apply(word->meaning, spelling, instruction);
  }
  for (std::size_t index = 0; index < rule.groups.size(); ++index) {
    if (!used[index] && !rule.groups[index].optional) return std::nullopt;
  }
  return instruction;
}

Type twice(Type type) {
  if (bits_of(type) == 16) return is_signed(type) ? Type::S32 : Type::U32;
  return is_signed(type) ? Type::S64 : Type::U64;
}

Slot slot_of(std::string_view text, const Instruction& instruction) {
  const auto marked = [&](char mark) { return text.find(mark) != std::string_view::npos; };
  Slot slot{.optional = marked('?'),
            .immediate = marked('#'),
            .may_be_wider = marked('>'),
            .may_be_paired = marked('|'),
            .may_be_sink = marked('_')};
  if (marked('^')) slot.length = Slot::Length::VectorWidth;
  if (marked('*') || marked('%') || marked('@')) slot.length = Slot::Length::Any;
  std::string_view name = text.substr(0, text.find_first_of("?#>|_^*%"));
  if (name == "[]") slot.kind = Slot::Kind::Address;
  if (name == "label") slot.kind = Slot::Kind::Label;
  if (name.starts_with('@')) {
    slot.kind = Slot::Kind::Coordinates;
    name.remove_prefix(1);
  }
  if (name.size() == 1) {
    slot.type = name == "w" ? twice(instruction.type()) : instruction.types[name[0] - '0'];
  } else {
    slot.type = type_named(name).value_or(Type::None);
  }
  if (marked('%') && bits_of(slot.type) < 32) slot.type = Type::B32;
  return slot;
}

std::vector<Slot> slots_of(std::string_view operands, const Instruction& instruction) {
  std::vector<Slot> slots;
  bool before_equals = true;
  for (const std::string_view text : split(operands, ' ')) {
    if (text == "=") {
      before_equals = false;
    } else {
      slots.emplace_back(slot_of(text, instruction)).is_destination = before_equals;
    }
  }
  if (instruction.has(Modifier::Multicast)) slots.push_back({.type = Type::B16});
  if (instruction.has(Modifier::CacheHint)) slots.push_back({.type = Type::B64});
  return slots;
}

[[noreturn]] void refuse(std::string_view mnemonic, std::span<const std::string_view> words,
                         const std::vector<Rule>& rules) {
  for (const std::string_view word : words) {
    const auto takes = [&](const Rule& rule) {
      return std::ranges::any_of(rule.groups, [&](const Group& group) { return choose(group, word) != nullptr; });
    };
    if (std::ranges::none_of(rules, takes)) {
      throw Error("the instruction `{}` is not supported, because of its `.{}`", mnemonic, word);
    }
  }
  throw Error("the instruction `{}` is not supported: its modifiers and types do not go together, or one is missing",
              mnemonic);
}

}  // namespace

std::vector<Pattern> patterns_of(std::string_view mnemonic) {
  // Never destroyed: a worker may still be decoding while the program exits.
  static const auto& all_rules = *new auto(compile_forms());
  const std::vector<std::string_view> parts = split(mnemonic, '.');
  const auto rules = all_rules.find(parts.front());
  if (rules == all_rules.end()) throw Error("the instruction `{}` is not supported", mnemonic);

  const auto words = std::span(parts).subspan(1);
  std::vector<Pattern> patterns;
  for (const Rule& rule : rules->second) {
    std::optional<Instruction> instruction = match(rule, words);
    if (!instruction) continue;
    std::vector<Slot> slots = slots_of(rule.operands, *instruction);
    if (rule.opcode == Opcode::WmmaMma && instruction->types[2] == Type::None) {
      instruction->types = {instruction->types[0], Type::F16, Type::F16, instruction->types[1]};
    }
    patterns.push_back({std::move(*instruction), std::move(slots)});
  }
  if (patterns.empty()) refuse(mnemonic, words, rules->second);
  return patterns;
}

}  // namespace warpsim::ir
