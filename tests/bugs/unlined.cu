// nvcc:
// A race and a leak, in a program that is built without line information. It exits with its number of arguments.
__global__ void count(int* counter, int rounds) {
  for (int round = 0; round < rounds; ++round) ++*static_cast<volatile int*>(counter);
}

int main(int argc, char**) {
  int* counter = nullptr;
  cudaMalloc(&counter, sizeof(int));
  cudaMemset(counter, 0, sizeof(int));
  count<<<4, 64>>>(counter, 9);
  cudaDeviceSynchronize();
  return argc - 1;
}
