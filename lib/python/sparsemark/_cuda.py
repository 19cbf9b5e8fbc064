"""Places in CUDA's memory, whose arrays are borrowed through DLPack.

The device's one context moves to the stream on which the caller's library is working. Each move makes the new stream
wait for the old, so all of the context's work stays in order, as its pool needs. A result is allocated by the caller's
library, and so lives by that library's rules.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._devices import describe, open_device
from ._dtypes import FROM_CORE, TO_CORE, Dtype
from ._errors import invalid
from ._host import Place, Shape, T, plain_tensor, torch_dtype

# DLPack's numbers for the default streams. CUDA also calls the first 0.
LEGACY_STREAM = 1
PER_THREAD_STREAM = 2

# The library borrows only memory that starts at a multiple of this.
ALIGNMENT = 16


class _Loan:
    """Keeps one of the library's arrays for those who view it. Their stream must be done with it before the pool
    hands it out again."""

    def __init__(self, array: _core.Array, stream: int, owner: Any) -> None:
        self.array, self.stream, self.owner = array, stream, owner

    def __del__(self) -> None:
        self.array.device.follow(self.stream, self.owner)


class Cuda(Place):
    on_device = True

    def __init__(self, library: Any, number: int) -> None:
        self.library, self.number = library, number
        self.opened = open_device(_core.Backend.cuda, number)

    def device(self) -> _core.Device:
        return self.opened

    def array(self, x: Any) -> Any:
        return x

    def to_numpy(self, x: Any) -> Any:
        return np.asarray(x)

    def stream(self) -> tuple[int, Any]:
        """The stream on which the library is working, and whatever keeps it in being."""
        return 0, None

    def capsule(self, x: Any, dtype: Dtype) -> Any:
        """x for DLPack, or a copy if it is strided, misaligned or of another type."""
        raise NotImplementedError

    def allocate(self, dtype: Dtype, shape: Shape) -> tuple[Any, Any]:
        """A new array, and its capsule."""
        raise NotImplementedError

    def check(self, device: _core.Device) -> None:
        if device is not self.opened:
            ours = describe(device)
            invalid(f"the array is on cuda device {self.number}, but the matrix on {ours.backend} device {ours.number}")

    def lend(self, device: _core.Device, x: Any, dtype: Dtype) -> _core.Array:
        self.check(device)
        return _core.borrow(device, self.capsule(x, dtype))

    def compute(self, device: _core.Device, dtype: Dtype, shape: Shape, fill: Callable[..., Any], *inputs: Any) -> Any:
        self.check(device)
        result, capsule = self.allocate(dtype, shape)
        self.run(fill, *inputs, _core.borrow(device, capsule))
        return result

    def copy_of(self, array: _core.Array) -> Any:
        return self.compute(array.device, FROM_CORE[array.dtype], (array.length,), array.copy_to)

    def view_of(self, array: _core.Array) -> Any:
        return self.share(array, (array.length,))

    def share(self, array: _core.Array, shape: Shape) -> Any:
        self.check(array.device)
        self.run(lambda: None)
        return self.library.from_dlpack(array.share(shape, _Loan(array, *self.stream())))

    def run(self, call: Callable[..., T], *arguments: Any) -> T:
        stream, owner = self.stream()
        self.opened.follow(stream, owner)
        try:
            return call(*arguments)
        finally:
            # Another thread or a callback may have moved the context meanwhile.
            self.opened.follow(stream, owner)


class Torch(Cuda):
    def __init__(self, library: Any, number: int) -> None:
        super().__init__(library, number)
        self.torch_device = library.device("cuda", number)
        self.dtypes = {dtype: getattr(library, dtype.name, None) for dtype in TO_CORE}
        self.to_dlpack = library.utils.dlpack.to_dlpack
        # The public function builds a Stream in Python, which costs more than the rest of a call.
        self.raw_stream = getattr(
            library._C, "_cuda_getCurrentRawStream", lambda index: library.cuda.current_stream(index).cuda_stream
        )

    def array(self, x: Any) -> Any:
        return plain_tensor(x)

    def dtype(self, x: Any) -> Dtype:
        return torch_dtype(x.dtype)

    def to_numpy(self, x: Any) -> Any:
        return x.numpy(force=True)

    def stream(self) -> tuple[int, Any]:
        return self.raw_stream(self.number), None

    def capsule(self, x: Any, dtype: Dtype) -> Any:
        wanted = self.dtypes[dtype]
        if x.dtype is not wanted or not x.is_contiguous() or x.data_ptr() % ALIGNMENT or x.is_neg():
            x = self.library.empty(x.shape, dtype=wanted, device=self.torch_device).copy_(x)
        return self.to_dlpack(x)

    def allocate(self, dtype: Dtype, shape: Shape) -> tuple[Any, Any]:
        result = self.library.empty(shape, dtype=self.dtypes[dtype], device=self.torch_device)
        return result, self.to_dlpack(result)

    def shortcut(self, plan: _core.SpmvPlan, dtype: Dtype, rows: int, cols: int) -> Callable[[Any], Any]:
        execute, ours, theirs, number = plan.execute_at, TO_CORE[dtype], self.dtypes[dtype], self.number
        device, strided = self.torch_device, self.library.strided

        def multiply(x: Any) -> Any:
            if x.dtype is not theirs or x.shape != (cols,) or x.device != device or x.layout is not strided:
                return None
            if x.requires_grad or x.is_neg() or not x.is_contiguous() or (at := x.data_ptr()) % ALIGNMENT:
                return None
            y = x.new_empty(rows)
            execute(ours, at, cols, y.data_ptr(), rows, self.raw_stream(number), None)
            return y

        return multiply


class CuPy(Cuda):
    def __init__(self, library: Any, number: int) -> None:
        super().__init__(library, number)
        self.current_device = library.cuda.runtime.getDevice
        self.is_only_device = library.cuda.runtime.getDeviceCount() == 1
        self.current_stream = library.cuda.get_current_stream

    def to_numpy(self, x: Any) -> Any:
        return x.get()

    def stream(self) -> tuple[int, Any]:
        if not self.is_only_device and self.current_device() != self.number:
            invalid(f"the array is on cuda device {self.number}, which is not CuPy's current device")
        stream = self.current_stream()
        # That handle names another stream in each thread. The legacy stream is in order with them all.
        return (0, None) if (handle := stream.ptr) <= PER_THREAD_STREAM else (handle, stream)

    def capsule(self, x: Any, dtype: Dtype) -> Any:
        if x.dtype != dtype or not x.flags.c_contiguous or x.data.ptr % ALIGNMENT:
            x = x.astype(dtype, order="C")
        return x.__dlpack__(stream=-1)

    def allocate(self, dtype: Dtype, shape: Shape) -> tuple[Any, Any]:
        result = self.library.empty(shape, dtype)
        return result, result.__dlpack__(stream=-1)

    def shortcut(self, plan: _core.SpmvPlan, dtype: Dtype, rows: int, cols: int) -> Callable[[Any], Any]:
        execute, ours, empty = plan.execute_at, TO_CORE[dtype], self.library.ndarray
        shape, strides, result_shape = (cols,), (dtype.itemsize,), (rows,)

        def multiply(x: Any) -> Any:
            memory = x.data
            if x.dtype != dtype or x.shape != shape or x.strides != strides:
                return None
            if memory.device_id != self.number or (at := memory.ptr) % ALIGNMENT:
                return None
            stream, owner = self.stream()
            y = empty(result_shape, dtype)
            execute(ours, at, cols, y.data.ptr, rows, stream, owner)
            return y

        return multiply


class ArrayApi(Cuda):
    """JAX, or any library that does not say which stream it is on. It may free an input as soon as a call returns, and
    read a result on any stream, so each call waits."""

    def capsule(self, x: Any, dtype: Dtype) -> Any:
        return (x if x.dtype == dtype else self.library.astype(x, dtype)).__dlpack__(stream=LEGACY_STREAM)

    def compute(self, device: _core.Device, dtype: Dtype, shape: Shape, fill: Callable[..., Any], *inputs: Any) -> Any:
        self.check(device)
        output = _core.empty(device, TO_CORE[dtype], math.prod(shape))
        self.run(fill, *inputs, output)
        return self.share(output, shape)

    def run(self, call: Callable[..., T], *arguments: Any) -> T:
        try:
            return super().run(call, *arguments)
        finally:
            self.opened.synchronize()
