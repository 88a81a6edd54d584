// Pointer chasing, one node a 128-byte line: long lists that miss every cache, and a short ring read from L2.
#include "../support.cuh"

constexpr int WORDS = 32, BIG = 512 << 10, LISTS = 128, BIG_STEPS = 256, SMALL = 64, SMALL_STEPS = 1024;

extern "C" __global__ void chase_dram(const int* next, const int* start, int* end, int steps) {
  int p = start[blockIdx.x];
  for (int i = 0; i < steps; i++) p = next[p];
  end[blockIdx.x] = p;
}

extern "C" __global__ void chase_l2(const int* next, int* end, int steps) {
  int p = 0;
  for (int i = 0; i < steps; i++) p = __ldcg(next + p);  // not cached in L1
  *end = p;
}

static vector<int> ring(int nodes, vector<int>& order) {
  order.resize(nodes);
  for (int i = 0; i < nodes; i++) order[i] = i * WORDS;
  for (int i = nodes - 1; i > 0; i--) std::swap(order[i], order[rnd() % (i + 1)]);
  vector<int> next(nodes * WORDS);
  for (auto& x : next) x = rnd() >> 1;
  for (int i = 0; i < nodes; i++) next[order[i]] = order[(i + 1) % nodes];
  return next;
}

int main() {
  vector<int> order, start(LISTS), want(LISTS);
  int* d_next = upload(ring(BIG, order));
  for (int i = 0; i < LISTS; i++) {
    start[i] = order[i * (BIG / LISTS)];
    want[i] = order[i * (BIG / LISTS) + BIG_STEPS];
  }
  int *d_start = upload(start), *end = filled<int>(LISTS);
  chase_dram<<<LISTS, 1>>>(d_next, d_start, end, BIG_STEPS);
  report("chase_dram", download(end, LISTS) == want);

  auto next = ring(SMALL, order);
  int steps = SMALL_STEPS + 7, p = 0;  // not a whole number of laps
  for (int i = 0; i < steps; i++) p = next[p];
  d_next = upload(next);
  end = filled<int>(1);
  chase_l2<<<1, 1>>>(d_next, end, steps);
  report("chase_l2", download(end, 1)[0] == p);
}
