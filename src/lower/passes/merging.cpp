#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "ir/uniformity.hpp"
#include "lower/known_bits.hpp"
#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

using enum OperationClass;

bool is_plain_access(const Node& node, const Code& code) {
  const ir::Opcode opcode = code.origin(node).opcode;
  return (node.kind == Load || node.kind == Store) && (opcode == ir::Opcode::Ld || opcode == ir::Opcode::St);
}

bool may_write_shared(const Node& node) {
  return node.kind == Convergence || node.ordered ||
         (node.access && node.has_effect && node.space != ir::Space::Global && node.space != ir::Space::Local);
}

/// Accesses of one kind through one base, by offset, with nothing between them that their order matters to.
using Neighbours = std::map<std::int64_t, Node*>;

std::int64_t bytes_moved(const Node& node) {
  return 4 * (node.kind == Store ? node.sources.size() - 1 : node.results.size());
}

/// One access for the `bytes` from `offset` on, if the neighbours cover exactly those. A load stands where the first of
/// them stood, and a store where the last did.
void merge_run(const Neighbours& neighbours, std::int64_t offset, std::int64_t bytes) {
  std::vector<Node*> run;
  std::int64_t next = offset;
  while (next < offset + bytes && neighbours.contains(next) && !neighbours.at(next)->erased) {
    next += bytes_moved(*run.emplace_back(neighbours.at(next)));
  }
  if (next != offset + bytes || run.size() < 2) return;

  Node& kept = *(run[0]->kind == Store ? std::ranges::max(run) : std::ranges::min(run));
  Node merged = kept;
  merged.results.clear();
  merged.sources.resize(kept.address_words);
  for (Node* part : run) {
    merged.results.insert(merged.results.end(), part->results.begin(), part->results.end());
    merged.sources.insert(merged.sources.end(), part->sources.begin() + part->address_words, part->sources.end());
    part->erased = true;
  }
  if (merged.access)
    merged.access = {.pc = kept.pc,
                     .offset = static_cast<std::int32_t>(offset - kept.offset),
                     .bytes = static_cast<std::uint32_t>(bytes)};
  merged.offset = offset;
  kept = merged;
}

class Merger {
 public:
  explicit Merger(Code& code) : code_(code), uses_(code), alignments_(code) {}

  void merge(CodeBlock& block) {
    for (Node& node : block.nodes) {
      const bool joins = is_mergeable(node);
      flush_if([&](OperationClass kind, const Source& base) {
        if (kind == LoadParameter) return false;
        if (base.is_value() && node.writes(base.value())) return true;
        if (joins) return node.kind != kind && node.kind != LoadParameter;
        return may_write_shared(node) || (kind == Store && node.access && node.space != ir::Space::Global);
      });
      if (joins) open_[{node.kind, node.sources.empty() ? Source{} : node.sources[0]}].emplace(node.offset, &node);
    }
    flush_if([](OperationClass, const Source&) { return true; });
  }

 private:
  bool is_mergeable(const Node& node) const {
    const ir::Instruction& origin = code_.origin(node);
    const auto is_stable = [&](ValueId value) { return uses_.definitions(value) == 1; };
    if (node.guard || node.ordered || ir::bits_of(origin.type()) < 32 || !std::ranges::all_of(node.results, is_stable))
      return false;
    if (node.form == Form::Parameter) return origin.opcode == ir::Opcode::Ld;
    return is_plain_access(node, code_) && node.space == ir::Space::Shared;
  }

  template <class Ends>
  void flush_if(Ends ends) {
    std::erase_if(open_, [&](const auto& entry) {
      const auto& [kind, base] = entry.first;
      if (!ends(kind, base)) return false;
      const Congruence known = alignments_.of(base);
      for (std::int64_t bytes = std::min(kind == LoadParameter ? 8U : 16U, known.modulus); bytes >= 8; bytes /= 2) {
        for (const auto& [offset, node] : entry.second) {
          if ((offset + known.remainder) % bytes == 0) merge_run(entry.second, offset, bytes);
        }
      }
      return true;
    });
  }

  const Code& code_;
  Uses uses_;
  Alignments alignments_;
  std::map<std::pair<OperationClass, Source>, Neighbours> open_;
};

bool takes_shared_operand(const Node& node) {
  const auto is_fixed = [](const Source& source) {
    return source.kind == Source::Kind::Fixed;
  };  // parameters are shared too
  const bool computes = node.kind <= FloatCompare || node.kind == Convert;
  return computes && !node.access && !node.ordered && !node.subroutine && std::ranges::none_of(node.sources, is_fixed);
}

/// The one reader of the load's word, if the load can wait until then.
Node* sole_reader(const Node& load, std::span<Node> rest) {
  constexpr std::size_t kReach = 64;
  for (Node& node : rest.first(std::min(kReach, rest.size()))) {
    if (node.erased) continue;
    if (node.reads(load.results[0])) return &node;
    const bool moves_address = load.sources[0].is_value() && node.writes(load.sources[0].value());
    if (moves_address || may_write_shared(node) || (load.ordered && node.access)) break;
  }
  return nullptr;
}

}  // namespace

void merge_accesses(Code& code) {
  Merger merger(code);
  for (CodeBlock& block : code.blocks) merger.merge(block);
}

void combine_atomics(Code& code) {
  constexpr std::uint8_t kPassesOfSwapLoop = 4;  // the microbenchmark shared.float_atomic
  const ir::Uniformity uniformity(code.kernel);
  code.each_node([&](Node& node) {
    const ir::Instruction& origin = code.origin(node);
    if (node.mnemonic == "atom.shared.float") node.access->repeats = kPassesOfSwapLoop;
    if (node.mnemonic != "atom" || origin.operation != ir::Operation::Add || !ir::is_integer(origin.type())) return;
    const bool counts =
        node.space == ir::Space::Shared && node.results.empty() && node.sources.back() == Source::immediate(1);
    node.access->combined = counts || uniformity.is_uniform(origin.sources[0]);
    if (node.access->combined && !counts) node.mnemonic = "atom.combined";
  });
}

void split_accesses(Code& code) {
  for (CodeBlock& block : code.blocks) {
    for (Node& node : std::exchange(block.nodes, {})) {
      const bool is_narrow = node.space == ir::Space::Shared || node.space == ir::Space::Const;
      if (!is_narrow || !is_plain_access(node, code) || code.origin(node).access_bytes() <= 4) {
        block.nodes.push_back(std::move(node));
        continue;
      }
      const std::size_t words = std::min<std::size_t>(bytes_moved(node), code.origin(node).access_bytes()) / 4;
      for (std::size_t word = 0; word < words; ++word) {
        Node& part = block.nodes.emplace_back(node);
        const auto share = [&](auto all) {
          return decltype(all){all.begin() + word * all.size() / words, all.begin() + (word + 1) * all.size() / words};
        };
        part.results = share(node.results);
        part.sources = share(std::vector(node.sources.begin() + 1, node.sources.end()));
        part.sources.insert(part.sources.begin(), node.sources[0]);
        part.offset += 4 * word;
        part.access = {.pc = node.pc, .offset = static_cast<std::int32_t>(4 * word), .bytes = 4};
        part.ordered = node.ordered && word == 0;
      }
    }
  }
}

void fold_shared_operands(Code& code) {
  const Uses uses(code);
  for (CodeBlock& block : code.blocks) {
    for (Node& load : block.nodes) {
      if (load.kind != Load || load.space != ir::Space::Shared || load.guard || !is_plain_access(load, code)) continue;
      if (load.results.size() != 1 || uses.definitions(load.results[0]) != 1 || uses.reads(load.results[0]) != 1)
        continue;
      Node* reader = sole_reader(load, std::span(&load + 1, block.nodes.data() + block.nodes.size()));
      if (reader == nullptr || !takes_shared_operand(*reader)) continue;
      std::erase(reader->sources, Source::of(load.results[0]));
      reader->sources.insert(reader->sources.begin(), load.sources[0]);
      reader->form = Form::Other;
      reader->access = load.access;
      reader->space = load.space;
      reader->address_words = 1;
      reader->offset = load.offset;
      reader->ordered = load.ordered;
      if (load.ordered) reader->pc = load.pc;
      load.erased = true;
    }
  }
}

}  // namespace warpsim::lower
