// The runtime's calls on graphs and captures that are the driver's under other names.
// In CUDA 12 a call with edge data ends in _v2 or _v3, and the plain name has none.

#include "api/graphs/via_driver.hpp"

using warpsim::api::graphs::via;

WARPSIM_API cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) { return via(cuGraphCreate, graph, flags); }

WARPSIM_API cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return via(cuGraphDestroy, graph); }

WARPSIM_API cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  return via(cuGraphClone, clone, original);
}

WARPSIM_API cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
  return via(cuGraphNodeFindInClone, node, original, clone);
}

WARPSIM_API cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) { return via(cuGraphDestroyNode, node); }

WARPSIM_API cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned flags) {
  return via(cuGraphDebugDotPrint, graph, path, flags);
}

WARPSIM_API cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                                         unsigned initial, unsigned flags) {
  return via(cuGraphConditionalHandleCreate, handle, graph, nullptr, initial, flags);
}

// Nodes and edges

WARPSIM_API cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return via(cuGraphGetNodes, graph, nodes, count);
}

WARPSIM_API cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return via(cuGraphGetRootNodes, graph, nodes, count);
}

WARPSIM_API cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                          cudaGraphEdgeData* data, size_t* count) {
  return via(cuGraphGetEdges, graph, from, to, data, count);
}

WARPSIM_API cudaError_t cudaGraphGetEdges_v2(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                             cudaGraphEdgeData* data, size_t* count) {
  return cudaGraphGetEdges(graph, from, to, data, count);
}

WARPSIM_API cudaError_t cudaGraphGetEdges_cuda12(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                                 size_t* count) {
  return cudaGraphGetEdges(graph, from, to, nullptr, count);
}

WARPSIM_API cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* from,
                                                     cudaGraphEdgeData* data, size_t* count) {
  return via(cuGraphNodeGetDependencies, node, from, data, count);
}

WARPSIM_API cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t node, cudaGraphNode_t* from,
                                                        cudaGraphEdgeData* data, size_t* count) {
  return cudaGraphNodeGetDependencies(node, from, data, count);
}

WARPSIM_API cudaError_t cudaGraphNodeGetDependencies_cuda12(cudaGraphNode_t node, cudaGraphNode_t* from,
                                                            size_t* count) {
  return cudaGraphNodeGetDependencies(node, from, nullptr, count);
}

WARPSIM_API cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* to,
                                                       cudaGraphEdgeData* data, size_t* count) {
  return via(cuGraphNodeGetDependentNodes, node, to, data, count);
}

WARPSIM_API cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t node, cudaGraphNode_t* to,
                                                          cudaGraphEdgeData* data, size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, to, data, count);
}

WARPSIM_API cudaError_t cudaGraphNodeGetDependentNodes_cuda12(cudaGraphNode_t node, cudaGraphNode_t* to,
                                                              size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, to, nullptr, count);
}

WARPSIM_API cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                 const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                                 size_t count) {
  return via(cuGraphAddDependencies, graph, from, to, data, count);
}

WARPSIM_API cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                    const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                                    size_t count) {
  return cudaGraphAddDependencies(graph, from, to, data, count);
}

WARPSIM_API cudaError_t cudaGraphAddDependencies_cuda12(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                        const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

WARPSIM_API cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                    const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                                    size_t count) {
  return via(cuGraphRemoveDependencies, graph, from, to, data, count);
}

WARPSIM_API cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                       const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                                       size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, data, count);
}

WARPSIM_API cudaError_t cudaGraphRemoveDependencies_cuda12(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                           const cudaGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}

// Executable graphs

WARPSIM_API cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return via(cuGraphInstantiateWithFlags, executable, graph, flags);
}

WARPSIM_API cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                                      unsigned long long flags) {
  return via(cuGraphInstantiateWithFlags, executable, graph, flags);
}

WARPSIM_API cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                                       cudaGraphInstantiateParams* given) {
  return via(cuGraphInstantiateWithParams, executable, graph, given);
}

WARPSIM_API cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return via(cuGraphExecDestroy, executable); }

WARPSIM_API cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return via(cuGraphExecGetFlags, executable, flags);
}

WARPSIM_API cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return via(cuGraphUpload, executable, stream);
}

WARPSIM_API cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return via(cuGraphLaunch, executable, stream);
}

WARPSIM_API cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                            cudaGraphExecUpdateResultInfo* info) {
  return via(cuGraphExecUpdate, executable, graph, info);
}

WARPSIM_API cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* enabled) {
  return via(cuGraphNodeGetEnabled, executable, node, enabled);
}

WARPSIM_API cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled) {
  return via(cuGraphNodeSetEnabled, executable, node, enabled);
}

// Memory and user objects

WARPSIM_API cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType which, void* value) {
  return via(cuDeviceGetGraphMemAttribute, device, which, value);
}

WARPSIM_API cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType which, void* value) {
  return via(cuDeviceSetGraphMemAttribute, device, which, value);
}

WARPSIM_API cudaError_t cudaDeviceGraphMemTrim(int device) { return via(cuDeviceGraphMemTrim, device); }

WARPSIM_API cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* subject, cudaHostFn_t destroy,
                                             unsigned references, unsigned flags) {
  return via(cuUserObjectCreate, object, subject, destroy, references, flags);
}

WARPSIM_API cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return via(cuUserObjectRetain, object, count);
}

WARPSIM_API cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return via(cuUserObjectRelease, object, count);
}

WARPSIM_API cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                                  unsigned flags) {
  return via(cuGraphRetainUserObject, graph, object, count, flags);
}

WARPSIM_API cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return via(cuGraphReleaseUserObject, graph, object, count);
}

// Capture

WARPSIM_API cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return via(cuStreamBeginCapture, stream, mode);
}

WARPSIM_API cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                                      const cudaGraphNode_t* after, const cudaGraphEdgeData* data,
                                                      size_t count, cudaStreamCaptureMode mode) {
  return via(cuStreamBeginCaptureToGraph, stream, graph, after, data, count, mode);
}

WARPSIM_API cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return via(cuStreamEndCapture, stream, graph);
}

WARPSIM_API cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return via(cuThreadExchangeStreamCaptureMode, mode);
}

WARPSIM_API cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return via(cuStreamIsCapturing, stream, status);
}

WARPSIM_API cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                 unsigned long long* id, cudaGraph_t* graph,
                                                 const cudaGraphNode_t** after, const cudaGraphEdgeData** data,
                                                 size_t* count) {
  return via(cuStreamGetCaptureInfo, stream, status, id, graph, after, data, count);
}

WARPSIM_API cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                    unsigned long long* id, cudaGraph_t* graph,
                                                    const cudaGraphNode_t** after, const cudaGraphEdgeData** data,
                                                    size_t* count) {
  return cudaStreamGetCaptureInfo(stream, status, id, graph, after, data, count);
}

WARPSIM_API cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                    unsigned long long* id, cudaGraph_t* graph,
                                                    const cudaGraphNode_t** after, size_t* count) {
  return cudaStreamGetCaptureInfo(stream, status, id, graph, after, nullptr, count);
}

WARPSIM_API cudaError_t cudaStreamGetCaptureInfo_cuda12(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                        unsigned long long* id) {
  return cudaStreamGetCaptureInfo(stream, status, id);
}

WARPSIM_API cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after,
                                                            const cudaGraphEdgeData* data, size_t count,
                                                            unsigned flags) {
  return via(cuStreamUpdateCaptureDependencies, stream, after, data, count, flags);
}

WARPSIM_API cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t stream, cudaGraphNode_t* after,
                                                               const cudaGraphEdgeData* data, size_t count,
                                                               unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(stream, after, data, count, flags);
}

WARPSIM_API cudaError_t cudaStreamUpdateCaptureDependencies_cuda12(cudaStream_t stream, cudaGraphNode_t* after,
                                                                   size_t count, unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(stream, after, nullptr, count, flags);
}
