#include <algorithm>
#include <charconv>
#include <map>
#include <stdexcept>
#include <utility>

#include "lower/instruction_set.hpp"
#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

using enum OperationClass;

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end != 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

/// The mnemonics that recipes use.
constexpr std::pair<OperationClass, std::string_view> kVocabulary[] = {
    {Move, "mov prepare"},
    {Integer, "add sub abs and or xor lop3 shl shr shf lea set select div.u32 div.s32"},
    {IntegerMultiply, "mul.24 mad.24 mul.32 mad.32"},
    {WideMultiply, "mul.wide mad.wide mul.hi.u32"},
    {FloatAdd, "add.f32"},
    {FloatMultiply, "mul.f32"},
    {FloatMultiplyAdd, "mad.f32"},
    {FloatCompare, "set.f32 i2f.fast pack.fast"},
    {Half, "add.f16"},
    {Double, "mul.f64 mad.f64 set.f64"},
    {Convert, "cvt check"},
    {BitCount, "popc bfind"},
    {Transcendental, "rcp rsqrt sqrt sin ex2 lg2"},
    {Vote, "vote"},
    {Convergence, "join skip call ret"},  // `skip` is a branch round the rare path
};

OperationClass class_of(std::string_view mnemonic) {
  for (const auto& [kind, mnemonics] : kVocabulary) {
    if (std::ranges::count(split(mnemonics, ' '), mnemonic) != 0) return kind;
  }
  throw std::logic_error("a recipe uses an unknown mnemonic");
}

struct Step {
  std::string_view name;
  std::string_view mnemonic;
  OperationClass kind = Integer;
  unsigned count = 1;
  std::vector<std::string_view> inputs;
};

Step parse_step(std::string_view text) {
  Step step;
  step.inputs = split(text, ' ');
  step.mnemonic = step.inputs.front();
  step.inputs.erase(step.inputs.begin());
  if (const std::size_t equals = step.mnemonic.find('='); equals != std::string_view::npos) {
    step.name = step.mnemonic.substr(0, equals);
    step.mnemonic.remove_prefix(equals + 1);
  }
  if (const std::size_t star = step.mnemonic.find('*'); star != std::string_view::npos) {
    std::from_chars(step.mnemonic.data() + star + 1, step.mnemonic.data() + step.mnemonic.size(), step.count);
    step.mnemonic = step.mnemonic.substr(0, star);
  }
  if (step.mnemonic != "self") step.kind = class_of(step.mnemonic);
  return step;
}

std::optional<std::size_t> source_named(std::string_view input) {
  return input.size() == 1 && input[0] >= 'a' && input[0] <= 'f' ? std::optional<std::size_t>(input[0] - 'a')
                                                                 : std::nullopt;
}

bool is_slow_integer(const Node& node, const ir::Instruction& origin) {
  using enum ir::Opcode;
  const bool multiplies = origin.opcode == Mul || origin.opcode == Mad || origin.opcode == Div || origin.opcode == Rem;
  return multiplies && ir::is_integer(origin.type()) && node.mnemonic != "shl.add";
}

bool is_division(const ir::Instruction& origin) {
  return origin.opcode == ir::Opcode::Div || origin.opcode == ir::Opcode::Rem;
}

class Expander {
 public:
  explicit Expander(Code& code) : code_(code) {
    for (const Recipe& recipe : code.instruction_set.recipes) recipes_[recipe.mnemonic].recipe = &recipe;
  }

  void expand(Node node, std::vector<Node>& out) {
    const auto found = recipes_.find(node.mnemonic);
    if (found == recipes_.end()) return out.push_back(std::move(node));
    node.slow_integer = is_slow_integer(node, code_.origin(node));
    if (node.slow_integer && code_.options.fast_integers) {
      node.become(Form::Other, IntegerMultiply, node.mnemonic, node.sources);
      node.slow_integer = false;
      return out.push_back(std::move(node));
    }
    auto& [recipe, steps] = found->second;
    if (steps.empty()) std::ranges::transform(split(recipe->steps, ';'), std::back_inserter(steps), parse_step);
    node.subroutine = node.subroutine || recipe->subroutine;
    for (Node& part : follow(steps, node)) {
      if (part.mnemonic == node.mnemonic) {
        out.push_back(std::move(part));
      } else {
        expand(std::move(part), out);
      }
    }
  }

 private:
  struct Parsed {
    const Recipe* recipe = nullptr;
    std::vector<Step> steps;
  };

  /// One operation of a step, with a result of its own if its class has any.
  Node make(const Step& step, const Node& node, std::vector<Source> inputs) {
    if (step.mnemonic == "self") {
      Node self = node;
      std::ranges::copy_if(inputs, std::back_inserter(self.sources), &Source::is_value);
      return self;
    }
    Node part = marker(step.kind, step.mnemonic, node.pc);
    part.sources = std::move(inputs);
    part.slow_integer = node.slow_integer;
    part.subroutine = node.subroutine;
    if (step.kind == Convergence) return part;
    part.has_effect = false;
    const bool is_test = step.mnemonic.starts_with("set") || step.mnemonic == "check";
    part.results = {code_.new_value(is_test ? File::Predicate : File::General)};
    if (step.mnemonic == "add") part.form = Form::Add;
    return part;
  }

  std::vector<Node> follow(const std::vector<Step>& steps, const Node& node) {
    std::vector<Node> parts;
    std::map<std::string_view, Source> named;
    std::vector<bool> is_read(node.sources.size(), std::ranges::count(steps, "self", &Step::mnemonic) != 0);
    for (const Step& step : steps) {
      std::vector<Source> inputs;
      for (const std::string_view input : step.inputs) {
        const std::optional<std::size_t> source = source_named(input);
        if (!source) inputs.push_back(named[input]);
        if (!source || *source >= node.sources.size()) continue;
        inputs.push_back(node.sources[*source]);
        is_read[*source] = true;
      }
      for (unsigned link = 0; link < step.count; ++link) {
        Node& part = parts.emplace_back(make(step, node, inputs));
        part.step = is_division(code_.origin(node)) ? parts.size() : 0;
        if (!part.results.empty()) inputs = {named["."] = named[step.name] = Source::of(part.results[0])};
      }
    }
    if (parts.empty()) return parts;
    for (std::size_t source = 0; source < is_read.size(); ++source) {
      if (!is_read[source] && node.sources[source].is_value()) parts.front().sources.push_back(node.sources[source]);
    }
    if (!node.access) deliver(parts, node, named);
    return parts;
  }

  /// Has the parts write the node's own results.
  static void deliver(std::vector<Node>& parts, const Node& node, std::map<std::string_view, Source>& named) {
    std::map<ValueId, std::vector<ValueId>> delivered;
    for (std::size_t word = 0; word < node.results.size(); ++word) {
      const std::string_view own = word == 0 ? "lo" : "hi";
      const std::string_view rest = named.contains("all") ? "all" : ".";
      delivered[named[word < 2 && named.contains(own) ? own : rest].value()].push_back(node.results[word]);
    }
    for (Node& part : parts) {
      for (Source& source : part.sources) {
        if (source.is_value() && delivered.contains(source.value())) source = Source::of(delivered[source.value()][0]);
      }
      if (part.results.empty() || !delivered.contains(part.results[0])) continue;
      part.results = delivered[part.results[0]];
      part.guard = node.guard;
    }
  }

  Code& code_;
  std::map<std::string_view, Parsed> recipes_;
};

/// Rewrites one block's nodes so that each has only operands that its encoding can hold.
class Legaliser {
 public:
  Legaliser(Code& code, CodeBlock& block) : code_(code), set_(code.instruction_set), out_(block.nodes) {}

  void add(Node node) {
    if (node.access) {
      legalise_access(node);
    } else if (node.kind == Double && set_.has_uniform_registers) {
      load_wide_constants(node);
    } else if (node.kind <= Transcendental) {
      keep_one_of_each_kind(node);
    }
    out_.push_back(std::move(node));
  }

 private:
  bool is_in_register(const Source& source) const {
    return source.is_value() || (set_.has_zero_register && source == Source::immediate(0));
  }

  Source compute(OperationClass kind, std::string_view mnemonic, ir::Pc pc, std::vector<Source> from) {
    const ValueId value = code_.new_value(kind == Uniform ? File::Scalar : File::General);
    out_.push_back(arithmetic(kind, mnemonic, pc, value, std::move(from)));
    if (kind == Move) out_.back().form = Form::Move;
    return Source::of(value);
  }

  void legalise_access(Node& node) {
    const bool is_far = node.space == ir::Space::Global || node.space == ir::Space::Generic;
    if (is_far && node.address_words != 0 && node.offset != 0 && !set_.has_global_offsets) {
      node.sources[0] = compute(Integer, "add", node.pc, {node.sources[0], Source::immediate(node.offset)});
      node.offset = 0;
    }
    if (node.kind == Texture || code_.origin(node).opcode > ir::Opcode::Red)
      return;  // their numbers are part of the opcode
    for (std::size_t index = is_far ? 0 : node.address_words; index < node.sources.size(); ++index) {
      if (!is_in_register(node.sources[index]))
        node.sources[index] = compute(Move, "mov", node.pc, {node.sources[index]});
    }
  }

  /// An immediate holds only a double's high word.
  void load_wide_constants(Node& node) {
    for (std::size_t low = 0; low + 1 < node.sources.size(); low += 2) {
      if (is_in_register(node.sources[low]) || node.sources[low + 1].is_value()) continue;
      for (const std::size_t word : {low, low + 1})
        node.sources[word] = compute(Uniform, "mov", node.pc, {node.sources[word]});
    }
  }

  void keep_one_of_each_kind(Node& node) {
    if (node.mnemonic == "lop3" && code_.origin(node).opcode == ir::Opcode::Lop3) node.sources.resize(3);  // its table
    for (const Source::Kind kind : {Source::Kind::Immediate, Source::Kind::Fixed}) {
      std::optional<Source> held;
      for (Source& source : node.sources) {
        if (source.kind != kind || is_in_register(source)) continue;
        if (!held) held = source;
        if (source != *held) source = compute(Move, "mov", node.pc, {source});
      }
    }
  }

  Code& code_;
  const InstructionSet& set_;
  std::vector<Node>& out_;
};

}  // namespace

void expand(Code& code) {
  Expander expander(code);
  for (CodeBlock& block : code.blocks) {
    for (Node& node : std::exchange(block.nodes, {})) expander.expand(std::move(node), block.nodes);
  }
}

void legalise_operands(Code& code) {
  for (CodeBlock& block : code.blocks) {
    Legaliser legaliser(code, block);
    for (Node& node : std::exchange(block.nodes, {})) legaliser.add(std::move(node));
  }
}

void add_prologue(Code& code) {
  if (!code.instruction_set.has_uniform_registers) return;
  bool reaches_global_memory = false;
  code.each_node([&](const Node& node) { reaches_global_memory = reaches_global_memory || node.address_words == 2; });
  std::vector<Node>& entry = code.blocks[0].nodes;
  if (reaches_global_memory) entry.insert(entry.begin(), marker(Uniform, "ld.descriptor", 0));
  entry.insert(entry.begin(), marker(LoadParameter, "ld.stack", 0));
}

}  // namespace warpsim::lower
