// nvcc: -G
// The same kernels, unoptimised: every variable is in memory, and every function is called.

#include "control.cu"
