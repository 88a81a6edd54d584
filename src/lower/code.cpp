#include "lower/code.hpp"

#include <algorithm>
#include <utility>

namespace warpsim::lower {

void Node::become(Form new_form, OperationClass new_kind, std::string_view name, std::vector<Source> new_sources) {
  form = new_form;
  kind = new_kind;
  mnemonic = name;
  sources = std::move(new_sources);
}

bool Node::writes(ValueId value) const { return std::ranges::find(results, value) != results.end(); }

bool Node::reads(ValueId value) const {
  return guard == value || std::ranges::find(sources, Source::of(value)) != sources.end();
}

void CodeBlock::append(Node node) {
  const bool ends_in_jump =
      !nodes.empty() && (nodes.back().kind == OperationClass::Branch || nodes.back().kind == OperationClass::Exit);
  nodes.insert(nodes.end() - (ends_in_jump ? 1 : 0), std::move(node));
}

ValueId Code::new_value(File file) {
  files.push_back(file);
  return files.size() - 1;
}

Node arithmetic(OperationClass kind, std::string_view mnemonic, ir::Pc pc, ValueId result,
                std::vector<Source> sources) {
  Node node;
  node.pc = pc;
  node.results = {result};
  node.become(Form::Other, kind, mnemonic, std::move(sources));
  return node;
}

Node marker(OperationClass kind, std::string_view mnemonic, ir::Pc pc) {
  Node node;
  node.pc = pc;
  node.has_effect = true;
  node.become(Form::Other, kind, mnemonic, {});
  return node;
}

Uses::Uses(Code& code) : entries_(code.files.size()) {
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
    for (Node& node : code.blocks[block].nodes) {
      node.each_read([&](ValueId value) { ++entries_[value].reads; });
      for (const ValueId value : node.results) {
        Entry& entry = entries_[value];
        entry.node = &node;
        entry.block = block;
        ++entry.definitions;
      }
    }
  }
}

Node* Uses::definition(const Source& source) const {
  if (!source.is_value() || source.value() >= entries_.size()) return nullptr;
  const Entry& entry = entries_[source.value()];
  return entry.definitions == 1 && !entry.node->guard && !entry.node->erased ? entry.node : nullptr;
}

Node* Uses::definition(const Source& source, Form form) const {
  Node* node = definition(source);
  return node != nullptr && node->form == form ? node : nullptr;
}

bool Uses::reaches(const Node& producer, const Node& user, ir::BlockId block) const {
  const bool earlier_in_block = block_of(producer.results.front()) == block && &producer < &user;
  return std::ranges::all_of(producer.sources, [&](const Source& source) {
    if (!source.is_value() || definitions(source.value()) <= 1) return true;
    return earlier_in_block &&
           std::none_of(&producer, &user, [&](const Node& between) { return between.writes(source.value()); });
  });
}

void remove_dead_code(Code& code) {
  std::vector<std::vector<const Node*>> writers(code.files.size());
  std::vector<const Node*> pending;
  code.each_node([&](const Node& node) {
    if (node.erased) return;
    for (const ValueId value : node.results) writers[value].push_back(&node);
    if (node.has_effect || node.ordered) pending.push_back(&node);
  });

  std::vector<bool> needed(code.files.size());
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    node->each_read([&](ValueId value) {
      if (needed[value]) return;
      needed[value] = true;
      pending.insert(pending.end(), writers[value].begin(), writers[value].end());
    });
  }

  const auto is_dead = [&](const Node& node) {
    if (node.erased) return true;
    return !node.has_effect && !node.ordered &&
           std::ranges::none_of(node.results, [&](ValueId value) { return needed[value]; });
  };
  for (CodeBlock& block : code.blocks) std::erase_if(block.nodes, is_dead);
  code.each_node([&](Node& node) {  // nobody waits for an atomic whose old value is not wanted
    if (node.kind == OperationClass::Atomic) std::erase_if(node.results, [&](ValueId value) { return !needed[value]; });
  });
}

}  // namespace warpsim::lower
