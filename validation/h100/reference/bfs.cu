// One step of breadth-first search on a graph with skewed degrees: a thread a vertex, then a warp a frontier vertex.
#include "../support.cuh"

constexpr int V = 1 << 20, LEVEL = 3;

extern "C" __global__ void bfs_thread(const int* first, const int* edges, const int* level, int* reached, int n,
                                      int current) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n || level[v] != current) return;
  for (int e = first[v], end = first[v + 1]; e < end; e++) {
    int u = edges[e];
    if (level[u] < 0) reached[u] = 1;
  }
}

extern "C" __global__ void bfs_warp(const int* __restrict__ first, const int* __restrict__ edges,
                                    const int* __restrict__ level, const int* __restrict__ frontier,
                                    int* __restrict__ reached, int n) {
  int w = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (w >= n) return;
  int v = frontier[w];
  for (int e = first[v] + threadIdx.x % 32, end = first[v + 1]; e < end; e += 32) {
    int u = edges[e];
    if (level[u] < 0) reached[u] = 1;
  }
}

int main() {
  vector<int> first(V + 1), level(V), frontier, want(V);
  for (int v = 0; v < V; v++) {
    int most = rnd() % 32 == 0 ? 160 : 16;
    first[v + 1] = first[v] + 1 + rnd() % most;
    int r = rnd() % 8;
    level[v] = r == 0 ? LEVEL : r < 3 ? r : -1;
    if (r == 0) frontier.push_back(v);
  }
  vector<int> edges(first[V]);
  for (auto& u : edges) u = rnd() % V;
  for (int v : frontier)
    for (int e = first[v]; e < first[v + 1]; e++)
      if (level[edges[e]] < 0) want[edges[e]] = 1;
  int *d_first = upload(first), *d_edges = upload(edges), *d_level = upload(level), *d_frontier = upload(frontier);

  int* reached = filled<int>(V, 0);
  bfs_thread<<<V / 256, 256>>>(d_first, d_edges, d_level, reached, V, LEVEL);
  report("bfs_thread", download(reached, V) == want);

  int n = int(frontier.size());
  reached = filled<int>(V, 0);
  bfs_warp<<<(n + 7) / 8, 256>>>(d_first, d_edges, d_level, d_frontier, reached, n);
  report("bfs_warp", download(reached, V) == want);
}
