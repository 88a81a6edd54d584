#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Directed graphs, for blocks and for calls. Nothing here recurses, so a graph may be of any depth.
namespace warpsim::ir {

using Node = std::uint32_t;
using Graph = std::vector<std::vector<Node>>;  // each node's successors
inline constexpr Node kNoNode = ~Node{0};

Graph reversed(const Graph& graph);

/// The nodes that `root` reaches. Of a node's successors, the search puts the one that is listed first earliest.
std::vector<Node> reverse_post_order(const Graph& graph, Node root);

/// For each node, kNoNode for the root and for what it does not reach.
std::vector<Node> immediate_dominators(const Graph& graph, Node root);

/// The strongly connected components of the subgraph of `nodes`, in topological order. `nodes` must be in reverse
/// post-order, and each component keeps that order.
std::vector<std::vector<Node>> strong_components(const Graph& predecessors, std::span<const Node> nodes);

}  // namespace warpsim::ir
