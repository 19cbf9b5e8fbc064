"""A matrix on the device, with the plans and other forms of it that have been needed.

Its pattern never changes. Its values do only if it is `mutable`, as it is once it shares them with another library,
whose place it then has. Nothing that was computed from such values is kept.
"""

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._devices import describe
from ._dtypes import FROM_CORE, TO_CORE, Dtype, real
from ._errors import invalid, misshapen
from ._host import HOST, Place, Shape, T
from ._places import locate

CSR, CSC, COO = _core.Format.csr, _core.Format.csc, _core.Format.coo


def _swap_coordinates(a: _core.Matrix) -> _core.Matrix:
    rows, cols = a.describe()[3]
    return _core.Matrix(COO, cols, rows, a.minor(), a.major(), a.values())


class Stored:
    def __init__(self, core: _core.Matrix, place: Place) -> None:
        self.core, self.place, self.mutable = core, place, place.on_device
        self.device, self.format, dtype, self.shape = core.describe()
        self.dtype = FROM_CORE[dtype]
        self._forms: dict[tuple[_core.Format, Dtype], Stored] = {}
        self._workspaces: dict[Dtype, Stored] = {}
        self._transposed: Stored | None = None
        self._transpose_of: weakref.ref[Stored] | None = None
        self._spmv: _core.SpmvPlan | None = None
        self.shortcuts: dict[type, Callable[[Any], Any]] = {}
        self._spmm: tuple[int, bool, _core.SpmmPlan] | None = None

    def share_with(self, place: Place) -> None:
        if place is not self.place:
            self.place, self.mutable = place, place.on_device
            self._forms.clear()
            self.shortcuts.clear()
            for view in (self._transposed, self._transpose_of and self._transpose_of()):
                if view:
                    view.share_with(place)

    def derive(self, call: Callable[..., _core.Matrix], *arguments: Any) -> "Stored":
        """The matrix that `call(core, *arguments)` makes."""
        return Stored(self.place.run(call, self.core, *arguments), self.place)

    def combine(self, other: "Stored", call: Callable[..., _core.Matrix], *arguments: Any) -> "Stored":
        """The matrix that `call(core, other's core, *arguments)` makes."""
        if other.device is not self.device:
            one, two = describe(self.device), describe(other.device)
            invalid(f"the matrices are on {one.backend} device {one.number} and {two.backend} device {two.number}")
        if other.place is self.place or not other.place.on_device:
            return self.derive(call, other.core, *arguments)
        return Stored(other.place.run(self.place.run, call, self.core, other.core, *arguments), other.place)

    def compute(self, place: Place, dtype: Dtype, shape: Shape, fill: Callable[..., Any], *inputs: Any) -> Any:
        """As Place.compute, where `fill` also reads this matrix."""
        if self.place is place or not self.place.on_device:
            return place.compute(self.device, dtype, shape, fill, *inputs)
        return place.compute(self.device, dtype, shape, self.place.run, fill, *inputs)

    def run(self, call: Callable[..., T], *arguments: Any) -> T:
        return self.place.run(call, *arguments)

    def with_values(self, place: Place, values: _core.Array) -> "Stored":
        """The same pattern, with values that `place` has lent."""
        core = place.run(self.place.run, self.core.with_values, values)
        return Stored(core, place if place.on_device else self.place)

    def copy(self, dtype: Dtype | None = None) -> "Stored":
        """The same entries in the same order, with values of its own."""
        dtype, ours = dtype or self.dtype, self.core.values()
        if dtype != self.dtype and dtype.kind != "f":
            # The library converts only to floats.
            return self.with_values(HOST, HOST.lend(self.device, self.run(HOST.copy_of, ours), dtype))
        values = _core.empty(self.device, TO_CORE[dtype], ours.length)
        self.run(ours.copy_to if dtype == self.dtype else ours.convert_to, values)
        return self.with_values(HOST, values)

    def workspace(self, dtype: Dtype) -> "Stored":
        """A copy, with plans of its own, whose values may be overwritten by whoever has the turn at the device."""
        if dtype not in self._workspaces:
            made = self.copy(dtype)
            made.mutable = True
            self._workspaces[dtype] = made
        return self._workspaces[dtype]

    def form(self, format: _core.Format, dtype: Dtype) -> "Stored":
        """The matrix in a format and type, for reading now."""
        if format is self.format and dtype == self.dtype:
            return self
        form = self._forms.get((format, dtype))
        if form is None:
            form = self if dtype == self.dtype else self.copy(dtype)
            form = form if format is self.format else form.derive(_core.Matrix.convert, format)
            if not self.mutable:
                self._forms[format, dtype] = form
        return form

    def compressed(self, dtype: Dtype) -> "Stored":
        return self.form(CSR if self.format is COO else self.format, dtype)

    def transposed(self) -> "Stored":
        """The transpose, over the same arrays."""
        if self._transposed is None:
            view = self.derive(_swap_coordinates if self.format is COO else _core.Matrix.transposed_view)
            view.mutable, view._transpose_of = self.mutable, weakref.ref(self)
            self._transposed = view
        return self._transposed

    def spmv(self) -> _core.SpmvPlan:
        if self._spmv is None:
            self._spmv = self.run(_core.SpmvPlan, self.core)
        return self._spmv

    def spmm(self, columns: int, by_columns: bool) -> Callable[[_core.Array, _core.Array], None]:
        latest = self._spmm
        if latest is None or latest[:2] != (columns, by_columns):
            latest = self._spmm = (columns, by_columns, self.run(_core.SpmmPlan, self.core, columns, by_columns))
        return latest[2].execute

    def times(self, x: Any, transposed: bool = False) -> Any:
        """The product with a dense vector or matrix. With `transposed`, x and the result are both transposed."""
        shortcut = self.shortcuts.get(type(x))
        if shortcut and (y := shortcut(x)) is not None:
            return y
        place, x = locate(x)
        rows, cols = self.shape
        shape = x.shape
        if len(shape) not in (1, 2) or shape[-1 if transposed else 0] != cols:
            operands = (tuple(shape), (cols, rows)) if transposed else (self.shape, tuple(shape))
            misshapen("matmul: dimension mismatch between shapes {} and {}".format(*operands))
        dtype = real(self.dtype, place.dtype(x))
        # In another format each product first gathers the values, which is wasted if they cannot have changed.
        a = self.form(self.format if self.mutable else CSR, dtype)
        if len(shape) == 1:
            y = a.compute(place, dtype, (rows,), a.spmv().execute, place.lend(self.device, x, dtype))
            lasts = not self.mutable or (a is self and place is self.place)
            if lasts and (shortcut := place.shortcut(a.spmv(), dtype, rows, cols)):
                self.shortcuts[type(x)] = shortcut
            return y
        columns = shape[0 if transposed else 1]
        shape = (columns, rows) if transposed else (rows, columns)
        fill = a.spmm(columns, transposed) if columns else lambda x, y: None
        return a.compute(place, dtype, shape, fill, place.lend(self.device, x, dtype))

    def read(self) -> tuple[Any, Any, Any]:
        """The major indices, the minor indices and the values, in NumPy's arrays."""
        core = self.core
        major, minor, values = (self.run(HOST.copy_of, array) for array in (core.major(), core.minor(), core.values()))
        return major, minor, values


def upload_indices(device: _core.Device, indices: Any) -> _core.Array:
    return _core.upload(device, np.ascontiguousarray(indices, np.int32))
