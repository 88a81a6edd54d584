// nvcc: -lineinfo
// Graphs and capture, with each call's answer printed. graphs.out is from a real H200. An argument picks one part.
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define MUST(...) \
  if (const cudaError_t error = __VA_ARGS__) printf("%s FAILED: %s\n", #__VA_ARGS__, cudaGetErrorName(error))

__device__ int symbol[2];
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void choose(cudaGraphConditionalHandle handle, unsigned value) { cudaGraphSetConditional(handle, value); }
__global__ void while_below(cudaGraphConditionalHandle handle, const int* number, int bound) {
  cudaGraphSetConditional(handle, *number < bound);
}

static int* number;
static cudaStream_t stream, side;
static cudaEvent_t event;

static cudaGraph_t new_graph() {
  cudaGraph_t graph;
  MUST(cudaGraphCreate(&graph, 0));
  return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t executable = nullptr;
  MUST(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

template <class... Arguments>
static cudaGraphNode_t add_kernel(cudaGraph_t graph, cudaGraphNode_t after, void (*kernel)(Arguments...),
                                  Arguments... given) {
  void* arguments[] = {&given...};
  const cudaKernelNodeParams parameters{reinterpret_cast<void*>(kernel), 1, 1, 0, arguments};
  cudaGraphNode_t node;
  MUST(cudaGraphAddKernelNode(&node, graph, after ? &after : nullptr, after ? 1 : 0, &parameters));
  return node;
}

static void launch(const char* title, cudaGraphExec_t executable) {
  int result = 0;
  MUST(cudaMemsetAsync(number, 0, sizeof result, stream));
  MUST(cudaGraphLaunch(executable, stream));
  MUST(cudaMemcpyAsync(&result, number, sizeof result, cudaMemcpyDeviceToHost, stream));
  MUST(cudaStreamSynchronize(stream));
  printf("%s = %d\n", title, result);
}

static void describe(const char* title, cudaGraph_t graph) {
  cudaGraphNode_t nodes[16];
  size_t count = 16, roots = 0, edges = 0;
  MUST(cudaGraphGetNodes(graph, nodes, &count));
  MUST(cudaGraphGetRootNodes(graph, nullptr, &roots));
  MUST(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
  printf("%s: %zu roots, %zu edges, types", title, roots, edges);
  for (size_t index = 0; index < count; ++index) {
    cudaGraphNodeType type;
    MUST(cudaGraphNodeGetType(nodes[index], &type));
    printf(" %d", type);
  }
  puts("");
}

static void structure() {
  cudaGraph_t graph = new_graph(), clone;
  cudaGraphNode_t one = add_kernel(graph, nullptr, append, number, 1), two = add_kernel(graph, one, append, number, 2);
  cudaGraphNode_t twin;
  cudaGraphExec_t executable;
  SHOW(cudaGraphAddDependencies(graph, &one, &two, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &one, &one, nullptr, 1));
  SHOW(cudaGraphRemoveDependencies(graph, &two, &one, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &two, &one, nullptr, 1));
  SHOW(cudaGraphInstantiate(&executable, graph));
  MUST(cudaGraphRemoveDependencies(graph, &one, &two, nullptr, 1));
  launch("turned round", instantiate(graph));

  MUST(cudaGraphClone(&clone, graph));
  MUST(cudaGraphNodeFindInClone(&twin, two, clone));
  SHOW(cudaGraphAddDependencies(graph, &one, &twin, nullptr, 1));
  MUST(cudaGraphDestroyNode(twin));
  describe("clone", clone);
  SHOW(cudaGraphNodeFindInClone(&twin, two, clone));

  cudaGraphNode_t child;
  MUST(cudaGraphClone(&clone, graph));
  MUST(cudaGraphAddChildGraphNode(&child, graph, &one, 1, clone));
  add_kernel(graph, child, append, number, 3);
  executable = instantiate(graph);
  cudaGraph_t inside;
  MUST(cudaGraphChildGraphNodeGetGraph(child, &inside));
  describe("inside", inside);
  MUST(cudaGraphDestroy(graph));
  launch("with a child", executable);
}

static void node_types() {
  static int on_host[2] = {4, 5}, back[2];
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t fill, to, from, host, record, wait, empty;
  cudaMemsetParams set{number, 0, 0x0102, 2, 2, 1};
  const cudaHostNodeParams function{[](void* data) { static_cast<int*>(data)[1] *= 3; }, back};
  MUST(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &set));
  MUST(cudaGraphAddMemcpyNodeToSymbol(&to, graph, &fill, 1, symbol, on_host, 8, 0, cudaMemcpyHostToDevice));
  MUST(cudaGraphAddMemcpyNodeFromSymbol(&from, graph, &to, 1, back, symbol, 8, 0, cudaMemcpyDeviceToHost));
  MUST(cudaGraphAddHostNode(&host, graph, &from, 1, &function));
  MUST(cudaGraphAddEventRecordNode(&record, graph, &host, 1, event));
  MUST(cudaGraphAddEventWaitNode(&wait, graph, &record, 1, event));
  MUST(cudaGraphAddEmptyNode(&empty, graph, &wait, 1));
  describe("every type", graph);
  const cudaGraphExec_t executable = instantiate(graph);
  on_host[0] = 6;
  launch("filled", executable);
  printf("back %d %d\n", back[0], back[1]);

  cudaMemcpy3DParms copy;
  cudaHostNodeParams read_back;
  MUST(cudaGraphMemcpyNodeGetParams(from, &copy));
  MUST(cudaGraphHostNodeGetParams(host, &read_back));
  MUST(cudaGraphMemsetNodeGetParams(fill, &set));
  printf("read back %d %zu, %d, %x %u %zu\n", copy.dstPtr.ptr == back, copy.extent.width, read_back.fn == function.fn,
         set.value, set.elementSize, set.width);
  SHOW(cudaGraphMemsetNodeGetParams(host, &set));
  set.elementSize = 3;
  SHOW(cudaGraphMemsetNodeSetParams(fill, &set));
}

static void updates() {
  cudaGraph_t graph = new_graph(), same = new_graph(), longer = new_graph(), other_type = new_graph();
  cudaGraphNode_t first = add_kernel(graph, nullptr, append, number, 1), empty;
  cudaGraphNode_t second = add_kernel(graph, first, append, number, 2);
  const cudaGraphExec_t executable = instantiate(graph);

  cudaKernelNodeParams kernel;
  MUST(cudaGraphKernelNodeGetParams(second, &kernel));
  printf("kernel %d, digit %d\n", kernel.func == append, *static_cast<int*>(kernel.kernelParams[1]));
  MUST(cudaGraphKernelNodeSetParams(first, &kernel));
  launch("after the graph changed", executable);
  MUST(cudaGraphExecKernelNodeSetParams(executable, first, &kernel));
  launch("after its node changed", executable);
  MUST(cudaGraphNodeSetEnabled(executable, second, 0));
  launch("with a node off", executable);

  cudaGraphExecUpdateResultInfo info;
  add_kernel(same, add_kernel(same, nullptr, append, number, 7), append, number, 8);
  SHOW(cudaGraphExecUpdate(executable, same, &info));
  launch("updated", executable);
  MUST(cudaGraphNodeSetEnabled(executable, second, 1));
  add_kernel(longer, nullptr, append, number, 1);
  SHOW(cudaGraphExecUpdate(executable, longer, &info));
  printf("result %d\n", info.result);
  MUST(cudaGraphAddEmptyNode(&empty, other_type, nullptr, 0));
  add_kernel(other_type, empty, append, number, 1);
  SHOW(cudaGraphExecUpdate(executable, other_type, &info));
  printf("result %d at the empty node %d\n", info.result, info.errorNode == empty);
  launch("as before", executable);
}

static void conditionals() {
  for (const auto type : {cudaGraphCondTypeIf, cudaGraphCondTypeSwitch, cudaGraphCondTypeWhile}) {
    for (unsigned value = 0; value < 3; ++value) {
      cudaGraph_t graph = new_graph();
      cudaGraphNodeParams parameters{cudaGraphNodeTypeConditional};
      cudaConditionalNodeParams& conditional = parameters.conditional;
      conditional = {0, type, type == cudaGraphCondTypeWhile ? 1U : 2U};
      MUST(cudaGraphConditionalHandleCreate(&conditional.handle, graph, 1, cudaGraphCondAssignDefault));
      cudaGraphNode_t start = value == 1 ? nullptr : add_kernel(graph, nullptr, choose, conditional.handle, value),
                      node;
      MUST(cudaGraphAddNode(&node, graph, start ? &start : nullptr, nullptr, start ? 1 : 0, &parameters));
      for (unsigned body = 0; body < conditional.size; ++body) {
        MUST(cudaStreamBeginCaptureToGraph(stream, conditional.phGraph_out[body], nullptr, nullptr, 0,
                                           cudaStreamCaptureModeGlobal));
        append<<<1, 1, 0, stream>>>(number, body + 1);
        if (type == cudaGraphCondTypeWhile) while_below<<<1, 1, 0, stream>>>(conditional.handle, number, 1000);
        MUST(cudaStreamEndCapture(stream, nullptr));
      }
      add_kernel(graph, node, append, number, 9);
      printf("conditional %d on %u", type, value);
      const cudaGraphExec_t executable = instantiate(graph);
      launch("", executable);
      if (value == 1) launch("again", executable);
    }
  }
}

static void memory() {
  cudaGraph_t kept, freed, clone;
  int* scratch = nullptr;
  for (cudaGraph_t* graph : {&freed, &kept}) {
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    MUST(cudaMallocAsync(&scratch, 4, stream));
    MUST(cudaMemsetAsync(scratch, 0, 4, stream));
    append<<<1, 1, 0, stream>>>(scratch, 5);
    MUST(cudaMemcpyAsync(number, scratch, 4, cudaMemcpyDeviceToDevice, stream));
    if (graph == &freed) MUST(cudaFreeAsync(scratch, stream));
    MUST(cudaStreamEndCapture(stream, graph));
  }
  describe("allocating", freed);
  SHOW(cudaGraphClone(&clone, freed));
  cudaGraphExec_t executable = instantiate(freed);
  launch("freed inside", executable);
  launch("again", executable);
  MUST(cudaGraphExecDestroy(executable));

  executable = instantiate(kept);
  launch("kept", executable);
  SHOW(cudaGraphLaunch(executable, stream));
  SHOW(cudaFreeAsync(scratch, stream));
  launch("after a free", executable);
  SHOW(cudaFree(scratch));
  MUST(cudaGraphExecDestroy(executable));
  executable = instantiate(kept, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  launch("freed on launch", executable);
  launch("again", executable);
  MUST(cudaFree(scratch));
  MUST(cudaGraphExecDestroy(executable));
  for (const cudaGraph_t graph : {freed, kept}) MUST(cudaGraphDestroy(graph));

  size_t used = 1, most = 0;
  MUST(cudaDeviceGraphMemTrim(0));
  MUST(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
  MUST(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &most));
  printf("used %zu, at most some %d\n", used, most != 0);
}

static void user_objects() {
  static std::atomic<int> destroyed;
  cudaGraph_t graph = new_graph();
  cudaUserObject_t object;
  MUST(cudaUserObjectCreate(&object, &destroyed, [](void*) { ++destroyed; }, 2, cudaUserObjectNoDestructorSync));
  MUST(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  MUST(cudaUserObjectRelease(object));
  const cudaGraphExec_t executable = instantiate(graph);
  MUST(cudaGraphDestroy(graph));
  launch("an empty graph", executable);
  printf("destroyed %d\n", destroyed.load());
  MUST(cudaGraphExecDestroy(executable));
  for (int tries = 0; destroyed == 0 && tries < 5000; ++tries) usleep(1000);
  printf("destroyed %d\n", destroyed.load());
}

template <class Body>
static void capture(const char* title, cudaStreamCaptureMode mode, Body body) {
  printf("-- %s\n", title);
  MUST(cudaStreamBeginCapture(stream, mode));
  append<<<1, 1, 0, stream>>>(number, 1);
  body();
  cudaStreamCaptureStatus status;
  MUST(cudaStreamIsCapturing(stream, &status));
  cudaGraph_t graph = nullptr;
  const cudaError_t error = cudaStreamEndCapture(stream, &graph);
  printf("status %d, then %s\n", status, cudaGetErrorName(error));
  if (error == cudaSuccess) describe("captured", graph);
  cudaGetLastError();
}

static void draw_in_side() {
  MUST(cudaEventRecord(event, stream));
  MUST(cudaStreamWaitEvent(side, event));
  append<<<1, 1, 0, side>>>(number, 2);
}

static void captures() {
  constexpr auto kGlobal = cudaStreamCaptureModeGlobal;
  static cudaGraph_t graph;
  static void* memory;
  SHOW(cudaStreamBeginCapture(cudaStreamLegacy, kGlobal));
  SHOW(cudaStreamEndCapture(stream, &graph));
  capture("twice", kGlobal, [] { SHOW(cudaStreamBeginCapture(stream, kGlobal)); });
  capture("a synchronisation", kGlobal, [] {
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaMemsetAsync(number, 0, 4, stream));
  });
  capture("the legacy stream", kGlobal, [] { SHOW(cudaMemsetAsync(number, 0, 4, cudaStreamLegacy)); });
  capture("an unsafe call", kGlobal, [] { SHOW(cudaMalloc(&memory, 4)); });
  capture("relaxed", cudaStreamCaptureModeRelaxed, [] { SHOW(cudaMalloc(&memory, 4)); });
  MUST(cudaFree(memory));
  capture("another thread", cudaStreamCaptureModeThreadLocal,
          [] { std::thread([] { SHOW(cudaMalloc(&memory, 4)); }).join(); });
  MUST(cudaFree(memory));
  capture("not joined", kGlobal, draw_in_side);
  capture("ended elsewhere", kGlobal, [] {
    draw_in_side();
    SHOW(cudaStreamEndCapture(side, &graph));
  });
  MUST(cudaEventRecord(event, side));
  capture("an event from outside", kGlobal, [] { SHOW(cudaStreamWaitEvent(stream, event)); });
  capture("external events", kGlobal, [] {
    MUST(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
    MUST(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  });
  graph = new_graph();
  add_kernel(graph, nullptr, append, number, 1);
  static const cudaGraphExec_t executable = instantiate(graph);
  capture("a launch of a graph", kGlobal, [] { SHOW(cudaGraphLaunch(executable, stream)); });
  capture("a node by hand", kGlobal, [] {
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t* front;
    size_t count;
    MUST(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &front, nullptr, &count));
    cudaGraphNode_t node = add_kernel(graph, front[0], append, number, 2);
    MUST(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
    MUST(cudaLaunchHostFunc(stream, [](void*) {}, nullptr));
  });
}

int main(int argc, char** argv) {
  setbuf(stdout, nullptr);
  MUST(cudaMalloc(&number, sizeof *number));
  MUST(cudaStreamCreate(&stream));
  MUST(cudaStreamCreate(&side));
  MUST(cudaEventCreate(&event));
  int index = 0;
  for (const auto part : {structure, node_types, updates, conditionals, memory, user_objects, captures}) {
    if (argc == 1 || atoi(argv[1]) == index++) part();
  }
  MUST(cudaFree(number));
}
