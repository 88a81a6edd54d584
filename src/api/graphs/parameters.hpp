#pragma once

#include "api/driver/call.hpp"
#include "device/graph/graph.hpp"

namespace warpsim::api::graphs {

/// `parameters` must be of a type that a node can be given after it is made.
device::Action to_action(const CUgraphNodeParams& parameters);

/// Fills in what `parameters` has for the caller: an allocation's address, a conditional node's bodies.
device::Node& add_node(device::Graph& graph, std::span<const device::Edge> dependencies, CUgraphNodeParams& parameters);

/// Offsets and arrays appear as the plain addresses that they stand for.
CUDA_MEMCPY3D copy_parameters(const device::Copy& copy);

/// Throws InvalidValue unless the node is of this type. Pointers in the result last until the node changes.
CUgraphNodeParams parameters_of(device::Node& node, CUgraphNodeType type);

}  // namespace warpsim::api::graphs
