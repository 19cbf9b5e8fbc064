"""One iterative solve: SciPy's kinds of operand, as the library's matrices and callbacks."""

import numbers
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator

from .. import _core
from .._dtypes import TO_CORE, Dtype, real
from .._errors import invalid, misshapen, unsupported
from .._host import HOST, Place
from .._places import locate
from .._sparse import sparray, stored_of
from .._stored import CSR, Stored
from ._systems import Inverse, Step, square

Monitor = Callable[[int, float, _core.Array], object]

# The most iterations that the library can be asked for.
UNLIMITED = 2**62


class Outcome(NamedTuple):
    status: str
    message: str
    iterations: int
    residual: float


def is_operator(a: Any) -> bool:
    return hasattr(a, "matvec") and not isinstance(a, sparray)


def check_tolerance(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real) or not float(value) >= 0:
        invalid(f"{name} is {value!r}, but must be a real number of at least 0")
    return min(float(value), sys.float_info.max)


class System:
    """A x = b, on one device and in one type."""

    def __init__(self, A: Any, b: Any) -> None:
        self.place, b = locate(b)
        self.operator = A
        self.matrix: Stored | None = None
        if is_operator(A):
            shape = tuple(A.shape)
            if len(shape) != 2 or shape[0] != shape[1]:
                misshapen(f"can only solve with square matrices, and this has the shape {shape}")
            dtype = getattr(A, "dtype", None)
            self.dtype = real(self.place.dtype(b) if dtype is None else np.dtype(dtype), self.place.dtype(b))
            self.device, self.n = self.place.device(), shape[0]
        else:
            a = square(A, self.place)
            self.dtype = real(a.dtype, self.place.dtype(b))
            self.matrix = a.form(CSR, self.dtype)
            self.device, self.n = a.device, a.shape[0]
        self.b = self.lend("b", b)

    def lend(self, name: str, vector: Any) -> _core.Array:
        place, vector = locate(vector)
        if tuple(vector.shape) not in ((self.n,), (self.n, 1)):
            misshapen(f"the shapes of A {(self.n, self.n)} and {name} {tuple(vector.shape)} are incompatible")
        real(self.dtype, place.dtype(vector))
        lent = place.lend(self.device, vector, self.dtype)
        if not place.on_device or (place is self.place and name == "b"):
            return lent
        copy = _core.empty(self.device, lent.dtype, self.n)
        place.run(lent.copy_to, copy)
        return copy

    def step(self, name: str, operator: Any) -> Step:
        """y = operator x. A function of the caller's gets an array that it may keep: NumPy's if it is SciPy's."""
        if not is_operator(operator):
            matrix = stored_of(operator, self.device)
            self._check_shape(name, matrix.shape)
            matrix = matrix.form(CSR, self.dtype)
            product = matrix.spmv().execute
            return lambda x, y: matrix.run(product, x, y)
        self._check_shape(name, tuple(operator.shape))
        if isinstance(operator, Inverse) and operator._a.device is self.device:
            return (
                operator._apply if operator.dtype == self.dtype else self._converting(operator._apply, operator.dtype)
            )
        place: Place = HOST if isinstance(operator, LinearOperator) else self.place
        return lambda x, y: self.lend(f"{name} @ x", operator.matvec(place.copy_of(x))).copy_to(y)

    def _check_shape(self, name: str, shape: tuple[int, ...]) -> None:
        if shape != (self.n, self.n):
            misshapen(f"the shapes of A {(self.n, self.n)} and {name} {shape} are incompatible")

    def _converting(self, step: Step, dtype: Dtype) -> Step:
        before, after = (_core.empty(self.device, TO_CORE[dtype], self.n) for _ in range(2))

        def converted(x: _core.Array, y: _core.Array) -> None:
            x.convert_to(before)
            step(before, after)
            after.convert_to(y)

        return converted

    def _preconditioner(self, M: Any) -> _core.PreconditionerKind | Step | None:
        if not isinstance(M, str):
            return None if M is None else self.step("M", M)
        if M not in _core.PreconditionerKind.__members__:
            invalid(f"M is {M!r}, but the preconditioners are {', '.join(_core.PreconditionerKind.__members__)}")
        if self.matrix is None:
            unsupported(f"the preconditioner {M!r} needs A's entries, and A is an operator")
        return _core.PreconditionerKind[M]

    def _guess(self, x0: Any, m: _core.PreconditionerKind | Step | None) -> _core.Array | None:
        if not isinstance(x0, str):
            return None if x0 is None else self.lend("x0", x0)
        if x0 != "Mb" or isinstance(m, _core.PreconditionerKind):
            invalid("x0 may be a vector, None, or 'Mb' where M is not given by name")
        guess = _core.empty(self.device, TO_CORE[self.dtype], self.n)
        self.place.run(m or _core.Array.copy_to, self.b, guess)
        return guess

    def solve(
        self,
        method: _core.Method,
        x0: Any,
        M: Any,
        tolerances: tuple[Any, Any],
        iterations: int,
        monitor: Monitor | None,
        restart: int = 0,
    ) -> tuple[Any, Outcome]:
        relative, absolute = map(check_tolerance, ("rtol", "atol"), tolerances)
        a = self.matrix.core if self.matrix else self.step("A", self.operator)
        m = self._preconditioner(M)
        guess = self._guess(x0, m)
        limit = min(iterations, UNLIMITED)
        outcomes = []

        def iterate(x: _core.Array) -> None:
            outcomes.append(_core.krylov(method, a, m, monitor, relative, absolute, limit, restart, self.b, guess, x))

        if self.matrix:
            x = self.matrix.compute(self.place, self.dtype, (self.n,), iterate)
        else:
            x = self.place.compute(self.device, self.dtype, (self.n,), iterate)
        return x, Outcome(*outcomes[0])
