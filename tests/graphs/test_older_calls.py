"""The first versions of the calls, which Python clients and CUDA 12 programs still make."""

import sys
from ctypes import CDLL, Structure, byref, c_int, c_size_t, c_uint, c_void_p, cast, pointer

from harness import TestCase, warpsim

PTX = b""".version 8.0
.target sm_75
.address_size 64
.visible .entry twice(.param .u64 word) {
  .reg .u64 at;
  .reg .u32 value;
  ld.param.u64 at, [word];
  ld.global.u32 value, [at];
  add.u32 value, value, value;
  st.global.u32 [at], value;
  ret;
}
"""


class KernelNode(Structure):
    _fields_ = (("function", c_void_p), ("shape", c_uint * 7), ("arguments", c_void_p), ("extra", c_void_p))


def client():
    """Chains two nodes through the driver, counts the edges through CUDA 12's runtime, and launches."""
    driver, runtime = CDLL("libcuda.so.1"), CDLL("libcudart.so.12")
    module, function, word, graph, first, second, executable = (c_void_p() for _ in range(7))
    edges, value = c_size_t(), c_int()
    runtime.cudaMalloc(byref(word), 4)
    driver.cuMemsetD32_v2(word, 5, c_size_t(1))
    driver.cuModuleLoadData(byref(module), PTX)
    driver.cuModuleGetFunction(byref(function), module, b"twice")
    arguments = pointer(pointer(word))
    node = KernelNode(function, (1, 1, 1, 1, 1, 1, 0), cast(arguments, c_void_p))
    driver.cuGraphCreate(byref(graph), 0)
    for handle in first, second:
        driver.cuGraphAddKernelNode(byref(handle), graph, None, c_size_t(0), byref(node))
    driver.cuGraphAddDependencies(graph, byref(first), byref(second), c_size_t(1))
    runtime.cudaGraphGetEdges(graph, None, None, byref(edges))
    driver.cuGraphInstantiate_v2(byref(executable), graph, None, None, c_size_t(0))
    runtime.cudaGraphLaunch_ptsz(executable, None)
    driver.cuMemcpyDtoH_v2(byref(value), word, c_size_t(4))
    print(edges.value, value.value)


class OlderCalls(TestCase):
    def test_both_apis_share_a_graph(self):
        process = warpsim("run", sys.executable, __file__)
        self.assertEqual(process.stdout, "1 20\n", process.stderr)


if __name__ == "__main__":
    client()
