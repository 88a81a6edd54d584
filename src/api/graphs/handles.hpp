#pragma once

// Graphs are implemented as the driver's calls, and the runtime's calls translate to those.

#include <cstddef>
#include <memory>
#include <vector>

#include "api/driver/call.hpp"
#include "device/graph/executable.hpp"
#include "device/graph/graph.hpp"
#include "device/handles.hpp"

namespace warpsim::api::graphs {

using driver::argument;
using driver::call;

inline std::shared_ptr<device::Graph> graph_of(CUgraph handle) {
  return device::Handles<device::Graph>::get(handle, device::Status::InvalidValue);
}

inline device::Node& node_of(CUgraphNode handle) {
  return *device::Handles<device::Node>::get(handle, device::Status::InvalidValue);
}

inline std::shared_ptr<device::Executable> executable_of(CUgraphExec handle) {
  return device::Handles<device::Executable>::get(handle, device::Status::InvalidValue);
}

// A graph or a node becomes a handle when the program first hears of it.

inline CUgraph handle_of(const std::shared_ptr<device::Graph>& graph) {
  return device::Handles<device::Graph>::add<CUgraph>(graph);
}

inline CUgraphNode handle_of(device::Node* node) {
  return node != nullptr ? device::Handles<device::Node>::add<CUgraphNode>(node->shared_from_this()) : nullptr;
}

/// `data` may be null.
std::vector<device::Edge> edges_from(const CUgraphNode* nodes, const CUgraphEdgeData* data, std::size_t count);

/// Programs ask for edges without their data, which CUDA refuses if any would be lost.
void require_no_edge_data(bool none);

}  // namespace warpsim::api::graphs
