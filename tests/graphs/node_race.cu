// nvcc: -lineinfo
// Two nodes write one word. With an argument there is an edge between them.
__global__ void store(int* word, int value) { *word = value; }

int main(int argc, char**) {
  int* word = nullptr;
  cudaMalloc(&word, sizeof *word);
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t nodes[2];
  for (int value = 0; value < 2; ++value) {
    void* arguments[] = {&word, &value};
    const cudaKernelNodeParams kernel{reinterpret_cast<void*>(store), 1, 1, 0, arguments};
    cudaGraphAddKernelNode(&nodes[value], graph, nodes, argc > 1 ? value : 0, &kernel);
  }
  // Memory that a graph frees is no leak, even though the graph is never destroyed.
  cudaMemAllocNodeParams scratch{{cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}}, nullptr, 0, 4};
  cudaGraphAddMemAllocNode(&nodes[0], graph, nullptr, 0, &scratch);
  cudaGraphAddMemFreeNode(&nodes[1], graph, nodes, 1, scratch.dptr);

  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, nullptr);
  cudaGraphLaunch(executable, nullptr);
  return cudaFree(word);
}
