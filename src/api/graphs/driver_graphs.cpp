// Graphs as a whole: their edges, their executable forms, their memory and their user objects.

#include <algorithm>
#include <bit>
#include <cstring>

#include "api/graphs/handles.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "device/graph/memory.hpp"
#include "device/graph/user_object.hpp"
#include "device/system.hpp"

// The first versions of these are defined here too.
#undef cuGraphGetEdges
#undef cuGraphNodeGetDependencies
#undef cuGraphNodeGetDependentNodes
#undef cuGraphAddDependencies
#undef cuGraphRemoveDependencies
#undef cuGraphInstantiate
#undef cuGraphExecUpdate

using namespace warpsim;
using namespace warpsim::api::graphs;
using device::Edge;
using device::Executable;
using device::GraphMemory;
using device::Node;
using device::require;
using device::Status;
using device::UserObject;

std::vector<Edge> api::graphs::edges_from(const CUgraphNode* nodes, const CUgraphEdgeData* data, std::size_t count) {
  require(nodes != nullptr || count == 0);
  std::vector<Edge> edges;
  edges.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    edges.push_back({&node_of(nodes[index]), data != nullptr ? std::bit_cast<std::uint64_t>(data[index]) : 0});
  }
  return edges;
}

void api::graphs::require_no_edge_data(bool none) { require(none, static_cast<Status>(CUDA_ERROR_LOSSY_QUERY)); }

namespace {

struct Link {
  Node* from = nullptr;
  Node* to = nullptr;
  std::uint64_t data = 0;
};

/// How every list is handed out: with no array only its length, and otherwise as much as fits, padded with nulls.
void hand_out(const std::vector<Link>& links, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
              size_t* count) {
  const std::size_t room = argument(count);
  *count = from != nullptr || to != nullptr ? std::min(room, links.size()) : links.size();
  if (from == nullptr && to == nullptr) return;
  for (std::size_t index = 0; index < room; ++index) {
    const Link link = index < links.size() ? links[index] : Link{};
    require_no_edge_data(data != nullptr || link.data == 0);
    if (from != nullptr) from[index] = handle_of(link.from);
    if (to != nullptr) to[index] = handle_of(link.to);
    if (data != nullptr) data[index] = std::bit_cast<CUgraphEdgeData>(link.data);
  }
}

/// Those that start at `from` and end at `to`, where null is any node.
std::vector<Link> links_of(const device::Graph& graph, const Node* from = nullptr, const Node* to = nullptr) {
  std::vector<Link> links;
  for (const auto& node : graph.nodes()) {
    if (to != nullptr && node.get() != to) continue;
    for (const Edge& edge : node->dependencies) {
      if (from == nullptr || edge.from == from) links.push_back({edge.from, node.get(), edge.data});
    }
  }
  return links;
}

CUresult list_nodes(CUgraph graph, bool only_roots, CUgraphNode* nodes, size_t* count) {
  return call([&] {
    std::vector<Link> links;
    for (const auto& node : graph_of(graph)->nodes()) {
      if (!only_roots || node->dependencies.empty()) links.push_back({node.get()});
    }
    hand_out(links, nodes, nullptr, nullptr, count);
  });
}

CUkernelNodeAttrValue attribute_of(Node& node, CUkernelNodeAttrID which) {
  const auto& launch = node.work<device::Launch>();
  auto value = std::bit_cast<CUkernelNodeAttrValue>(node.attributes[which]);
  if (which == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) value.cooperative = launch.cooperative ? 1 : 0;
  if (which == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
    value.clusterDim = {launch.cluster.x, launch.cluster.y, launch.cluster.z};
  return value;
}

void set_attribute(Node& node, CUkernelNodeAttrID which, const CUkernelNodeAttrValue& value) {
  device::Launch launch = node.work<device::Launch>();
  if (which == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) launch.cooperative = value.cooperative != 0;
  if (which == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
    launch.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  device::validate(launch);
  node.action = launch;
  std::memcpy(node.attributes[which].data(), &value, sizeof value);
}

int ordinal_of(CUdevice device) { return api::driver::device_of(device).ordinal(); }

}  // namespace

WARPSIM_API CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return call([&] {
    require(graph != nullptr && flags == 0);
    *graph = handle_of(std::make_shared<device::Graph>());
  });
}

WARPSIM_API CUresult cuGraphDestroy(CUgraph graph) {
  return call([&] { device::Graph::destroy(graph); });
}

WARPSIM_API CUresult cuGraphClone(CUgraph* clone, CUgraph original) {
  return call([&] {
    require(graph_of(original)->can_be_cloned(), Status::NotSupported);
    argument(clone) = handle_of(graph_of(original)->clone());
  });
}

WARPSIM_API CUresult cuGraphNodeFindInClone(CUgraphNode* node, CUgraphNode original, CUgraph clone) {
  return call([&] { argument(node) = handle_of(&argument(graph_of(clone)->clone_of(node_of(original)))); });
}

WARPSIM_API CUresult cuGraphDestroyNode(CUgraphNode node) {
  return call([&] { node_of(node).graph->remove(node_of(node)); });
}

WARPSIM_API CUresult cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned /*flags*/) {
  return call([&] {
    try {
      write_file(&argument(path), graph_of(graph)->to_dot());
    } catch (const Error&) {
      throw device::Failure(Status::OperatingSystem);
    }
  });
}

WARPSIM_API CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                                    CUcontext /*context*/, unsigned initial, unsigned flags) {
  return call([&] {
    require(handle != nullptr && (flags == 0 || flags == CU_GRAPH_COND_ASSIGN_DEFAULT));
    *handle = graph_of(graph)->add_condition(flags != 0 ? std::optional(initial) : std::nullopt);
  });
}

// Nodes and edges

WARPSIM_API CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return list_nodes(graph, false, nodes, count);
}

WARPSIM_API CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return list_nodes(graph, true, nodes, count);
}

WARPSIM_API CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
                                        size_t* count) {
  return call([&] { hand_out(links_of(*graph_of(graph)), from, to, data, count); });
}

WARPSIM_API CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}

WARPSIM_API CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* from, CUgraphEdgeData* data,
                                                   size_t* count) {
  return call([&] { hand_out(links_of(*node_of(node).graph, nullptr, &node_of(node)), from, nullptr, data, count); });
}

WARPSIM_API CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* from, size_t* count) {
  return cuGraphNodeGetDependencies_v2(node, from, nullptr, count);
}

WARPSIM_API CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode* to, CUgraphEdgeData* data,
                                                     size_t* count) {
  return call([&] { hand_out(links_of(*node_of(node).graph, &node_of(node)), nullptr, to, data, count); });
}

WARPSIM_API CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* to, size_t* count) {
  return cuGraphNodeGetDependentNodes_v2(node, to, nullptr, count);
}

WARPSIM_API CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                               const CUgraphEdgeData* data, size_t count) {
  return call([&] {
    require(to != nullptr || count == 0);
    for (const Edge& edge : edges_from(from, data, count)) graph_of(graph)->connect(edge, node_of(*to++));
  });
}

WARPSIM_API CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                            size_t count) {
  return cuGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

WARPSIM_API CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                                  const CUgraphEdgeData* data, size_t count) {
  return call([&] {
    require(to != nullptr || count == 0);
    for (const Edge& edge : edges_from(from, data, count)) graph_of(graph)->disconnect(*edge.from, node_of(*to++));
  });
}

WARPSIM_API CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                               size_t count) {
  return cuGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

// A kernel node's attributes

WARPSIM_API CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID which,
                                                   CUkernelNodeAttrValue* value) {
  return call([&] { argument(value) = attribute_of(node_of(node), which); });
}

WARPSIM_API CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID which,
                                                   const CUkernelNodeAttrValue* value) {
  return call([&] { set_attribute(node_of(node), which, argument(value)); });
}

WARPSIM_API CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return call([&] {
    for (const auto which : {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}) {
      set_attribute(node_of(to), which, attribute_of(node_of(from), which));
    }
    node_of(to).attributes = node_of(from).attributes;
  });
}

// Executable graphs

WARPSIM_API CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  return call([&] {
    require(executable != nullptr);
    *executable = device::Handles<Executable>::add<CUgraphExec>(std::make_shared<Executable>(*graph_of(graph), flags));
  });
}

WARPSIM_API CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                                  CUDA_GRAPH_INSTANTIATE_PARAMS* given) {
  if (given == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const CUresult result = cuGraphInstantiateWithFlags(executable, graph, given->flags);
  given->hErrNode_out = nullptr;
  given->result_out = result == CUDA_SUCCESS ? CUDA_GRAPH_INSTANTIATE_SUCCESS : CUDA_GRAPH_INSTANTIATE_ERROR;
  return result;
}

WARPSIM_API CUresult cuGraphInstantiate_v2(CUgraphExec* executable, CUgraph graph, CUgraphNode* at_fault, char* log,
                                           size_t log_bytes) {
  if (at_fault != nullptr) *at_fault = nullptr;
  if (log != nullptr && log_bytes != 0) *log = '\0';
  return cuGraphInstantiateWithFlags(executable, graph, 0);
}

WARPSIM_API CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, CUgraphNode* at_fault, char* log,
                                        size_t log_bytes) {
  return cuGraphInstantiate_v2(executable, graph, at_fault, log, log_bytes);
}

WARPSIM_API CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return call([&] { device::Handles<Executable>::remove(executable, Status::InvalidValue); });
}

WARPSIM_API CUresult cuGraphExecGetFlags(CUgraphExec executable, cuuint64_t* flags) {
  return call([&] { argument(flags) = executable_of(executable)->flags(); });
}

/// An executable graph is ready from the start.
WARPSIM_API CUresult cuGraphUpload(CUgraphExec executable, CUstream stream) {
  return call([&] {
    executable_of(executable);
    api::driver::stream_of(stream);
  });
}

WARPSIM_API CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return call([&] { executable_of(executable)->launch(*api::driver::stream_of(stream)); });
}

WARPSIM_API CUresult cuGraphExecUpdate_v2(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo* info) {
  return call([&] {
    argument(info) = {CU_GRAPH_EXEC_UPDATE_ERROR};
    const auto mismatch = executable_of(executable)->update(*graph_of(graph));
    *info = {CU_GRAPH_EXEC_UPDATE_SUCCESS};
    if (!mismatch) return;
    *info = {static_cast<CUgraphExecUpdateResult>(mismatch->kind), handle_of(mismatch->node),
             handle_of(mismatch->from)};
    throw device::Failure(Status::GraphExecUpdateFailure);
  });
}

WARPSIM_API CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphNode* at_fault,
                                       CUgraphExecUpdateResult* outcome) {
  CUgraphExecUpdateResultInfo info{};
  const CUresult result = cuGraphExecUpdate_v2(executable, graph, &info);
  if (at_fault != nullptr) *at_fault = info.errorNode;
  if (outcome != nullptr) *outcome = info.result;
  return result;
}

WARPSIM_API CUresult cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode node, unsigned* enabled) {
  return call([&] { argument(enabled) = executable_of(executable)->enabled(node_of(node)) ? 1 : 0; });
}

WARPSIM_API CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned enabled) {
  return call([&] { executable_of(executable)->set_enabled(node_of(node), enabled != 0); });
}

// Memory

WARPSIM_API CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute which, void* value) {
  return call([&] {
    argument(static_cast<cuuint64_t*>(value)) =
        GraphMemory::attribute(ordinal_of(device), static_cast<GraphMemory::Attribute>(which));
  });
}

WARPSIM_API CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute which, void* value) {
  return call([&] {
    require(argument(static_cast<cuuint64_t*>(value)) == 0);
    GraphMemory::reset_attribute(ordinal_of(device), static_cast<GraphMemory::Attribute>(which));
  });
}

WARPSIM_API CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return call([&] { GraphMemory::trim(ordinal_of(device)); });
}

// User objects

WARPSIM_API CUresult cuUserObjectCreate(CUuserObject* object, void* subject, CUhostFn destroy, unsigned references,
                                        unsigned flags) {
  return call([&] {
    require(object != nullptr && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    *object = reinterpret_cast<CUuserObject>(UserObject::create(subject, destroy, references));
  });
}

WARPSIM_API CUresult cuUserObjectRetain(CUuserObject object, unsigned count) {
  return call([&] { UserObject::retain(object, count); });
}

WARPSIM_API CUresult cuUserObjectRelease(CUuserObject object, unsigned count) {
  return call([&] { UserObject::release(object, count); });
}

WARPSIM_API CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags) {
  return call([&] {
    require(flags == 0 || flags == CU_GRAPH_USER_OBJECT_MOVE);
    const auto holder = graph_of(graph);
    const auto held = UserObject::get(object);
    if (flags != 0) UserObject::release(object, count);
    holder->retain(held, count);
  });
}

WARPSIM_API CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  return call([&] { graph_of(graph)->release(UserObject::get(object), count); });
}
