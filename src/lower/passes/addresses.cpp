#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "lower/instruction_set.hpp"
#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

using enum OperationClass;

bool is_far(const Node& node) { return node.space == ir::Space::Global || node.space == ir::Space::Generic; }

/// The sources that the low word of a 64-bit result depends on; nothing for any other node.
std::optional<std::vector<Source>> low_sources(const Node& node) {
  const std::vector<Source>& all = node.sources;
  switch (node.form) {
    case Form::Add64:
    case Form::ShiftLeft64:
      return {{all[0], all[2]}};
    case Form::Multiply64:
      return all.size() > 4 ? std::vector{all[0], all[2], all[4]} : std::vector{all[0], all[2]};
    case Form::MultiplyWide:
      return all.size() > 2 ? std::vector{all[0], all[1], all[2]} : all;
    default:
      return std::nullopt;
  }
}

/// Marks the seeds, and whatever `inputs(node, value)` says that a marked value is made from.
template <class Inputs>
std::vector<bool> mark_backwards(Code& code, std::vector<Source> pending, Inputs inputs) {
  std::vector<std::vector<const Node*>> writers(code.files.size());
  code.each_node([&](const Node& node) {
    for (const ValueId value : node.results) writers[value].push_back(&node);
  });
  std::vector<bool> marked(code.files.size());
  while (!pending.empty()) {
    const Source source = pending.back();
    pending.pop_back();
    if (!source.is_value() || marked[source.value()]) continue;
    marked[source.value()] = true;
    for (const Node* writer : writers[source.value()])
      std::ranges::copy(inputs(*writer, source.value()), std::back_inserter(pending));
  }
  return marked;
}

/// Pointers and the indices added to them were 32 bits wide, so a comparison with one of them was too.
void narrow_comparisons(Code& code) {
  std::vector<Source> addresses;
  code.each_node([&](const Node& node) {
    if (node.address_words != 0) addresses.push_back(node.sources[0]);
  });
  const std::vector<bool> is_address = mark_backwards(code, addresses, [](const Node& node, ValueId) {
    if (node.form == Form::Move) return node.sources;
    return node.form == Form::Add64 || node.form == Form::ShiftLeft64 ? *low_sources(node) : std::vector<Source>{};
  });
  code.each_node([&](Node& node) {
    const auto addresses_with = [&](const Source& source) { return source.is_value() && is_address[source.value()]; };
    if (node.form != Form::Compare64 || std::ranges::none_of(node.sources, addresses_with)) return;
    node.sources.erase(node.sources.begin() + 3);
    node.sources.erase(node.sources.begin() + 1);
    node.become(Form::Compare, Integer, "set", node.sources);
  });
}

void keep_low_word(Node& node, const ir::Instruction& origin) {
  std::vector<Source> sources = *low_sources(node);
  node.results.resize(1);
  if (node.form == Form::ShiftLeft64) return node.become(Form::ShiftLeft, Integer, "shl", sources);
  if (node.form != Form::Add64)
    return node.become(Form::Multiply, IntegerMultiply, sources.size() > 2 ? "mad.32" : "mul.32", sources);
  const bool subtracts = origin.opcode == ir::Opcode::Sub;
  node.become(subtracts ? Form::Subtract : Form::Add, Integer, subtracts ? "sub" : "add", sources);
}

/// If the access's address is another plus a number, makes it use that other. Says whether it did.
bool absorb_offset(Node& access, ir::BlockId block, const Code& code, const Uses& uses) {
  const Node* sum = uses.definition(access.sources[0]);
  if (sum == nullptr || (sum->form != Form::Add && sum->form != Form::Add64)) return false;
  if (code.origin(*sum).opcode == ir::Opcode::Sub || !uses.reaches(*sum, access, block)) return false;
  const std::size_t words = sum->results.size();
  if (words < access.address_words) return false;
  for (const std::size_t number : {words, std::size_t{0}}) {
    if (!sum->sources[number].is_immediate()) continue;
    access.offset += sum->sources[number].number;
    std::copy_n(sum->sources.begin() + (words - number), access.address_words, access.sources.begin());
    return true;
  }
  return false;
}

/// `scalar = base`, or if the base is an index shifted by a constant, `scalar = index << constant`.
Node load_address_register(ValueId scalar, Source base, const Node* definition, ir::Pc pc) {
  const bool shifts =
      definition != nullptr && definition->form == Form::ShiftLeft && definition->sources[1].is_immediate();
  return arithmetic(Address, "shl.address", pc, scalar, {shifts ? definition->sources[0] : base});
}

bool needs_address_register(const Node& node) {
  return node.address_words == 1 && !is_far(node) && node.sources[0].is_value();
}

/// `index * factor + number`
struct Term {
  Source index;
  std::int64_t factor = 1;
  std::int64_t number = 0;
};

/// Sees through the shifts, multiplications and additions of numbers that give the source its value at `user`.
Term term_of(Source source, const Node& user, ir::BlockId block, const Uses& uses) {
  constexpr std::int64_t kLargest = 1 << 16;
  Term term{source};
  for (const Node* node = uses.definition(source); node != nullptr; node = uses.definition(term.index)) {
    if (node->sources.size() < 2 || term.factor >= kLargest || !uses.reaches(*node, user, block)) break;
    const bool swapped = node->form == Form::Add && node->sources[0].is_immediate();
    const Source index = node->sources[swapped ? 1 : 0];
    const Source by = node->sources[swapped ? 0 : 1];
    if (!index.is_value() || !by.is_immediate() || (node->sources.size() > 2 && !node->sources[2].is_immediate()))
      break;
    if (node->form == Form::Add) {
      term.number += term.factor * by.number;
    } else if (node->form == Form::ShiftLeft && by.number >= 0 && by.number < 16) {
      term.factor <<= by.number;
    } else if (node->form == Form::Multiply && by.number > 0 && by.number < kLargest) {
      term.number += node->sources.size() > 2 ? term.factor * node->sources[2].number : 0;
      term.factor *= by.number;
    } else {
      break;
    }
    term.index = index;
  }
  return term;
}

/// `a * 64 + b * 4 + 16` as `((a * 16 + b) << 2) + 16`: the shift and the number then cost nothing. Empty if it is not
/// of that shape. The 24-bit multiplier always serves, since these addresses have 16 bits.
std::vector<Node> regrouped(const Node& sum, ir::BlockId block, const Uses& uses, Code& code) {
  if (sum.form != Form::Add || sum.guard || !sum.sources[0].is_value() || !sum.sources[1].is_value()) return {};
  Term coarse = term_of(sum.sources[0], sum, block, uses);
  Term fine = term_of(sum.sources[1], sum, block, uses);
  if (coarse.factor < fine.factor) std::swap(coarse, fine);
  const auto unit = static_cast<std::uint64_t>(fine.factor);
  if (unit == 1 || !std::has_single_bit(unit) || coarse.factor % fine.factor != 0) return {};

  const ValueId index = code.new_value();
  const ValueId scaled = code.new_value();
  const Source rows = Source::immediate(coarse.factor / fine.factor);
  std::vector<Node> nodes{
      arithmetic(IntegerMultiply, "mad.24", sum.pc, index, {coarse.index, rows, fine.index}),
      arithmetic(Integer, "shl", sum.pc, scaled, {Source::of(index), Source::immediate(std::countr_zero(unit))}), sum};
  nodes[1].form = Form::ShiftLeft;
  nodes[2].sources = {Source::of(scaled), Source::immediate(coarse.number + fine.number)};
  return nodes;
}

}  // namespace

void narrow_addresses(Code& code) {
  narrow_comparisons(code);
  std::vector<Source> wanted;
  code.each_node([&](Node& node) {
    if (node.address_words == 2) {
      node.sources.erase(node.sources.begin() + 1);
      node.address_words = 1;
    }
    if (node.has_effect || node.ordered) std::ranges::copy(node.sources, std::back_inserter(wanted));
    if (node.guard) wanted.push_back(Source::of(*node.guard));
  });
  const std::vector<bool> needed = mark_backwards(code, wanted, [](const Node& node, ValueId value) {
    return value == node.results[0] ? low_sources(node).value_or(node.sources) : node.sources;
  });
  code.each_node([&](Node& node) {
    if (low_sources(node) && !needed[node.results[1]]) keep_low_word(node, code.origin(node));
    if (node.kind != Load && node.form != Form::Parameter) return;
    while (node.results.size() > 1 && !needed[node.results.back()]) node.results.pop_back();
  });
}

void regroup_addresses(Code& code) {
  const Uses uses(code);
  std::vector<std::uint32_t> accesses_through(code.files.size());
  code.each_node([&](const Node& node) {
    if (needs_address_register(node)) ++accesses_through[node.sources[0].value()];
  });
  std::vector<std::vector<Node>> rewritten(code.blocks.size());
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
    for (const Node& node : code.blocks[block].nodes) {
      const bool is_address =
          node.results.size() == 1 && accesses_through[node.results[0]] == uses.reads(node.results[0]);
      std::vector<Node> nodes = is_address ? regrouped(node, block, uses, code) : std::vector<Node>{};
      if (nodes.empty()) nodes.push_back(node);
      std::ranges::move(nodes, std::back_inserter(rewritten[block]));
    }
  }
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block)
    code.blocks[block].nodes = std::move(rewritten[block]);
}

void fold_offsets(Code& code) {
  const Uses uses(code);
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
    for (Node& node : code.blocks[block].nodes) {
      bool has_room = node.address_words != 0 && (!is_far(node) || code.instruction_set.has_global_offsets);
      while (has_room) has_room = absorb_offset(node, block, code, uses);
    }
  }
}

void use_address_registers(Code& code) {
  // A base with one definition gets its address register there, once; any other, in each block that uses it.
  std::map<ValueId, ValueId> lasting;
  {
    const Uses uses(code);
    code.each_node([&](const Node& node) {
      if (!needs_address_register(node) || uses.definition(node.sources[0]) == nullptr) return;
      if (!lasting.contains(node.sources[0].value())) lasting[node.sources[0].value()] = code.new_value(File::Scalar);
    });
  }
  for (CodeBlock& block : code.blocks) {
    std::map<ValueId, ValueId> local;
    for (Node& node : std::exchange(block.nodes, {})) {
      if (needs_address_register(node)) {
        const ValueId base = node.sources[0].value();
        if (!lasting.contains(base) && !local.contains(base)) {
          local[base] = code.new_value(File::Scalar);
          block.nodes.push_back(load_address_register(local[base], node.sources[0], nullptr, node.pc));
        }
        node.sources[0] = Source::of(lasting.contains(base) ? lasting[base] : local[base]);
      }
      block.nodes.push_back(node);
      for (const ValueId value : node.results) {
        local.erase(value);
        if (lasting.contains(value))
          block.nodes.push_back(load_address_register(lasting[value], Source::of(value), &node, node.pc));
      }
    }
  }
}

}  // namespace warpsim::lower
