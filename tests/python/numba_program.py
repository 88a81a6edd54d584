"""Numba against NumPy. With the argument `bug`, a kernel that writes past its array."""

import sys

import numpy as np
from numba import cuda, float32

TILE = 8


@cuda.jit(lineinfo=True)
def saxpy(a, x, y):
    i = cuda.grid(1)
    if i < y.size:
        y[i] += a * x[i]


@cuda.jit(lineinfo=True)
def unguarded(y):
    y[cuda.grid(1)] = 1  # the bug


@cuda.jit
def rank_sort(values, out):
    i = cuda.grid(1)
    rank = 0
    for j in range(values.size):
        rank += values[j] < values[i] or (values[j] == values[i] and j < i)
    out[rank] = values[i]


@cuda.jit
def matmul(a, b, c):
    left, right = cuda.shared.array((TILE, TILE), float32), cuda.shared.array((TILE, TILE), float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    column, row = cuda.grid(2)
    total = float32(0)
    for first in range(0, a.shape[1], TILE):
        left[y, x], right[y, x] = a[row, first + x], b[first + y, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += left[y, k] * right[k, x]
        cuda.syncthreads()
    c[row, column] = total


x = np.random.default_rng(1).integers(-9, 9, 256).astype(np.float32)
y = cuda.to_device(x)
if sys.argv[1:] == ["bug"]:
    unguarded[3, 128](y)
    cuda.synchronize()
    sys.exit()

saxpy[3, 128](np.float32(2), cuda.to_device(x), y)
np.testing.assert_array_equal(y.copy_to_host(), 3 * x)
np.testing.assert_equal(cuda.reduce(lambda a, b: a + b)(x), x.sum())
rank_sort[2, 128](cuda.to_device(x), y)
np.testing.assert_array_equal(y.copy_to_host(), np.sort(x))
square, product = x.reshape(16, 16), cuda.device_array((16, 16), np.float32)
matmul[(2, 2), (TILE, TILE)](cuda.to_device(square), cuda.to_device(square), product)
np.testing.assert_array_equal(product.copy_to_host(), square @ square)
print("same as NumPy")
