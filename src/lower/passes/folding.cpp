#include <algorithm>
#include <map>
#include <span>

#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

/// Makes the node read `replacement(value)` wherever it reads a value. A guard can only be a value.
template <class Replacement>
void substitute(Node& node, Replacement replacement) {
  for (Source& source : node.sources) {
    if (source.is_value()) source = replacement(source);
  }
  if (!node.guard) return;
  if (const Source guard = replacement(Source::of(*node.guard)); guard.is_value()) node.guard = guard.value();
}

/// Copies of something that never changes can be seen through from anywhere.
void propagate_lasting_copies(Code& code) {
  const Uses uses(code);
  code.each_node([&](Node& node) {
    substitute(node, [&](Source source) {
      const Node* move = uses.definition(source, Form::Move);
      if (move == nullptr) return source;
      const Source original = move->sources[0];  // already seen through, as it comes earlier
      return !original.is_value() || uses.definitions(original.value()) <= 1 ? original : source;
    });
  });
}

/// Any other copy holds within its block, until either side is written.
void propagate_local_copies(CodeBlock& block) {
  std::map<ValueId, Source> copies;
  std::multimap<ValueId, ValueId> copies_of;
  for (Node& node : block.nodes) {
    substitute(node, [&](Source source) { return copies.contains(source.value()) ? copies[source.value()] : source; });
    for (const ValueId value : node.results) {
      copies.erase(value);
      for (auto [copy, end] = copies_of.equal_range(value); copy != end; ++copy) copies.erase(copy->second);
      copies_of.erase(value);
    }
    if (node.form != Form::Move || node.guard) continue;
    node.erased = node.sources[0] == Source::of(node.results[0]);
    copies[node.results[0]] = node.sources[0];
    if (node.sources[0].is_value()) copies_of.emplace(node.sources[0].value(), node.results[0]);
  }
}

/// `t = f(); ...; d = t` becomes `d = f()`, if `d` is untouched meanwhile and `t` is read nowhere else but there.
void coalesce(std::span<Node> nodes, ir::BlockId block, const Uses& uses) {
  for (Node& move : nodes) {
    Node* producer = move.form == Form::Move && !move.guard ? uses.definition(move.sources[0]) : nullptr;
    const ValueId from = producer == nullptr ? 0 : move.sources[0].value();
    if (producer == nullptr || uses.block_of(from) != block || producer >= &move || !producer->writes(from)) continue;
    const ValueId to = move.results[0];
    const std::span between(producer + 1, &move);
    if (std::ranges::any_of(between, [&](const Node& node) { return node.reads(to) || node.writes(to); })) continue;

    const auto rewritten =
        std::find_if(&move + 1, nodes.data() + nodes.size(), [&](const Node& node) { return node.writes(to); });
    const std::span life(producer + 1, rewritten);
    std::uint32_t reads = 0;
    for (const Node& node : life) node.each_read([&](ValueId value) { reads += value == from ? 1 : 0; });
    if (reads != uses.reads(from)) continue;
    std::ranges::replace(producer->results, from, to);
    for (Node& node : life)
      substitute(node, [&](Source source) { return source.value() == from ? Source::of(to) : source; });
    move.erased = true;
  }
}

bool takes_modifier(const Node& user, const Node& modifier, const Code& code) {
  using enum OperationClass;
  if (code.files[modifier.results[0]] == File::Predicate) return user.form != Form::Move;
  if (modifier.mnemonic == "not") return user.form == Form::And || user.form == Form::Logic;
  if (modifier.mnemonic == "neg") return user.form == Form::Add || user.form == Form::Subtract;
  return user.kind >= FloatAdd && user.kind <= Transcendental && user.kind != BitCount;
}

bool is_block_index(const Node& node) {
  const auto special = static_cast<ir::SpecialRegister>(node.offset);
  return node.form == Form::Special && special >= ir::SpecialRegister::CtaidX && special <= ir::SpecialRegister::CtaidZ;
}

}  // namespace

void fold_moves(Code& code) {
  propagate_lasting_copies(code);
  for (CodeBlock& block : code.blocks) propagate_local_copies(block);
  remove_dead_code(code);
  const Uses uses(code);
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) coalesce(code.blocks[block].nodes, block, uses);
}

void fold_modifiers(Code& code) {
  const Uses uses(code);
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
    for (Node& node : code.blocks[block].nodes) {
      substitute(node, [&](Source source) {
        const Node* modifier = uses.definition(source, Form::Modifier);
        if (modifier == nullptr || !takes_modifier(node, *modifier, code) || !uses.reaches(*modifier, node, block))
          return source;
        return modifier->sources[source.value() == modifier->results[0] ? 0 : 1];
      });
      const Node* producer = node.form == Form::Saturate ? uses.definition(node.sources[0]) : nullptr;
      if (producer == nullptr || producer->kind < OperationClass::FloatAdd ||
          producer->kind > OperationClass::FloatMultiplyAdd)
        continue;
      if (uses.reads(producer->results[0]) == 1 && uses.reaches(*producer, node, block)) {
        node.become(Form::Other, producer->kind, producer->mnemonic, producer->sources);
      }
    }
  }
}

void fold_parameters(Code& code) {
  const Uses uses(code);
  code.each_node([&](Node& node) {
    substitute(node, [&](Source source) {
      const Node* load = uses.definition(source);
      if (load != nullptr && is_block_index(*load)) return Source{Source::Kind::Fixed, -load->offset};
      if (load == nullptr || load->form != Form::Parameter) return source;
      return Source{Source::Kind::Fixed,
                    load->offset + 4 * (std::ranges::find(load->results, source.value()) - load->results.begin())};
    });
  });
}

}  // namespace warpsim::lower
