"""Places in host memory. A place is where a caller's dense arrays lie: it lends them to the library, and results go
back there. From the host that is a copy each way.
"""

import math
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._devices import current
from ._dtypes import FROM_CORE, TO_CORE, Dtype
from ._errors import unsupported

T = TypeVar("T")
Shape = tuple[int, ...]


class Place:
    """NumPy's arrays, and whatever it can make one of. The other places differ where they must."""

    on_device = False

    def device(self) -> _core.Device:
        return current()

    def array(self, x: Any) -> Any:
        """x as the other methods take it."""
        return np.asarray(x)

    def dtype(self, x: Any) -> Dtype:
        dtype: Dtype = x.dtype
        return dtype

    def to_numpy(self, x: Any) -> Any:
        return x

    def lend(self, device: _core.Device, x: Any, dtype: Dtype) -> _core.Array:
        """x's elements in row-major order, for the library to read."""
        return _core.upload(device, np.ascontiguousarray(x, dtype))

    def compute(self, device: _core.Device, dtype: Dtype, shape: Shape, fill: Callable[..., Any], *inputs: Any) -> Any:
        """A new row-major array of this place, which `fill(*inputs, output)` writes."""
        output = _core.empty(device, TO_CORE[dtype], math.prod(shape))
        fill(*inputs, output)
        return self.collect(output, dtype, shape)

    def shortcut(self, plan: _core.SpmvPlan, dtype: Dtype, rows: int, cols: int) -> Callable[[Any], Any] | None:
        """A quicker way to A x, if this place has one. It returns None for an x that would need a copy."""
        return None

    def collect(self, array: _core.Array, dtype: Dtype, shape: Shape) -> Any:
        result = np.empty(shape, dtype)
        array.read_into(result)
        return result

    def copy_of(self, array: _core.Array) -> Any:
        return self.collect(array, FROM_CORE[array.dtype], (array.length,))

    def view_of(self, array: _core.Array) -> Any:
        """A matrix's array. Writing to a copy would change nothing, so here that is an error."""
        copy = self.copy_of(array)
        copy.flags.writeable = False
        return copy

    def run(self, call: Callable[..., T], *arguments: Any) -> T:
        """Makes a call after the work that this place has enqueued, and before any that it enqueues later."""
        return call(*arguments)


class OtherHost(Place):
    """Another library's arrays in host memory."""

    def __init__(self, from_numpy: Callable[[Any], Any]) -> None:
        self.from_numpy = from_numpy

    def array(self, x: Any) -> Any:
        return np.asarray(x) if hasattr(x, "__array__") else np.from_dlpack(x)

    def collect(self, array: _core.Array, dtype: Dtype, shape: Shape) -> Any:
        return self.from_numpy(super().collect(array, dtype, shape))


class TorchHost(OtherHost):
    def array(self, x: Any) -> Any:
        torch_dtype(plain_tensor(x).dtype)
        return x.numpy(force=True)


def plain_tensor(x: Any) -> Any:
    if x.requires_grad:
        if sys.modules["torch"].is_grad_enabled():
            unsupported("the tensor requires a gradient, which would be lost: use sparsemark.torch, or detach it")
        return x.detach()
    return x


@cache
def torch_dtype(dtype: Any) -> Dtype:
    name = str(dtype).removeprefix("torch.")
    if name not in np.sctypeDict:
        unsupported(f"{name} values are not supported: use float32 or float64")
    return np.dtype(name)


HOST = Place()
