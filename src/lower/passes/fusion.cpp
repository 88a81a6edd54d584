#include <algorithm>

#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

using enum OperationClass;

/// Looks at the nodes of one block as users, and at what feeds them as producers to take in.
class Fuser {
 public:
  Fuser(const Code& code, const Uses& uses, ir::BlockId block) : code_(code), uses_(uses), block_(block) {}

  void multiply_add(Node& sum) const {
    if (sum.form != Form::FloatAdd) return;
    const std::size_t words = sum.results.size();
    for (const std::size_t side : {std::size_t{0}, words}) {
      const Node* product = private_producer(sum, side);
      if (product == nullptr || product->form != Form::FloatMultiply) continue;
      std::vector<Source> sources = product->sources;
      std::copy_n(sum.sources.begin() + (words - side), words, std::back_inserter(sources));
      return sum.become(Form::Other, words == 1 ? FloatMultiplyAdd : Double, words == 1 ? "mad.f32" : "mad.f64",
                        sources);
    }
  }

  void three_inputs(Node& node) const {
    switch (node.form) {
      case Form::Add:
      case Form::Subtract:
        return fuse_sum(node);
      case Form::Add64:
        return fuse_wide_sum(node);
      case Form::And:
      case Form::Logic:
        return fuse_logic(node);
      case Form::Compare:
        return fuse_test(node);
      default:
        return;
    }
  }

 private:
  /// The node behind a source, if the user could read that node's own sources instead.
  const Node* producer(const Node& user, std::size_t source) const {
    const Node* node = uses_.definition(user.sources[source]);
    const bool is_usable =
        node != nullptr && node != &user && node->is_pure() && node->results[0] == user.sources[source].value();
    return is_usable && uses_.reaches(*node, user, block_) ? node : nullptr;
  }

  /// The same, if the node then dies, and its work does not move into a loop.
  const Node* private_producer(const Node& user, std::size_t source) const {
    const Node* node = producer(user, source);
    if (node == nullptr || uses_.reads(node->results[0]) != 1) return nullptr;
    const auto& blocks = code_.kernel.blocks;
    return blocks[uses_.block_of(node->results[0])].loop_header == blocks[block_].loop_header ? node : nullptr;
  }

  static bool shifts_by_constant(const Node& node, Form form) {
    return node.form == form && node.sources.back().is_immediate();
  }

  void fuse_sum(Node& sum) const {
    for (const std::size_t side : {0, 1}) {
      const Source other = sum.sources[1 - side];
      const Node* shift = producer(sum, side);
      if (shift != nullptr && shifts_by_constant(*shift, Form::ShiftLeft))
        return sum.become(Form::Other, Integer, "lea", {shift->sources[0], other});
      const Node* inner = private_producer(sum, side);
      if (inner == nullptr || inner->sources.size() != 2) continue;
      const std::vector<Source> three{inner->sources[0], inner->sources[1], other};
      if (inner->form == Form::Add || inner->form == Form::Subtract)
        return sum.become(Form::Other, Integer, "add3", three);
      if (inner->form == Form::Multiply) return sum.become(Form::Other, IntegerMultiply, "mad.32", three);
      if (shifts_by_constant(*inner, Form::ShiftRight))
        return sum.become(Form::Other, Integer, "lea", {three[0], other});
    }
  }

  void fuse_wide_sum(Node& sum) const {
    for (const std::size_t side : {0, 2}) {
      const Node* inner = producer(sum, side);
      if (inner == nullptr) continue;
      const auto [low, high] = std::pair(sum.sources[2 - side], sum.sources[3 - side]);
      const std::vector<Source>& from = inner->sources;
      if (inner->form == Form::MultiplyWide && from.size() == 2)
        return sum.become(Form::Other, WideMultiply, "mad.wide", {from[0], from[1], low, high});
      if (inner->form == Form::Multiply64 && from.size() == 4 && private_producer(sum, side) != nullptr) {
        return sum.become(Form::Other, WideMultiply, "mad.64", {from[0], from[1], from[2], from[3], low, high});
      }
      if (!shifts_by_constant(*inner, Form::ShiftLeft64)) continue;
      if (is_extension(from[1], from[0]))
        return sum.become(Form::Other, WideMultiply, "mad.wide", {from[0], from[2], low, high});
      return sum.become(Form::Other, Integer, "lea.64", {from[0], from[1], low, high});
    }
  }

  /// Whether the pair is only a 32-bit number made wider.
  bool is_extension(const Source& high, const Source& low) const {
    const Node* sign = uses_.definition(high, Form::ShiftRight);
    return high == Source::immediate(0) ||
           (sign != nullptr && sign->sources == std::vector{low, Source::immediate(31)});
  }

  void fuse_logic(Node& logic) const {
    for (std::size_t side = 0; side < logic.sources.size(); ++side) {
      const Node* inner = private_producer(logic, side);
      if (inner == nullptr) continue;
      std::vector<Source> inputs = logic.sources;
      inputs.erase(inputs.begin() + side);
      const bool compares = inner->form == Form::Compare || inner->form == Form::Compare64;
      if (compares && inputs.size() == 1) {
        inputs.insert(inputs.begin(), inner->sources.begin(), inner->sources.end());
        return logic.become(Form::Other, inner->kind, inner->mnemonic, inputs);
      }
      if (inner->form != Form::And && inner->form != Form::Logic) continue;
      inputs.insert(inputs.end(), inner->sources.begin(), inner->sources.end());
      std::ranges::sort(inputs);
      inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
      if (inputs.size() > 3) continue;
      logic.become(Form::Logic, Integer, "lop3", inputs);
      return fuse_logic(logic);
    }
  }

  /// A logic operation can say whether its result is zero.
  void fuse_test(Node& comparison) const {
    const ir::Comparison how = code_.origin(comparison).comparison;
    if (comparison.kind != Integer || comparison.sources.size() != 2 || comparison.sources[1] != Source::immediate(0))
      return;
    const Node* logic = private_producer(comparison, 0);
    if (logic == nullptr || (how != ir::Comparison::Eq && how != ir::Comparison::Ne)) return;
    if (logic->form == Form::And || logic->form == Form::Logic)
      comparison.become(Form::Other, Integer, "lop3", logic->sources);
  }

  const Code& code_;
  const Uses& uses_;
  ir::BlockId block_;
};

void fuse_each(Code& code, void (Fuser::*fuse)(Node&) const) {
  const Uses uses(code);
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
    const Fuser fuser(code, uses, block);
    for (Node& node : code.blocks[block].nodes) (fuser.*fuse)(node);
  }
}

}  // namespace

void fuse_multiply_adds(Code& code) { fuse_each(code, &Fuser::multiply_add); }

void fuse_three_inputs(Code& code) { fuse_each(code, &Fuser::three_inputs); }

}  // namespace warpsim::lower
