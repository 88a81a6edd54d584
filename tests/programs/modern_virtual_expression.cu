// nvcc: -G --jump-table-density=50
// Expression trees of polymorphic nodes, recursion, a function pointer table and a switch.
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

typedef int (*BinaryOp)(int, int);
__device__ int add(int a, int b) { return a + b; }
__device__ int mul(int a, int b) { return a * b % 1009; }
__device__ int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }
__device__ BinaryOp ops[3] = {add, mul, gcd};

struct Expr {
  __device__ virtual int eval(int x) const = 0;
  __device__ virtual ~Expr() {}
};
struct Leaf : Expr {
  int kind;
  __device__ explicit Leaf(int k) : kind(k) {}
  __device__ int eval(int x) const override {
    switch (kind) {
      case 0:
        return x;
      case 1:
        return x * x;
      case 2:
        return 42;
      case 3:
        return x / 3 + 1;
      case 4:
        return x ^ 21;
      case 5:
        return __popc(x);
      case 6:
        return 100 - x;
      default:
        return 6;
    }
  }
};
struct Binary : Expr {
  BinaryOp op;
  Expr *left, *right;
  __device__ Binary(BinaryOp o, Expr* l, Expr* r) : op(o), left(l), right(r) {}
  __device__ int eval(int x) const override { return op(left->eval(x), right->eval(x)); }
  __device__ ~Binary() override {
    delete left;
    delete right;
  }
};

__device__ Expr* grow(unsigned seed, int depth) {
  if (depth == 0) return new Leaf(seed % 8);
  Expr* left = grow(seed * 5 + 1, depth - 1);
  Expr* right = grow(seed * 3 + 2, (depth - 1) / 2);
  return new Binary(ops[seed % 3], left, right);
}

__global__ void evaluate(int* out) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  Expr* e = grow(id, 1 + id % 4);
  out[id] = e->eval(id + 1);
  delete e;
}

int main() {
  int h[96], *d;
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
  CHECK(cudaMalloc(&d, sizeof h));
  evaluate<<<2, 48>>>(d);
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (int i = 0; i < 96; i++) printf("%5d%s", h[i], i % 12 == 11 ? "\n" : "");
  CHECK(cudaFree(d));
  return 0;
}
