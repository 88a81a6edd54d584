// Adding nodes, and reading and changing their parameters. Each typed call is the general one in other words.

#include <cstring>

#include "api/graphs/handles.hpp"
#include "api/graphs/parameters.hpp"

// The first versions of these are defined here too.
#undef cuGraphAddNode
#undef cuGraphAddKernelNode
#undef cuGraphKernelNodeGetParams
#undef cuGraphKernelNodeSetParams
#undef cuGraphExecKernelNodeSetParams

using namespace warpsim;
using namespace warpsim::api::graphs;

namespace {

/// A typed call's structure is the start of its member of the general one.
template <class Typed>
CUgraphNodeParams general(CUgraphNodeType type, const Typed* typed) {
  CUgraphNodeParams parameters{.type = type};
  std::memcpy(parameters.reserved1, &argument(typed), sizeof(Typed));
  return parameters;
}

CUgraphNodeParams general(CUgraphNodeType type, const CUDA_MEMCPY3D* copy) {
  return {.type = type, .memcpy = {.copyParams = argument(copy)}};
}

template <class Typed>
CUresult add(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, CUgraphNodeType type,
             const Typed* typed) {
  return call([&] {
    CUgraphNodeParams parameters = general(type, typed);
    CUgraphNode& out = argument(node);
    out = handle_of(&add_node(*graph_of(graph), edges_from(after, nullptr, count), parameters));
  });
}

template <class Typed>
CUresult get(CUgraphNode node, CUgraphNodeType type, Typed* typed) {
  return call([&] { std::memcpy(&argument(typed), parameters_of(node_of(node), type).reserved1, sizeof(Typed)); });
}

template <class Typed>
CUresult set(CUgraphNode node, CUgraphNodeType type, const Typed* typed) {
  return call([&] { node_of(node).replace(to_action(general(type, typed))); });
}

template <class Typed>
CUresult set(CUgraphExec executable, CUgraphNode node, CUgraphNodeType type, const Typed* typed) {
  return call([&] { executable_of(executable)->replace(node_of(node), to_action(general(type, typed))); });
}

}  // namespace

WARPSIM_API CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                       const CUgraphEdgeData* data, size_t count, CUgraphNodeParams* parameters) {
  return call([&] {
    CUgraphNode& out = argument(node);
    out = handle_of(&add_node(*graph_of(graph), edges_from(after, data, count), argument(parameters)));
  });
}

WARPSIM_API CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                    CUgraphNodeParams* parameters) {
  return cuGraphAddNode_v2(node, graph, after, nullptr, count, parameters);
}

WARPSIM_API CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* parameters) {
  return call([&] { node_of(node).replace(to_action(argument(parameters))); });
}

WARPSIM_API CUresult cuGraphExecNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraphNodeParams* parameters) {
  return call([&] { executable_of(executable)->replace(node_of(node), to_action(argument(parameters))); });
}

WARPSIM_API CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return call([&] { argument(type) = static_cast<CUgraphNodeType>(device::type_of(node_of(node).action)); });
}

WARPSIM_API CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count) {
  CUgraphNodeParams parameters{.type = CU_GRAPH_NODE_TYPE_EMPTY};
  return cuGraphAddNode(node, graph, after, count, &parameters);
}

// Kernels

WARPSIM_API CUresult cuGraphAddKernelNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                             const CUDA_KERNEL_NODE_PARAMS* given) {
  return add(node, graph, after, count, CU_GRAPH_NODE_TYPE_KERNEL, given);
}

WARPSIM_API CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* out) {
  return get(node, CU_GRAPH_NODE_TYPE_KERNEL, out);
}

WARPSIM_API CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* given) {
  return set(node, CU_GRAPH_NODE_TYPE_KERNEL, given);
}

WARPSIM_API CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode node,
                                                       const CUDA_KERNEL_NODE_PARAMS* given) {
  return set(executable, node, CU_GRAPH_NODE_TYPE_KERNEL, given);
}

WARPSIM_API CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                          const CUDA_KERNEL_NODE_PARAMS_v1* given) {
  return add(node, graph, after, count, CU_GRAPH_NODE_TYPE_KERNEL, given);
}

WARPSIM_API CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1* out) {
  return get(node, CU_GRAPH_NODE_TYPE_KERNEL, out);
}

WARPSIM_API CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1* given) {
  return set(node, CU_GRAPH_NODE_TYPE_KERNEL, given);
}

WARPSIM_API CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                                    const CUDA_KERNEL_NODE_PARAMS_v1* given) {
  return set(executable, node, CU_GRAPH_NODE_TYPE_KERNEL, given);
}

// Copies and fills. All contexts share one address space, so it does not matter which does the work.

WARPSIM_API CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                          const CUDA_MEMCPY3D* given, CUcontext /*context*/) {
  return add(node, graph, after, count, CU_GRAPH_NODE_TYPE_MEMCPY, given);
}

WARPSIM_API CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* out) {
  return call([&] { argument(out) = parameters_of(node_of(node), CU_GRAPH_NODE_TYPE_MEMCPY).memcpy.copyParams; });
}

WARPSIM_API CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* given) {
  return set(node, CU_GRAPH_NODE_TYPE_MEMCPY, given);
}

WARPSIM_API CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                                    const CUDA_MEMCPY3D* given, CUcontext /*context*/) {
  return set(executable, node, CU_GRAPH_NODE_TYPE_MEMCPY, given);
}

WARPSIM_API CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                          const CUDA_MEMSET_NODE_PARAMS* given, CUcontext /*context*/) {
  return add(node, graph, after, count, CU_GRAPH_NODE_TYPE_MEMSET, given);
}

WARPSIM_API CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* out) {
  return get(node, CU_GRAPH_NODE_TYPE_MEMSET, out);
}

WARPSIM_API CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* given) {
  return set(node, CU_GRAPH_NODE_TYPE_MEMSET, given);
}

WARPSIM_API CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                                    const CUDA_MEMSET_NODE_PARAMS* given, CUcontext /*context*/) {
  return set(executable, node, CU_GRAPH_NODE_TYPE_MEMSET, given);
}

// Host functions

WARPSIM_API CUresult cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                        const CUDA_HOST_NODE_PARAMS* given) {
  return add(node, graph, after, count, CU_GRAPH_NODE_TYPE_HOST, given);
}

WARPSIM_API CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* out) {
  return get(node, CU_GRAPH_NODE_TYPE_HOST, out);
}

WARPSIM_API CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* given) {
  return set(node, CU_GRAPH_NODE_TYPE_HOST, given);
}

WARPSIM_API CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                                  const CUDA_HOST_NODE_PARAMS* given) {
  return set(executable, node, CU_GRAPH_NODE_TYPE_HOST, given);
}

// Events

WARPSIM_API CUresult cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                               CUevent event) {
  return add(node, graph, after, count, CU_GRAPH_NODE_TYPE_EVENT_RECORD, &event);
}

WARPSIM_API CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  return get(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, event);
}

WARPSIM_API CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  return set(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, &event);
}

WARPSIM_API CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {
  return set(executable, node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, &event);
}

WARPSIM_API CUresult cuGraphAddEventWaitNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                             CUevent event) {
  return add(node, graph, after, count, CU_GRAPH_NODE_TYPE_WAIT_EVENT, &event);
}

WARPSIM_API CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event) {
  return get(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, event);
}

WARPSIM_API CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
  return set(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, &event);
}

WARPSIM_API CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {
  return set(executable, node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, &event);
}

// Child graphs

WARPSIM_API CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                              CUgraph child) {
  return add(node, graph, after, count, CU_GRAPH_NODE_TYPE_GRAPH, &child);
}

WARPSIM_API CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  return get(node, CU_GRAPH_NODE_TYPE_GRAPH, child);
}

WARPSIM_API CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraph child) {
  return set(executable, node, CU_GRAPH_NODE_TYPE_GRAPH, &child);
}

// Memory

WARPSIM_API CUresult cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                            CUDA_MEM_ALLOC_NODE_PARAMS* given) {
  const CUresult result = add(node, graph, after, count, CU_GRAPH_NODE_TYPE_MEM_ALLOC, given);
  if (result == CUDA_SUCCESS) given->dptr = parameters_of(node_of(*node), CU_GRAPH_NODE_TYPE_MEM_ALLOC).alloc.dptr;
  return result;
}

WARPSIM_API CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* out) {
  return get(node, CU_GRAPH_NODE_TYPE_MEM_ALLOC, out);
}

WARPSIM_API CUresult cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                           CUdeviceptr address) {
  return add(node, graph, after, count, CU_GRAPH_NODE_TYPE_MEM_FREE, &address);
}

WARPSIM_API CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address) {
  return get(node, CU_GRAPH_NODE_TYPE_MEM_FREE, address);
}
