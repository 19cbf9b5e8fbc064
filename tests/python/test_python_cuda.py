"""CUDA's memory and streams, shared with CuPy, PyTorch and JAX. Each test needs its library on a CUDA device."""

import gc
from types import SimpleNamespace

import numpy as np
import pytest

import sparsemark as sm
from python_support import assert_same, assert_solves, poisson, skip_without

A = poisson(40)
X = np.arange(1600.0)


@pytest.fixture(params=["cupy", "torch"], ids="{}_cuda".format)
def library(request):
    skip_without("cuda").use_device("cuda")
    module = pytest.importorskip(request.param)
    if request.param == "cupy":
        return SimpleNamespace(
            array=module.asarray,
            to_numpy=module.asnumpy,
            address=lambda x: x.data.ptr,
            stream=lambda: module.cuda.Stream(non_blocking=True),
            export=lambda a: a.to_cupy(),
        )
    if not module.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return SimpleNamespace(
        array=lambda x: module.tensor(x, device="cuda"),
        to_numpy=lambda x: x.cpu().numpy(),
        address=lambda x: x.data_ptr(),
        stream=lambda: module.cuda.stream(module.cuda.Stream()),
        export=lambda a: a.to_torch(),
    )


def shared(library):
    parts = tuple(library.array(part) for part in (A.data, A.indices.astype(np.int32), A.indptr.astype(np.int32)))
    return sm.csr_array(parts, shape=A.shape), parts


def test_a_matrix_is_shared_both_ways(library):
    a, parts = shared(library)
    assert [library.address(part) for part in (a.data, a.indices, a.indptr)] == list(map(library.address, parts))
    assert_same(sm.linalg.spsolve_triangular(a.T, X), sm.linalg.spsolve_triangular(A.T, X))
    parts[0][...] *= 2
    assert_same(library.to_numpy(a @ library.array(X)), 2 * A @ X)
    assert_same(sm.linalg.spsolve_triangular(a.T, X), sm.linalg.spsolve_triangular(2 * A.T, X))
    total = sm.csr_array(A) + A
    exported = library.export(total)
    assert library.address(sm.csr_array(exported).data) == library.address(total.data)
    assert_same(library.to_numpy(exported @ library.array(X)), 2 * A @ X)


def test_memory_lives_as_long_as_it_is_used(library):
    a, parts = shared(library)
    doubled, view = 2 * a.T, (a + a).data
    del a, parts
    gc.collect()
    others = [library.array(np.full(A.nnz, -1, dtype)) for dtype in (np.int32, np.int64) * 8]
    others += [sm.csr_array(-A) for _ in range(8)]
    assert_same(doubled @ X, 2 * A.T @ X)
    assert_same(library.to_numpy(view), 2 * A.data)


def test_operands_that_cannot_be_borrowed_are_copied(library):
    a, long = sm.csr_array(A), np.arange(3200.0)
    for key in (np.s_[1:1601], np.s_[::2]):
        assert_same(library.to_numpy(a @ library.array(long)[key]), A @ long[key])
    assert_same(library.to_numpy(a @ library.array(X.astype(np.float32))), A @ X)


def test_a_repeated_product_takes_any_operand_and_sees_new_values(library):
    a, long = sm.csr_array(A), np.arange(3200.0)
    for key in (np.s_[:1600], np.s_[2:1602], np.s_[1:1601], np.s_[::2]):
        assert_same(library.to_numpy(a @ library.array(long)[key]), A @ long[key])
    for x in (X.astype(np.float32), X.astype(np.int64), long.reshape(1600, 2)):
        assert_same(library.to_numpy(a @ library.array(x)), A @ x)
    with pytest.raises(ValueError, match="dimension mismatch"):
        a @ library.array(long)
    for matrix, parts in (shared(library), (a, None)):
        for single in (matrix, matrix.astype(np.float32)):
            single @ library.array(X)
            values = parts[0] if parts and single is matrix else sm.csr_array(library.export(single)).data
            values *= 2
            assert_same(library.to_numpy(single @ library.array(X)), 2 * A @ X)
            values /= 2


def test_work_keeps_its_place_on_the_caller_s_stream(library):
    """The additions are still queued when the product is called."""
    a = sm.csr_array(A)
    for _ in range(3):
        with library.stream():
            large = library.array(np.zeros(1 << 25))
            for _ in range(200):
                large += 1
            assert_same(library.to_numpy(a @ large[:1600] + 1), A @ np.full(1600, 200.0) + 1)


def test_solvers_return_the_caller_s_arrays(library):
    a, b, seen = shared(library)[0], library.array(X), []
    iterative, info = sm.linalg.cg(a, b, rtol=1e-10, M=sm.linalg.amg(a), callback=seen.append)
    assert info == 0
    for x in (iterative, seen[-1], sm.linalg.spsolve(A, b)):
        assert type(x) is type(b)
        assert_solves(A, library.to_numpy(x), X, 1e-10)


def test_jax_on_cuda():
    skip_without("cuda").use_device("cuda")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    y = sm.csr_array(A, dtype=np.float32) @ (2 * jax.numpy.asarray(X, np.float32))
    assert y.devices() == {jax.devices()[0]}
    assert_same(np.asarray(y + 1), (2 * A @ X + 1).astype(np.float32))
