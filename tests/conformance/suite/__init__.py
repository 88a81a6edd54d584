"""The PTX conformance suite: its forms by group."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from . import convert, corners, floating, integer, memory, tensor, warp
from .form import Form

GROUPS: dict[str, Callable[[], Iterator[Form]]] = {
    "integer": integer.forms,
    "float": floating.float_forms,
    "approx": floating.approx_forms,
    "convert": convert.forms,
    "half": floating.half_forms,
    "warp": warp.forms,
    "atomic": memory.atomic_forms,
    "memory": memory.memory_forms,
    "tensor": tensor.forms,
    "sparse": tensor.sparse_forms,
    "corners": corners.forms,
}
