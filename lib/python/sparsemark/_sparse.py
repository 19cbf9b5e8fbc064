"""The sparse arrays, with SciPy's operators."""

import importlib
import math
import operator
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import numpy as np
import scipy.sparse

from . import _arithmetic as arithmetic
from . import _core
from ._construct import as_size, from_dense, from_sparse, from_tuple, is_sparse, lend_values
from ._devices import DeviceInfo, describe
from ._dtypes import Dtype, real, requested
from ._errors import invalid, misshapen, unsupported
from ._indexing import extract
from ._places import library_place, locate
from ._stored import COO, CSC, CSR, Stored

S = TypeVar("S", bound="sparray")


def stored_of(a: Any, device: _core.Device | None = None, dtype: Dtype | None = None) -> Stored:
    """Any matrix, in whichever format is nearest. One from the host goes to `device`."""
    if isinstance(a, sparray):
        return a._stored
    return from_sparse(a, dtype, device) if is_sparse(a) else from_dense(a, dtype, device)


def wrap(stored: Stored) -> "sparray":
    made = object.__new__(_CLASSES[stored.format])
    made._stored = stored
    return made


class sparray:
    """What `csr_array`, `csc_array` and `coo_array` share. Each is a matrix on the GPU, made as SciPy's is, from

    - a sparse matrix of this package, SciPy, CuPy or PyTorch, in any format, or a dense one;
    - a shape, or `(data, (row, col))`, or for CSR and CSC `(data, indices, indptr)`.

    Arrays in CUDA's memory are shared unless `copy` is set. Values are float32, float64, int32 or uint32; other
    integers and booleans become float64.
    """

    __slots__ = ("__weakref__", "_stored")
    _format: ClassVar[_core.Format]
    _stored: Stored

    # Above those of NumPy's and CuPy's arrays, which then leave `x @ A` to ours.
    __array_priority__ = 102
    __hash__ = None  # type: ignore[assignment]
    ndim = 2

    def __init__(self, arg1: Any, shape: Any = None, dtype: Any = None, copy: bool = False) -> None:
        wanted = None if dtype is None else requested(dtype)
        if isinstance(arg1, tuple):
            stored = from_tuple(self._format, arg1, shape, wanted)
        else:
            stored = stored_of(arg1, None, wanted)
        if shape is not None and as_size(shape) != stored.shape:
            misshapen(f"the shape is given as {tuple(shape)}, but the matrix has {stored.shape}")
        if wanted not in (None, stored.dtype):
            stored = stored.copy(wanted)
        if stored.format is not self._format:
            stored = stored.derive(_core.Matrix.convert, self._format)
        self._stored = stored.copy() if copy else stored

    @property
    def shape(self) -> tuple[int, int]:
        return self._stored.shape

    @property
    def dtype(self) -> Dtype:
        return self._stored.dtype

    @property
    def format(self) -> str:
        return self._format.name

    @property
    def nnz(self) -> int:
        """The number of stored entries, zeros and duplicates included."""
        return self._stored.core.nnz

    size = nnz

    @property
    def device(self) -> DeviceInfo:
        return describe(self._stored.device)

    @property
    def has_canonical_format(self) -> bool:
        """False only for a `coo_array` that is out of order or has duplicates."""
        return self._stored.core.canonical

    @property
    def data(self) -> Any:
        """The values: a view if a library on CUDA shares them, and otherwise a read-only copy. Assign to replace."""
        return self._view(self._stored.core.values())

    @data.setter
    def data(self, values: Any) -> None:
        place, values = locate(values)
        if tuple(values.shape) != (self.nnz,):
            misshapen(f"data has the shape {tuple(values.shape)}, but the matrix has {self.nnz} entries")
        self._stored = self._stored.with_values(place, lend_values(self._stored.device, place, values, None))

    def _view(self, array: _core.Array) -> Any:
        return self._stored.place.view_of(array)

    def __repr__(self) -> str:
        entries = f"{self.nnz} stored element{'' if self.nnz == 1 else 's'}"
        return (
            f"<{self.format}_array of dtype '{self.dtype}' with {entries} and shape {self.shape} on {self.device.name}>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.to_scipy(),)

    def _assemble(self, module: Any, suffix: str, major: Any, minor: Any, values: Any) -> Any:
        parts = (values, (major, minor)) if self._format is COO else (values, minor, major)
        return getattr(module, f"{self.format}_{suffix}")(parts, shape=self.shape)

    def _shared_with(self, library: str) -> tuple[Any, Any, Any]:
        stored = self._stored
        place = library_place(library, stored.device)
        stored.run(stored.share_with, place)
        return (
            place.view_of(stored.core.major()),
            place.view_of(stored.core.minor()),
            place.view_of(stored.core.values()),
        )

    def to_scipy(self) -> Any:
        """A copy, as SciPy's sparse array of this format."""
        return self._assemble(scipy.sparse, "array", *self._stored.read())

    def to_cupy(self) -> Any:
        """CuPy's sparse matrix of this format, over the same memory. It needs the CUDA backend."""
        if self._stored.device.backend is not _core.Backend.cuda:
            unsupported("CuPy cannot share the memory of a matrix on Vulkan: use to_scipy()")
        return self._assemble(importlib.import_module("cupyx.scipy.sparse"), "matrix", *self._shared_with("cupy"))

    def to_torch(self) -> Any:
        """PyTorch's sparse tensor of this format: over the same memory where both use CUDA, else a copy on the CPU."""
        torch = importlib.import_module("torch")
        if self._stored.device.backend is _core.Backend.cuda and torch.cuda.is_available():
            major, minor, values = self._shared_with("torch")
        else:
            major, minor, values = map(torch.from_numpy, self._stored.read())
        if self._format is COO:
            return torch.sparse_coo_tensor(torch.stack((major, minor)), values, self.shape, check_invariants=False)
        return getattr(torch, f"sparse_{self.format}_tensor")(major, minor, values, self.shape, check_invariants=False)

    def toarray(self, order: str | None = None, out: Any = None) -> Any:
        """The dense matrix, in a NumPy array."""
        return self.to_scipy().toarray(order, out)

    todense = toarray

    def copy(self: S) -> S:
        return type(self)(self, copy=True)

    __copy__ = copy

    def astype(self: S, dtype: Any, casting: Any = "unsafe", copy: bool = True) -> S:
        if not np.can_cast(self.dtype, dtype, casting):
            unsupported(f"{self.dtype} cannot be cast to {np.dtype(dtype)} under the rule {casting!r}")
        if requested(dtype) == self.dtype:
            return self.copy() if copy else self
        return type(self)(self, dtype=dtype)

    def asformat(self, format: str | None, copy: bool = False) -> "sparray":
        if format not in (None, "csr", "csc", "coo"):
            unsupported(f"the format {format!r} is not supported: use csr, csc or coo, or to_scipy()")
        if format in (None, self.format):
            return self.copy() if copy else self
        return _CLASSES[_core.Format[format]](self)

    def tocsr(self, copy: bool = False) -> "csr_array":
        return self if isinstance(self, csr_array) and not copy else csr_array(self, copy=copy)

    def tocsc(self, copy: bool = False) -> "csc_array":
        return self if isinstance(self, csc_array) and not copy else csc_array(self, copy=copy)

    def tocoo(self, copy: bool = False) -> "coo_array":
        return self if isinstance(self, coo_array) and not copy else coo_array(self, copy=copy)

    def transpose(self, axes: Any = None, copy: bool = False) -> "sparray":
        """The transpose, over the same arrays, so that CSR becomes CSC."""
        if axes is not None and axes != (1, 0):
            invalid("a sparse array can only swap its two axes: the 'axes' parameter must be None or (1, 0)")
        stored = self._stored.transposed()
        return wrap(stored.copy() if copy else stored)

    @property
    def T(self) -> "sparray":
        return self.transpose()

    mT = T

    def conjugate(self: S, copy: bool = True) -> S:
        return self.copy() if copy else self

    conj = conjugate

    def sum_duplicates(self) -> None:
        """Sorts a `coo_array`'s entries and sums its duplicates. The other formats never have any."""
        if not self.has_canonical_format:
            self._stored = self._stored.derive(_core.Matrix.convert, self._format)

    def eliminate_zeros(self) -> None:
        """Removes the stored zeros, which arithmetic keeps."""
        self._stored = self._stored.derive(_core.Matrix.drop_zeros)

    def count_nonzero(self) -> int:
        return self._stored.derive(_core.Matrix.drop_zeros).core.nnz

    def diagonal(self, k: int = 0) -> Any:
        return arithmetic.diagonal(self._stored, k)

    def trace(self, offset: int = 0) -> Any:
        return self.diagonal(offset).sum()

    def sum(self, axis: int | None = None, dtype: Any = None, out: Any = None) -> Any:
        if out is not None:
            unsupported("`out` is not supported")
        return arithmetic.total(self._stored, axis, real(self.dtype if dtype is None else requested(dtype)))

    def mean(self, axis: int | None = None, dtype: Any = None, out: Any = None) -> Any:
        return self.sum(axis, dtype, out) / (math.prod(self.shape) if axis is None else self.shape[axis])

    def nonzero(self) -> tuple[Any, Any]:
        """The rows and the columns of the entries that are not zero, in NumPy's arrays."""
        rows, cols, _ = self._stored.form(COO, self.dtype).derive(_core.Matrix.drop_zeros).read()
        return rows, cols

    def __getitem__(self, key: Any) -> Any:
        """An entry, or the submatrix that slices, one list of indices, a mask or `numpy.ix_` selects."""
        found = extract(self._stored, key)
        return wrap(found) if isinstance(found, Stored) else found

    def __setitem__(self, key: Any, value: Any) -> None:
        unsupported("entries cannot be assigned: replace `data`, or add a matrix")

    def __bool__(self) -> bool:
        if self.shape != (1, 1):
            invalid("the truth value of an array with more than one element is ambiguous")
        return self.count_nonzero() > 0

    def __eq__(self, other: object) -> Any:
        unsupported("comparisons give boolean matrices, which are not supported: use (A - B).count_nonzero()")

    def __iter__(self) -> Any:
        unsupported("rows of one dimension are not supported: take A[[i], :], or use to_scipy()")

    def _sparse_operand(self, other: Any) -> Stored | None:
        if isinstance(other, sparray):
            return other._stored
        return from_sparse(other, None, self._stored.device) if is_sparse(other) else None

    def _add(self, other: Any, op: Callable[[Any, Any], Any], swapped: bool) -> Any:
        b = self._sparse_operand(other)
        if b is not None:
            merge_op = _core.MergeOp.add if op is operator.add else _core.MergeOp.sub
            return wrap(arithmetic.merge(*((b, self._stored) if swapped else (self._stored, b)), merge_op))
        if arithmetic.is_scalar(other):
            if other != 0:
                unsupported("adding a scalar other than 0 to a sparse array is not supported")
            return -self if swapped and op is operator.sub else self.copy()
        if not arithmetic.is_dense(other):
            return NotImplemented
        dense = np.broadcast_to(other, self.shape)
        return op(dense, self.toarray()) if swapped else op(self.toarray(), dense)

    def __add__(self, other: Any) -> Any:
        return self._add(other, operator.add, False)

    def __radd__(self, other: Any) -> Any:
        return self._add(other, operator.add, True)

    def __sub__(self, other: Any) -> Any:
        return self._add(other, operator.sub, False)

    def __rsub__(self, other: Any) -> Any:
        return self._add(other, operator.sub, True)

    def __neg__(self) -> "sparray":
        return wrap(arithmetic.scale(self._stored, -1))

    def __mul__(self, other: Any) -> Any:
        b = self._sparse_operand(other)
        if b is not None:
            return wrap(arithmetic.merge(self._stored, b, _core.MergeOp.mul))
        if arithmetic.is_scalar(other):
            return wrap(arithmetic.scale(self._stored, other))
        return wrap(arithmetic.times_dense(self._stored, other)) if arithmetic.is_dense(other) else NotImplemented

    __rmul__ = __mul__

    def multiply(self, other: Any) -> Any:
        """The product entry by entry, with a matrix, a scalar, or a dense row or column."""
        return self * other

    def __truediv__(self, other: Any) -> Any:
        if self._sparse_operand(other) is not None:
            unsupported("dividing by a sparse matrix is not supported: the result is dense, with NaN in every gap")
        if arithmetic.is_scalar(other):
            return wrap(arithmetic.scale(self._stored, other, divide=True))
        if not arithmetic.is_dense(other):
            return NotImplemented
        return self * (1.0 / (np.asarray(other) if isinstance(other, list | tuple) else other))

    def __imul__(self, other: Any) -> Any:
        if not arithmetic.is_scalar(other):
            return NotImplemented
        self._stored = arithmetic.scale(self._stored, other)
        return self

    def __itruediv__(self, other: Any) -> Any:
        if not arithmetic.is_scalar(other):
            return NotImplemented
        self._stored = arithmetic.scale(self._stored, other, divide=True)
        return self

    def _product(self, other: Any, swapped: bool) -> Any:
        b = self._sparse_operand(other)
        if b is not None:
            return wrap(arithmetic.product(*((b, self._stored) if swapped else (self._stored, b))))
        if arithmetic.is_scalar(other):
            invalid("Scalar operands are not allowed with @: use *")
        if not arithmetic.is_dense(other):
            return NotImplemented
        return self._stored.transposed().times(other, True) if swapped else self._stored.times(other)

    def __matmul__(self, other: Any) -> Any:
        shortcut = self._stored.shortcuts.get(type(other))
        if shortcut and (product := shortcut(other)) is not None:
            return product
        if getattr(other, "ndim", 0) == 1 and not is_sparse(other):
            return self._stored.times(other)
        return self._product(other, False)

    def __rmatmul__(self, other: Any) -> Any:
        return self._product(other, True)

    def dot(self, other: Any) -> Any:
        return self * other if arithmetic.is_scalar(other) else self @ other

    def matvec(self, x: Any) -> Any:
        """A @ x. With `rmatvec`, this lets SciPy's solvers and `aslinearoperator` take the matrix."""
        return self._stored.times(x)

    def rmatvec(self, x: Any) -> Any:
        """A.T @ x."""
        return self._stored.transposed().times(x)

    matmat, rmatmat = matvec, rmatvec


class _compressed(sparray):
    __slots__ = ()
    has_sorted_indices = True

    @property
    def indptr(self) -> Any:
        return self._view(self._stored.core.major())

    @property
    def indices(self) -> Any:
        return self._view(self._stored.core.minor())

    def sort_indices(self) -> None:
        """Does nothing: the indices were sorted when the matrix was made."""


class csr_array(_compressed):
    """Compressed sparse rows, on the GPU. `sparray` has the constructor's forms and the methods."""

    __slots__ = ()
    _format = CSR


class csc_array(_compressed):
    """Compressed sparse columns, on the GPU. `sparray` has the constructor's forms and the methods."""

    __slots__ = ()
    _format = CSC


class coo_array(sparray):
    """Coordinates in any order, with duplicates, on the GPU. `sparray` has the constructor's forms and the methods."""

    __slots__ = ()
    _format = COO

    @property
    def row(self) -> Any:
        return self._view(self._stored.core.major())

    @property
    def col(self) -> Any:
        return self._view(self._stored.core.minor())

    @property
    def coords(self) -> tuple[Any, Any]:
        return self.row, self.col


_CLASSES: dict[_core.Format, type[sparray]] = {CSR: csr_array, CSC: csc_array, COO: coo_array}


def issparse(x: Any) -> bool:
    """Whether x is one of this package's sparse arrays."""
    return isinstance(x, sparray)


def tril(A: Any, k: int = 0, format: str | None = None) -> sparray:
    """The entries on and below diagonal k, in A's format unless another is named."""
    return wrap(stored_of(A).derive(_core.Matrix.tril, k)).asformat(format)


def triu(A: Any, k: int = 0, format: str | None = None) -> sparray:
    """The entries on and above diagonal k, in A's format unless another is named."""
    return wrap(stored_of(A).derive(_core.Matrix.triu, k)).asformat(format)
