"""CuPy against NumPy."""

import cupy as cp
import numpy as np

x = np.random.default_rng(1).integers(-9, 9, (48, 64)).astype(np.float32)
for work in (
    lambda xp, a: xp.abs(a) * 2 + a,
    lambda xp, a: a.sum(),
    lambda xp, a: a.max(axis=1),
    lambda xp, a: xp.sort(a.ravel()),
    lambda xp, a: a @ a.T,
):
    np.testing.assert_array_equal(work(cp, cp.asarray(x)).get(), work(np, x))
print("same as NumPy")
