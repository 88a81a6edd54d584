// A list scheduler. It repeatedly takes the node that could start soonest, and of those the one with the longest way to
// go; but a node may pass others only if the values that it keeps alive meanwhile fit in the registers.
#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "lower/instruction_set.hpp"
#include "lower/liveness.hpp"
#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

using enum OperationClass;

constexpr std::size_t kWindow = 192;  // how many nodes one may pass

bool is_fixed_in_place(const Node& node) { return node.ordered || node.kind >= Fence; }

class Scheduler {
 public:
  /// The nodes are those from `position` on, and none of them is fixed in place.
  Scheduler(const Code& code, const Liveness& liveness, std::span<Node> nodes, std::uint32_t position)
      : code_(code),
        liveness_(liveness),
        nodes_(nodes),
        end_position_(position + 2 * nodes.size()),
        tasks_(nodes.size()) {
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      tasks_[index].pressure = liveness.pressure()[position + 2 * index + 1];
      nodes[index].each_read([&](ValueId value) { ++unread_[value]; });
    }
    link_values();
    link_memory();
    for (std::size_t index = nodes.size(); index-- > 0;) {
      Task& task = tasks_[index];
      task.height = latency_of(nodes[index]);
      for (const Edge& edge : task.followers) task.height = std::max(task.height, edge.delay + tasks_[edge.to].height);
    }
  }

  void reorder(std::int64_t budget) {
    std::vector<Node> ordered;
    for (std::size_t oldest = 0; oldest < nodes_.size();) {
      const std::size_t chosen = choose(oldest, budget);
      issue(chosen, oldest);
      ordered.push_back(std::move(nodes_[chosen]));
      while (oldest < nodes_.size() && tasks_[oldest].issued) ++oldest;
    }
    std::ranges::move(ordered, nodes_.begin());
  }

 private:
  struct Edge {
    std::size_t to;
    std::uint32_t delay;
  };
  struct Task {
    std::vector<Edge> followers;
    std::uint32_t waits_for = 0;
    std::uint32_t ready_at = 0;
    std::uint32_t height = 0;
    std::int64_t pressure = 0;  // live values just after it, were the rest to keep their order
    bool issued = false;
  };

  std::uint32_t latency_of(const Node& node) const {
    const PlannedLatencies& planned = code_.instruction_set.latencies;
    if (!node.access) return node.kind >= Convert ? planned.slow : planned.arithmetic;
    return node.space == ir::Space::Shared || node.space == ir::Space::Const ? planned.slow : planned.far;
  }

  void link(std::size_t from, std::size_t to, std::uint32_t delay) {
    if (from == to) return;
    tasks_[from].followers.push_back({to, delay});
    ++tasks_[to].waits_for;
  }

  void link_values() {
    std::map<ValueId, std::size_t> writer;
    std::map<ValueId, std::vector<std::size_t>> readers;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      nodes_[index].each_read([&](ValueId value) {
        if (writer.contains(value)) link(writer[value], index, latency_of(nodes_[writer[value]]));
        readers[value].push_back(index);
      });
      for (const ValueId value : nodes_[index].results) {
        if (writer.contains(value)) link(writer[value], index, 0);
        for (const std::size_t reader : std::exchange(readers[value], {})) link(reader, index, 0);
        writer[value] = index;
      }
    }
  }

  bool may_overlap(const Node& a, const Node& b) const {
    const auto is_read_only = [&](const Node& node) {
      return code_.origin(node).has(ir::Modifier::Nc) || node.space == ir::Space::Const ||
             code_.origin(node).opcode == ir::Opcode::Tex;
    };
    if ((!a.has_effect && !b.has_effect) || is_read_only(a) || is_read_only(b)) return false;
    if (a.space != b.space) return a.space == ir::Space::Generic || b.space == ir::Space::Generic;
    if ((a.has_effect && b.has_effect) || a.address_words == 0 || b.address_words == 0 || a.sources[0] != b.sources[0])
      return true;
    const auto end_of = [&](const Node& node) {
      return node.offset + std::max(node.access->bytes, code_.kernel.instructions[node.access->pc].access_bytes());
    };
    return a.offset < end_of(b) && b.offset < end_of(a);
  }

  void link_memory() {
    for (std::size_t later = 0; later < nodes_.size(); ++later) {
      if (!nodes_[later].access) continue;
      for (std::size_t earlier = later - std::min(later, kWindow); earlier < later; ++earlier) {
        if (nodes_[earlier].access && may_overlap(nodes_[earlier], nodes_[later])) link(earlier, later, 0);
      }
    }
  }

  /// How many more general registers are live once the node has issued.
  std::int64_t growth_of(const Node& node) const {
    const auto is_general = [&](ValueId value) { return code_.files[value] == File::General; };
    std::int64_t growth =
        std::ranges::count_if(node.results, [&](ValueId value) { return is_general(value) && !node.reads(value); });
    node.each_read([&](ValueId value) {
      const bool dies = is_general(value) && unread_.at(value) == 1 && !node.writes(value) &&
                        !liveness_.is_live_at(value, end_position_);
      growth -= dies ? 1 : 0;
    });
    return growth;
  }

  std::size_t choose(std::size_t oldest, std::int64_t budget) const {
    const auto rank = [&](std::size_t index) {
      return std::pair(std::max(tasks_[index].ready_at, now_), -std::int64_t{tasks_[index].height});
    };
    std::size_t best = oldest;
    std::uint32_t passed = 0;
    std::int64_t crowd = 0;  // the most that is live anywhere among the nodes passed
    for (std::size_t index = oldest; index < std::min(oldest + kWindow, nodes_.size()); ++index) {
      const Task& task = tasks_[index];
      if (task.issued) continue;
      const bool too_far = nodes_[index].kind == Transcendental && passed > code_.instruction_set.function_lead;
      ++passed;
      if (task.waits_for == 0 && !too_far && rank(index) < rank(best)) {
        const std::int64_t growth = growth_of(nodes_[index]);
        if (growth <= 0 || crowd + growth <= budget) best = index;
      }
      crowd = std::max(crowd, task.pressure);
    }
    return best;
  }

  void issue(std::size_t index, std::size_t oldest) {
    const std::int64_t growth = growth_of(nodes_[index]);
    for (std::size_t passed = oldest; passed < index; ++passed) tasks_[passed].pressure += growth;
    nodes_[index].each_read([&](ValueId value) { --unread_[value]; });
    Task& task = tasks_[index];
    task.issued = true;
    now_ = std::max(now_, task.ready_at) + 1;
    for (const Edge& edge : task.followers) {
      --tasks_[edge.to].waits_for;
      tasks_[edge.to].ready_at = std::max(tasks_[edge.to].ready_at, now_ - 1 + edge.delay);
    }
  }

  const Code& code_;
  const Liveness& liveness_;
  std::span<Node> nodes_;
  std::uint32_t end_position_;
  std::vector<Task> tasks_;
  std::map<ValueId, std::uint32_t> unread_;  // how often the nodes not yet issued read each value
  std::uint32_t now_ = 0;
};

}  // namespace

void hoist_loads(Code& code) {
  const Liveness liveness(code);
  // Registers that the kernel needs anyway at its most crowded point are free to use everywhere else.
  const std::uint32_t budget =
      std::min(std::max(code.register_target, liveness.peak(0, code.blocks.size())), code.register_limit);
  for (ir::BlockId block = 0; block < code.blocks.size(); ++block) {
    const std::span<Node> nodes = code.blocks[block].nodes;
    for (std::size_t first = 0; first < nodes.size();) {
      std::size_t end = first;
      while (end < nodes.size() && !is_fixed_in_place(nodes[end])) ++end;
      Scheduler(code, liveness, nodes.subspan(first, end - first), liveness.start_of(block) + 2 * first)
          .reorder(budget);
      first = end + 1;
    }
  }
}

}  // namespace warpsim::lower
