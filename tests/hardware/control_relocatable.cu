// nvcc: -rdc=true -arch=sm_90
// The same kernels as relocatable code, whose PTX is linked when it is loaded.

#include "control.cu"
