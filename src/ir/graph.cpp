#include "ir/graph.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

namespace warpsim::ir {

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (Node node = 0; node < graph.size(); ++node) {
    for (const Node successor : graph[node]) result[successor].push_back(node);
  }
  return result;
}

std::vector<Node> reverse_post_order(const Graph& graph, Node root) {
  std::vector<Node> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<Node, std::size_t>> path = {{root, graph[root].size()}};
  seen[root] = true;
  while (!path.empty()) {
    auto& [node, remaining] = path.back();
    if (remaining == 0) {
      order.push_back(node);
      path.pop_back();
    } else if (const Node next = graph[node][--remaining]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, graph[next].size());
    }
  }
  std::ranges::reverse(order);
  return order;
}

// Cooper, Harvey and Kennedy's iteration.
std::vector<Node> immediate_dominators(const Graph& graph, Node root) {
  const Graph predecessors = reversed(graph);
  const std::vector<Node> order = reverse_post_order(graph, root);
  std::vector<Node> rank(graph.size());
  for (Node index = 0; index < order.size(); ++index) rank[order[index]] = index;

  std::vector<Node> dominators(graph.size(), kNoNode);
  const auto common = [&](Node a, Node b) {
    while (a != b) {
      Node& later = rank[a] > rank[b] ? a : b;
      later = dominators[later];
    }
    return a;
  };
  dominators[root] = root;
  for (bool changed = true; changed;) {
    changed = false;
    for (const Node node : std::span(order).subspan(1)) {
      Node found = kNoNode;
      // Latest first, so that a long chain of early exits is climbed once.
      for (const Node each : std::views::reverse(predecessors[node])) {
        if (dominators[each] != kNoNode) found = found == kNoNode ? each : common(found, each);
      }
      changed |= std::exchange(dominators[node], found) != found;
    }
  }
  dominators[root] = kNoNode;
  return dominators;
}

// The second pass of Kosaraju's algorithm.
std::vector<std::vector<Node>> strong_components(const Graph& predecessors, std::span<const Node> nodes) {
  std::unordered_map<Node, Node> component_of;
  for (const Node node : nodes) component_of[node] = kNoNode;
  std::vector<std::vector<Node>> components;
  std::vector<Node> pending;
  for (const Node first : nodes) {
    if (component_of[first] == kNoNode) {
      pending.push_back(first);
      components.emplace_back();
    }
    while (!pending.empty()) {
      const auto member = component_of.find(pending.back());
      pending.pop_back();
      if (member == component_of.end() || member->second != kNoNode) continue;
      member->second = components.size() - 1;
      pending.insert(pending.end(), predecessors[member->first].begin(), predecessors[member->first].end());
    }
    components[component_of[first]].push_back(first);
  }
  return components;
}

}  // namespace warpsim::ir
