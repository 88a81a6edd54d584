#include "ir/decode/layout.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "ir/graph.hpp"
#include "ptx/limits.hpp"

namespace warpsim::ir {
namespace {

constexpr std::uint32_t kNoLoop = ~std::uint32_t{0};

bool is_jump(const Instruction& instruction) { return instruction.opcode == Opcode::Bra && !instruction.guard; }

bool leaves_function(const Instruction& instruction) {
  return instruction.opcode == Opcode::Ret || instruction.opcode == Opcode::Exit || instruction.opcode == Opcode::Trap;
}

bool falls_through(const Instruction& instruction) {
  return !ends_block(instruction.opcode) || instruction.guard || instruction.opcode == Opcode::Call;
}

template <class Visit>
void for_each_label(Instruction& instruction, Visit visit) {
  for (Operand& source : instruction.sources) {
    if (source.kind == OperandKind::Label) visit(source.index);
  }
}

/// A basic block that has no place yet. Its labels name pieces, and a closing `bra` is only its `next`.
struct Piece {
  std::span<Instruction> code;
  Node next = kNoNode;
  const Instruction* jump = nullptr;  // the program's own `bra` to `next`
  std::uint32_t loop = kNoLoop;

  template <class Visit>
  void for_each_edge(Visit visit) {
    if (!code.empty()) for_each_label(code.back(), visit);
    if (next != kNoNode) visit(next);
  }
};

struct Loop {
  Node header;
  Node last;
  std::uint32_t parent;
  std::uint32_t depth;
  BlockId end = 0;
};

class Arrangement {
 public:
  explicit Arrangement(std::vector<Instruction>& code) {
    cut(code);
    thread_jumps();
    Graph graph(pieces_.size());
    for (Node node = 0; node < pieces_.size(); ++node) {
      pieces_[node].for_each_edge([&](Node successor) { graph[node].push_back(successor); });
      std::ranges::sort(graph[node]);  // keeps the program's own order where that will do
    }
    const std::vector<Node> reachable = reverse_post_order(graph, 0);
    predecessors_.resize(graph.size());
    for (const Node node : reachable) {
      for (const Node successor : graph[node]) predecessors_[successor].push_back(node);
    }
    place(reachable, kNoLoop, 0);
  }

  void emit(std::uint32_t function, Kernel& kernel) {
    const BlockId first_block = kernel.blocks.size();
    const Pc first_pc = kernel.instructions.size();
    std::vector<BlockId> block_of_piece(pieces_.size());
    for (std::size_t index = 0; index < order_.size(); ++index) {
      block_of_piece[order_[index]] = kernel.blocks.size();
      emit_piece(order_[index], index + 1 < order_.size() ? order_[index + 1] : kNoNode, kernel);
    }
    for (Instruction& instruction : std::span(kernel.instructions).subspan(first_pc)) {
      for_each_label(instruction, [&](Node& label) { label = kernel.blocks[block_of_piece[label]].first_pc; });
    }
    for (BlockId id = first_block; id < kernel.blocks.size(); ++id) {
      BasicBlock& block = kernel.blocks[id];
      block.function = function;
      kernel.block_of.resize(block.end_pc, id);
      if (const std::uint32_t loop = loop_of_block_[id - first_block]; loop != kNoLoop) {
        block.loop_header = block_of_piece[loops_[loop].header];
        block.loop_end = loops_[loop].end;
        block.loop_depth = loops_[loop].depth;
      }
    }
  }

 private:
  void cut(std::vector<Instruction>& code) {
    std::vector<bool> starts(code.size() + 1);
    for (std::size_t index = 0; index < code.size(); ++index) {
      if (ends_block(code[index].opcode)) starts[index + 1] = true;
      for_each_label(code[index], [&](Pc label) { starts[label] = true; });
    }
    std::vector<Node> piece_at(code.size());
    for (std::size_t first = 0, end = 1; end <= code.size(); ++end) {
      if (!starts[end]) continue;
      piece_at[first] = pieces_.size();
      pieces_.push_back({std::span(code).subspan(first, end - first)});
      first = end;
    }
    for (Node node = 0; node < pieces_.size(); ++node) {
      Piece& piece = pieces_[node];
      Instruction& last = piece.code.back();
      for_each_label(last, [&](Pc& label) { label = piece_at[label]; });
      if (falls_through(last)) piece.next = node + 1;
      if (is_jump(last)) piece = {piece.code.first(piece.code.size() - 1), last.sources[0].index, &last};
    }
  }

  /// nvcc writes a two-way branch as `@p bra A; bra.uni B;`, which is one block here.
  void thread_jumps() {
    constexpr unsigned kLongestChain = 16;  // jumps may form a circle
    for (Piece& piece : pieces_) {
      piece.for_each_edge([&](Node& target) {
        for (unsigned step = 0; step < kLongestChain && pieces_[target].code.empty(); ++step) {
          target = pieces_[target].next;
        }
      });
    }
  }

  void place(std::span<const Node> nodes, std::uint32_t loop, std::uint32_t depth) {
    for (const std::vector<Node>& component : strong_components(predecessors_, nodes)) {
      const Node first = component.front();
      if (component.size() > 1 || std::ranges::count(predecessors_[first], first) != 0) {
        place_loop(component, loop, depth + 1);
      } else {
        place_piece(first, loop);
      }
    }
  }

  void place_piece(Node node, std::uint32_t loop) {
    pieces_[node].loop = loop;
    order_.push_back(node);
  }

  void place_loop(const std::vector<Node>& members, std::uint32_t parent, std::uint32_t depth) {
    if (depth > ptx::kMaxNesting) throw Error("loops nest more than {} deep", ptx::kMaxNesting);
    const std::uint32_t loop = loops_.size();
    const Node header = members.front();
    loops_.push_back({header, header, parent, depth});
    place_piece(header, loop);
    place(std::span(members).subspan(1), loop, depth);

    // Lanes that went back early would run the next iteration without the others, so one last block goes back.
    const auto goes_back_early = [&](Node member) {
      bool goes_back = false;
      pieces_[member].for_each_edge([&](Node target) { goes_back |= target == header; });
      return goes_back && (member != order_.back() || pieces_[member].loop != loop);
    };
    if (std::ranges::any_of(members, goes_back_early)) {
      const Node latch = pieces_.size();
      for (const Node member : members) {
        pieces_[member].for_each_edge([&](Node& target) { target = target == header ? latch : target; });
      }
      pieces_.push_back({.next = header});
      place_piece(latch, loop);
    }
    loops_[loop].last = order_.back();
  }

  void emit_piece(Node node, Node following, Kernel& kernel) {
    Piece& piece = pieces_[node];
    Instruction* last = piece.code.empty() ? nullptr : &piece.code.back();
    if (last != nullptr && last->opcode == Opcode::Bra && piece.next != following) {
      Node& target = last->sources[0].index;
      if (target == piece.next) {
        last->guard.reset();
        piece.next = kNoNode;
      } else if (target == following) {
        last->guard->negated = !last->guard->negated;
        std::swap(target, piece.next);
      }
    }
    const bool needs_jump = last == nullptr || (piece.next != kNoNode && piece.next != following);
    const bool jump_stands_alone = needs_jump && last != nullptr && ends_block(last->opcode);

    std::ranges::move(piece.code, std::back_inserter(kernel.instructions));
    if (needs_jump && !jump_stands_alone) emit_jump(piece, kernel);
    close_block(piece.loop, kernel);
    if (!jump_stands_alone) return;
    const bool leaves_loop =
        piece.loop != kNoLoop && loops_[piece.loop].last == node && loops_[piece.loop].header != piece.next;
    emit_jump(piece, kernel);
    close_block(leaves_loop ? loops_[piece.loop].parent : piece.loop, kernel);
  }

  static void emit_jump(const Piece& piece, Kernel& kernel) {
    Instruction jump{.opcode = Opcode::Bra, .group_sizes = {1}, .synthetic = true};
    if (piece.jump != nullptr) {
      jump = *piece.jump;
    } else {
      jump.ptx_line = kernel.instructions.back().ptx_line;
      jump.location = kernel.instructions.back().location;
    }
    jump.sources = {{.kind = OperandKind::Label, .index = piece.next}};
    kernel.instructions.push_back(std::move(jump));
  }

  void close_block(std::uint32_t loop, Kernel& kernel) {
    const Pc first_pc = kernel.blocks.empty() ? 0 : kernel.blocks.back().end_pc;
    kernel.blocks.push_back({.first_pc = first_pc, .end_pc = static_cast<Pc>(kernel.instructions.size())});
    loop_of_block_.push_back(loop);
    for (; loop != kNoLoop; loop = loops_[loop].parent) loops_[loop].end = kernel.blocks.size();
  }

  std::vector<Piece> pieces_;
  Graph predecessors_;
  std::vector<Node> order_;
  std::vector<Loop> loops_;
  std::vector<std::uint32_t> loop_of_block_;
};

void connect(const Function& function, Kernel& kernel) {
  for (BlockId id = function.first_block; id < function.end_block; ++id) {
    const auto add_edge = [&](BlockId successor) {
      std::vector<BlockId>& predecessors = kernel.blocks[successor].predecessors;
      if (!predecessors.empty() && predecessors.back() == id) return;
      predecessors.push_back(id);
      kernel.blocks[id].successors.push_back(successor);
    };
    Instruction& last = kernel.instructions[kernel.blocks[id].end_pc - 1];
    for_each_label(last, [&](Pc label) { add_edge(kernel.block_of[label]); });
    if (falls_through(last)) add_edge(id + 1);
  }
}

void find_dominators(const Function& function, Kernel& kernel) {
  const BlockId first = function.first_block;
  const Node exit = function.end_block - first;
  Graph graph(exit + 1);
  for (Node node = 0; node < exit; ++node) {
    const BasicBlock& block = kernel.blocks[first + node];
    for (const BlockId successor : block.successors) graph[node].push_back(successor - first);
    if (leaves_function(kernel.instructions[block.end_pc - 1])) graph[node].push_back(exit);
  }
  const std::vector<Node> dominators = immediate_dominators(graph, 0);
  const std::vector<Node> post_dominators = immediate_dominators(reversed(graph), exit);
  const auto block_of = [&](Node node) { return node < exit ? first + node : kNoBlock; };
  for (Node node = 0; node < exit; ++node) {
    kernel.blocks[first + node].dominator = block_of(dominators[node]);
    kernel.blocks[first + node].post_dominator = block_of(post_dominators[node]);
  }
}

}  // namespace

void lay_out(std::vector<Instruction> code, std::uint32_t function, Kernel& kernel) {
  Function& laid = kernel.functions[function];
  laid.first_pc = kernel.instructions.size();
  laid.first_block = kernel.blocks.size();
  Arrangement(code).emit(function, kernel);
  laid.end_pc = kernel.instructions.size();
  laid.end_block = kernel.blocks.size();
  connect(laid, kernel);
  find_dominators(laid, kernel);
}

}  // namespace warpsim::ir
