"""Times the Python package beside CuPy, PyTorch and SciPy, and prints a table in Markdown.

    PYTHONPATH=build/python python3 scripts/bench_python.py [--program build/sparsemark] [MATRIX...]

A matrix is a .mtx file or a generator's name; the default is the set `meshes`. Each figure is the median wall-clock
time of a call whose operands are already in that library's own arrays, with a wait for the device after it. Its
result is checked first. Each library takes each matrix in a process of its own, and only SciPy's run beside others.
"""

import argparse
import importlib
import importlib.util
import inspect
import multiprocessing
import operator
import statistics
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg

import sparsemark as sm

ROOT = Path(__file__).resolve().parents[1]
LIBRARIES = ["sparsemark", "cupy", "torch", "scipy"]
OPERATIONS = ["A + B", "A @ B", "A @ x", "cg", "spsolve"]
CG_ITERATIONS = 100
# A worker inherits the operands and the imported libraries, so this process must never open a device.
FORKING = multiprocessing.get_context("fork")


class Library(NamedTuple):
    matrix: Callable[[Any], Any]
    vector: Callable[[Any], Any]
    to_numpy: Callable[[Any], Any]
    wait: Callable[[], Any]
    cg: Any
    spsolve: Any


def load(name: str) -> Library:
    if name == "scipy":
        linalg = scipy.sparse.linalg
        return Library(lambda a: a, np.asarray, np.asarray, lambda: None, linalg.cg, linalg.spsolve)
    if name == "cupy":
        cupy, sparse, linalg = map(importlib.import_module, ["cupy", "cupyx.scipy.sparse", "cupyx.scipy.sparse.linalg"])
        return Library(
            sparse.csr_matrix, cupy.asarray, cupy.asnumpy, cupy.cuda.Device().synchronize, linalg.cg, linalg.spsolve
        )
    if name == "torch":
        torch = importlib.import_module("torch")
        return Library(
            lambda a: torch.sparse_csr_tensor(a.indptr, a.indices, a.data, a.shape, device="cuda"),
            lambda x: torch.from_numpy(x).cuda(),
            lambda x: x.cpu().numpy(),
            torch.cuda.synchronize,
            None,
            getattr(torch.sparse, "spsolve", None),
        )
    on_cuda = [
        other for other in ("cupy", "torch") if sm.device().backend == "cuda" and importlib.util.find_spec(other)
    ]
    dense = load(on_cuda[0] if on_cuda else "scipy")
    return Library(sm.csr_array, dense.vector, dense.to_numpy, sm.synchronize, sm.linalg.cg, sm.linalg.spsolve)


class Problem(NamedTuple):
    """B is A with each column moved on by one. `energy` is what SciPy's CG reaches, or None if A is not symmetric."""

    a: Any
    b: Any
    x: Any
    energy: float | None


def energy_of(a: Any, x: Any, u: Any) -> float:
    """Rounding parts the iterates of two CGs, but leaves what they minimise nearly the same."""
    return float(u @ (a @ u / 2 - x))


def read(matrix: str, program: str) -> Problem:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(matrix)
        if not path.exists():
            path = Path(folder, "a.mtx")
            subprocess.run([program, "run", "canonicalize", matrix, "-o", path], check=True)
        a = scipy.sparse.csr_array(scipy.io.mmread(path), dtype=float)
    b = scipy.sparse.csr_array((a.data, (a.indices + 1) % a.shape[1], a.indptr), a.shape, copy=True).sorted_indices()
    x = np.random.default_rng(0).random(a.shape[1])
    if abs(a - a.T).max() > 1e-12 * abs(a).max():
        return Problem(a, b, x, None)
    return Problem(a, b, x, energy_of(a, x, scipy.sparse.linalg.cg(a, x, rtol=0, maxiter=CG_ITERATIONS)[0]))


def is_near(found: Any, expected: Any, scale: Any, tolerance: float) -> bool:
    return bool(np.linalg.norm(found - expected) <= tolerance * np.linalg.norm(scale))


def pose(library: Library, operation: str, problem: Problem, operands: list[Any]) -> Callable[[], Any] | str:
    """The call to time, once its result has been checked, or why there is none."""
    (a, b, x, energy), (A, B, X) = problem, operands
    call: Callable[[], Any]
    if operation == "A @ x":
        call = partial(operator.matmul, A, X)
        is_right = is_near(library.to_numpy(call()), a @ x, abs(a) @ x, 1e-12)
    elif operation in ("A + B", "A @ B"):
        adds = operation == "A + B"
        call = partial(operator.add if adds else operator.matmul, A, B)
        expected, scale = (p @ x + q @ x if adds else p @ (q @ x) for p, q in [(a, b), (abs(a), abs(b))])
        is_right = is_near(library.to_numpy(call() @ X), expected, scale, 1e-12)
    elif operation == "spsolve" and library.spsolve:
        call = partial(library.spsolve, A, X)
        found = library.to_numpy(call())
        is_right = is_near(a @ found, x, abs(a) @ abs(found), 1e-10)
    elif operation == "cg" and library.cg and energy is not None:
        # Older CuPy calls the relative tolerance `tol`.
        tolerance = "rtol" if "rtol" in inspect.signature(library.cg).parameters else "tol"
        call = partial(library.cg, A, X, **{tolerance: 0.0, "atol": 0.0, "maxiter": CG_ITERATIONS})
        is_right = is_near(energy_of(a, x, library.to_numpy(call()[0])), energy, energy, 0.05)
    else:
        return "none"
    return call if is_right else "wrong"


def measure(library: Library, call: Callable[[], Any], seconds: float) -> str:
    library.wait()
    times: list[float] = []
    while sum(times) < seconds:
        began = time.perf_counter()
        call()
        library.wait()
        times.append(time.perf_counter() - began)
    return f"{1e3 * statistics.median(times):.4g}"


def serve(name: str, operations: list[str], problem: Problem, seconds: float, pipe: Connection) -> None:
    """Sends None whenever a check has ended, and then the operation's figure."""
    library = load(name)
    operands = [library.matrix(problem.a), library.matrix(problem.b), library.vector(problem.x)]
    for operation in operations:
        try:
            call = pose(library, operation, problem, operands)
            pipe.send(None)
            pipe.send(call if isinstance(call, str) else measure(library, call, seconds))
        except Exception as error:
            pipe.send(f"{type(error).__name__}: {error}".splitlines()[0][:60].replace("|", "/"))


def column(name: str, problem: Problem, options: argparse.Namespace) -> list[str]:
    """A figure for each operation. After a call that hangs or crashes, a new process takes the rest."""
    if not importlib.util.find_spec(name):
        return ["not installed"] * len(options.operations)
    cells: list[str] = []
    while left := options.operations[len(cells) :]:
        ours, theirs = FORKING.Pipe(duplex=False)
        worker = FORKING.Process(target=serve, args=(name, left, problem, options.seconds, theirs))
        worker.start()
        theirs.close()
        try:
            while len(cells) < len(options.operations):
                if not ours.poll(options.timeout):
                    cells.append(f"not done in {options.timeout:g} s")
                    break
                cells += filter(None, [ours.recv()])
        except EOFError:
            cells.append("crashed")
        worker.kill()
        worker.join()
    return cells


def added(whole: Callable[[], Any], compiled: Callable[[], Any]) -> str:
    """The two are timed in turns, so that both meet the same load."""
    turns = [[timeit.timeit(call, sm.synchronize, number=10) for call in (whole, compiled)] for _ in range(300)]
    longer, shorter = np.median(turns, axis=0) / 10 * 1e6
    return f"{longer - shorter:.1f} µs to {shorter:.1f}"


def overhead() -> str:
    """What Python adds to a call on 4 rows: the whole, less the compiled calls that it comes to."""
    library = load("sparsemark")
    a, x, host = sm.csr_array(np.eye(4)), library.vector(np.ones(4)), np.ones(4)
    device, core, execute = a._stored.device, a._stored.core, a._stored.spmv().execute
    lent, output = (sm._core.upload(device, host) for _ in range(2))

    def multiply_on_host() -> None:
        execute(sm._core.upload(device, host), output)
        output.read_into(host)

    multiply = multiply_on_host if isinstance(x, np.ndarray) else partial(execute, lent, output)
    return (
        f"Milliseconds in f64 on {sm.device().name}; cg is {CG_ITERATIONS} iterations. "
        f"Python adds {added(partial(operator.matmul, a, x), multiply)} for A @ x with {type(x).__module__}'s arrays, "
        f"and {added(partial(operator.add, a, a), partial(core.merge, core, sm._core.MergeOp.add))} for A + B."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("matrices", nargs="*", metavar="MATRIX")
    parser.add_argument("--program", default=ROOT / "build/sparsemark", help="the program, which generates matrices")
    parser.add_argument("--libraries", nargs="+", choices=LIBRARIES, default=LIBRARIES)
    parser.add_argument("--operations", nargs="+", choices=OPERATIONS, default=OPERATIONS)
    parser.add_argument("--seconds", type=float, default=0.5, help="how long to repeat each call")
    parser.add_argument("--timeout", type=float, default=60, help="the seconds after which a figure is given up")
    options = parser.parse_args()
    lines = [] if options.matrices else (ROOT / "datasets/sets/meshes.txt").read_text().splitlines()
    matrices = options.matrices or [line for line in lines if not line.startswith("#")]
    if importlib.util.find_spec("torch"):
        importlib.import_module("torch")  # once for all workers, since it takes seconds
    with ThreadPoolExecutor() as readers:
        problems = list(readers.map(partial(read, program=options.program), matrices))

    with ProcessPoolExecutor(1, FORKING) as apart:
        print(apart.submit(overhead).result())
    print(f"\n| matrix | operation | {' | '.join(options.libraries)} |\n|{'---|' * (2 + len(options.libraries))}")
    for matrix, problem in zip(matrices, problems, strict=True):
        with ProcessPoolExecutor(1, FORKING) as beside:
            on_host = beside.submit(column, "scipy", problem, options) if "scipy" in options.libraries else None
            columns = {name: column(name, problem, options) for name in options.libraries if name != "scipy"}
            columns |= {"scipy": on_host.result()} if on_host else {}
        for row, operation in enumerate(options.operations):
            print(
                f"| {matrix} | {operation} | {' | '.join(columns[name][row] for name in options.libraries)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
