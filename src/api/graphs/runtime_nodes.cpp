// The runtime's calls on nodes. Only kernels and copies are described otherwise than in the driver.

#include <cstring>

#include "api/graphs/parameters.hpp"
#include "api/graphs/via_driver.hpp"
#include "api/runtime/conversions.hpp"
#include "device/module.hpp"

using namespace warpsim;
using api::argument;
using api::graphs::ask_driver;
using api::graphs::via;
using api::runtime::call;

namespace {

template <class Kernel>
CUgraphNodeParams describe_kernel(const Kernel& kernel) {
  return {.type = CU_GRAPH_NODE_TYPE_KERNEL,
          .kernel = {reinterpret_cast<CUfunction>(api::runtime::function_of(kernel.func).get()), kernel.gridDim.x,
                     kernel.gridDim.y, kernel.gridDim.z, kernel.blockDim.x, kernel.blockDim.y, kernel.blockDim.z,
                     kernel.sharedMemBytes, kernel.kernelParams, kernel.extra}};
}

CUgraphNodeParams describe_copy(const device::Copy& copy, cudaMemcpyKind kind) {
  device::check_direction(copy, api::runtime::to_direction(kind));
  return {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy = {.copyParams = api::graphs::copy_parameters(copy)}};
}

// A copy of each of the runtime's other three shapes.
struct Linear {
  void* to;
  const void* from;
  size_t bytes;
  cudaMemcpyKind kind;
};

struct ToSymbol {
  const void* symbol;
  const void* from;
  size_t bytes;
  size_t offset;
  cudaMemcpyKind kind;
};

struct FromSymbol {
  void* to;
  const void* symbol;
  size_t bytes;
  size_t offset;
  cudaMemcpyKind kind;
};

CUgraphNodeParams describe(const cudaKernelNodeParams* kernel) { return describe_kernel(argument(kernel)); }

CUgraphNodeParams describe(const cudaMemcpy3DParms* copy) {
  const device::Copy work = api::runtime::to_copy(argument(copy));
  return describe_copy(work, copy->kind);
}

CUgraphNodeParams describe(const Linear& copy) {
  return describe_copy(device::Copy::linear(memory::address_of(copy.to), memory::address_of(copy.from), copy.bytes),
                       copy.kind);
}

CUgraphNodeParams describe(const ToSymbol& copy) {
  void* to = reinterpret_cast<void*>(api::runtime::symbol_address(copy.symbol, copy.offset, copy.bytes));
  return describe(Linear{to, copy.from, copy.bytes, copy.kind});
}

CUgraphNodeParams describe(const FromSymbol& copy) {
  void* from = reinterpret_cast<void*>(api::runtime::symbol_address(copy.symbol, copy.offset, copy.bytes));
  return describe(Linear{copy.to, from, copy.bytes, copy.kind});
}

CUgraphNodeParams describe(const cudaGraphNodeParams* given) {
  if (argument(given).type == cudaGraphNodeTypeKernel) return describe_kernel(given->kernel);
  if (given->type == cudaGraphNodeTypeMemcpy) return describe(&given->memcpy.copyParams);
  CUgraphNodeParams parameters;
  static_assert(sizeof parameters == sizeof *given);
  std::memcpy(&parameters, given, sizeof parameters);
  return parameters;
}

template <class Given>
cudaError_t add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                const Given& given) {
  return call([&] {
    CUgraphNodeParams parameters = describe(given);
    ask_driver(cuGraphAddNode, node, graph, after, nullptr, count, &parameters);
  });
}

template <class Given>
cudaError_t set(cudaGraphNode_t node, const Given& given) {
  return call([&] {
    CUgraphNodeParams parameters = describe(given);
    ask_driver(cuGraphNodeSetParams, node, &parameters);
  });
}

template <class Given>
cudaError_t set(cudaGraphExec_t executable, cudaGraphNode_t node, const Given& given) {
  return call([&] {
    CUgraphNodeParams parameters = describe(given);
    ask_driver(cuGraphExecNodeSetParams, executable, node, &parameters);
  });
}

}  // namespace

WARPSIM_API cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                         const cudaGraphEdgeData* data, size_t count, cudaGraphNodeParams* given) {
  return call([&] {
    CUgraphNodeParams parameters = describe(given);
    ask_driver(cuGraphAddNode, node, graph, after, data, count, &parameters);
    if (given->type == cudaGraphNodeTypeMemAlloc) given->alloc.dptr = reinterpret_cast<void*>(parameters.alloc.dptr);
    if (given->type == cudaGraphNodeTypeConditional)
      given->conditional.phGraph_out = parameters.conditional.phGraph_out;
  });
}

WARPSIM_API cudaError_t cudaGraphAddNode_v2(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                            const cudaGraphEdgeData* data, size_t count, cudaGraphNodeParams* given) {
  return cudaGraphAddNode(node, graph, after, data, count, given);
}

WARPSIM_API cudaError_t cudaGraphAddNode_cuda12(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                                size_t count, cudaGraphNodeParams* given) {
  return cudaGraphAddNode(node, graph, after, nullptr, count, given);
}

WARPSIM_API cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* given) {
  return set(node, given);
}

WARPSIM_API cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                   cudaGraphNodeParams* given) {
  return set(executable, node, given);
}

WARPSIM_API cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return via(cuGraphNodeGetType, node, type);
}

WARPSIM_API cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                              size_t count) {
  return via(cuGraphAddEmptyNode, node, graph, after, count);
}

// Kernels

WARPSIM_API cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                               size_t count, const cudaKernelNodeParams* given) {
  return add(node, graph, after, count, given);
}

WARPSIM_API cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* given) {
  return set(node, given);
}

WARPSIM_API cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                         const cudaKernelNodeParams* given) {
  return set(executable, node, given);
}

WARPSIM_API cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* out) {
  return call([&] {
    CUDA_KERNEL_NODE_PARAMS kernel{};
    ask_driver(cuGraphKernelNodeGetParams, node, &kernel);
    const void* stub = api::runtime::stub_of(*reinterpret_cast<device::Function*>(kernel.func));
    argument(out) = {stub != nullptr ? const_cast<void*>(stub) : kernel.func,
                     {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
                     {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
                     kernel.sharedMemBytes,
                     kernel.kernelParams};
  });
}

WARPSIM_API cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID which,
                                                        cudaLaunchAttributeValue* value) {
  return via(cuGraphKernelNodeGetAttribute, node, which, value);
}

WARPSIM_API cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID which,
                                                        const cudaLaunchAttributeValue* value) {
  return via(cuGraphKernelNodeSetAttribute, node, which, value);
}

WARPSIM_API cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return via(cuGraphKernelNodeCopyAttributes, to, from);
}

// Copies

WARPSIM_API cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                               size_t count, const cudaMemcpy3DParms* given) {
  return add(node, graph, after, count, given);
}

WARPSIM_API cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* given) {
  return set(node, given);
}

WARPSIM_API cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                         const cudaMemcpy3DParms* given) {
  return set(executable, node, given);
}

WARPSIM_API cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                                 size_t count, void* to, const void* from, size_t bytes,
                                                 cudaMemcpyKind kind) {
  return add(node, graph, after, count, Linear{to, from, bytes, kind});
}

WARPSIM_API cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t bytes,
                                                       cudaMemcpyKind kind) {
  return set(node, Linear{to, from, bytes, kind});
}

WARPSIM_API cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                                           const void* from, size_t bytes, cudaMemcpyKind kind) {
  return set(executable, node, Linear{to, from, bytes, kind});
}

WARPSIM_API cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                       const cudaGraphNode_t* after, size_t count, const void* symbol,
                                                       const void* from, size_t bytes, size_t offset,
                                                       cudaMemcpyKind kind) {
  return add(node, graph, after, count, ToSymbol{symbol, from, bytes, offset, kind});
}

WARPSIM_API cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol, const void* from,
                                                             size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return set(node, ToSymbol{symbol, from, bytes, offset, kind});
}

WARPSIM_API cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                                 const void* symbol, const void* from, size_t bytes,
                                                                 size_t offset, cudaMemcpyKind kind) {
  return set(executable, node, ToSymbol{symbol, from, bytes, offset, kind});
}

WARPSIM_API cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                         const cudaGraphNode_t* after, size_t count, void* to,
                                                         const void* symbol, size_t bytes, size_t offset,
                                                         cudaMemcpyKind kind) {
  return add(node, graph, after, count, FromSymbol{to, symbol, bytes, offset, kind});
}

WARPSIM_API cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const void* symbol,
                                                               size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return set(node, FromSymbol{to, symbol, bytes, offset, kind});
}

WARPSIM_API cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                                   void* to, const void* symbol, size_t bytes,
                                                                   size_t offset, cudaMemcpyKind kind) {
  return set(executable, node, FromSymbol{to, symbol, bytes, offset, kind});
}

WARPSIM_API cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* out) {
  return call([&] {
    CUDA_MEMCPY3D copy;
    ask_driver(cuGraphMemcpyNodeGetParams, node, &copy);
    const int kind =
        (copy.srcMemoryType == CU_MEMORYTYPE_DEVICE ? 2 : 0) + (copy.dstMemoryType == CU_MEMORYTYPE_DEVICE ? 1 : 0);
    argument(out) = {.srcPtr = {const_cast<void*>(copy.srcHost), copy.srcPitch, copy.WidthInBytes, copy.srcHeight},
                     .dstPtr = {copy.dstHost, copy.dstPitch, copy.WidthInBytes, copy.dstHeight},
                     .extent = {copy.WidthInBytes, copy.Height, copy.Depth},
                     .kind = static_cast<cudaMemcpyKind>(kind)};
  });
}

// Every other type

WARPSIM_API cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                               size_t count, const cudaMemsetParams* given) {
  return via(cuGraphAddMemsetNode, node, graph, after, count, given, nullptr);
}

WARPSIM_API cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* out) {
  return via(cuGraphMemsetNodeGetParams, node, out);
}

WARPSIM_API cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* given) {
  return via(cuGraphMemsetNodeSetParams, node, given);
}

WARPSIM_API cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                         const cudaMemsetParams* given) {
  return via(cuGraphExecMemsetNodeSetParams, executable, node, given, nullptr);
}

WARPSIM_API cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                             size_t count, const cudaHostNodeParams* given) {
  return via(cuGraphAddHostNode, node, graph, after, count, given);
}

WARPSIM_API cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* out) {
  return via(cuGraphHostNodeGetParams, node, out);
}

WARPSIM_API cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* given) {
  return via(cuGraphHostNodeSetParams, node, given);
}

WARPSIM_API cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                       const cudaHostNodeParams* given) {
  return via(cuGraphExecHostNodeSetParams, executable, node, given);
}

WARPSIM_API cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                                    const cudaGraphNode_t* after, size_t count, cudaEvent_t event) {
  return via(cuGraphAddEventRecordNode, node, graph, after, count, event);
}

WARPSIM_API cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return via(cuGraphEventRecordNodeGetEvent, node, event);
}

WARPSIM_API cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return via(cuGraphEventRecordNodeSetEvent, node, event);
}

WARPSIM_API cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                             cudaEvent_t event) {
  return via(cuGraphExecEventRecordNodeSetEvent, executable, node, event);
}

WARPSIM_API cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                                  const cudaGraphNode_t* after, size_t count, cudaEvent_t event) {
  return via(cuGraphAddEventWaitNode, node, graph, after, count, event);
}

WARPSIM_API cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return via(cuGraphEventWaitNodeGetEvent, node, event);
}

WARPSIM_API cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return via(cuGraphEventWaitNodeSetEvent, node, event);
}

WARPSIM_API cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                           cudaEvent_t event) {
  return via(cuGraphExecEventWaitNodeSetEvent, executable, node, event);
}

WARPSIM_API cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                                   const cudaGraphNode_t* after, size_t count, cudaGraph_t child) {
  return via(cuGraphAddChildGraphNode, node, graph, after, count, child);
}

WARPSIM_API cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return via(cuGraphChildGraphNodeGetGraph, node, child);
}

WARPSIM_API cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                             cudaGraph_t child) {
  return via(cuGraphExecChildGraphNodeSetParams, executable, node, child);
}

WARPSIM_API cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                                 size_t count, cudaMemAllocNodeParams* given) {
  return via(cuGraphAddMemAllocNode, node, graph, after, count, given);
}

WARPSIM_API cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* out) {
  return via(cuGraphMemAllocNodeGetParams, node, out);
}

WARPSIM_API cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                                size_t count, void* address) {
  return via(cuGraphAddMemFreeNode, node, graph, after, count, address);
}

WARPSIM_API cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* address) {
  return via(cuGraphMemFreeNodeGetParams, node, address);
}
