"""SpMV and the iterative solvers through the program."""

import pytest
from harness_support import MIRROR, cases_in, needs_mirror, needs_program, on_each_backend, sparsemark, write_matrix

pytestmark = [needs_program, on_each_backend]

DEFINITE = [(1, 1, 4), (1, 2, 2), (2, 1, 2), (2, 2, 3)]
SWAP = [(1, 2, 1), (2, 1, 1)]
ARRAY = "%%MatrixMarket matrix array real general\n"


def run(folder, op, *arguments, entries=DEFINITE, shape=(2, 2), code=0):
    write_matrix(folder / "a.mtx", shape, entries)
    (folder / "first.mtx").write_text(ARRAY + "2 1\n1\n0\n")
    (folder / "two.mtx").write_text(ARRAY + "2 2\n1\n0\n0\n1\n")
    return sparsemark(folder, "run", op, "a.mtx", *arguments, "-o", "-", code=code)


def column(done):
    assert done.stdout.startswith(ARRAY)
    return [float(line) for line in done.stdout.splitlines() if not line.startswith("%") and " " not in line]


def test_run_multiplies_a_rectangular_matrix(tmp_path):
    assert column(run(tmp_path, "spmv", shape=(3, 2))) == [6, 5, 0]
    assert column(run(tmp_path, "spmv", "first.mtx", "--dtype", "f32", shape=(3, 2))) == [4, 2, 0]


@pytest.mark.parametrize(
    ("arguments", "solution"),
    [
        (["cg"], [0.125, 0.25]),
        (["cg", "first.mtx", "--preconditioner", "ic0", "--max-iterations", "1"], [0.375, -0.25]),
        (["bicgstab", "--preconditioner", "jacobi"], [0.125, 0.25]),
        (["gmres", "--restart", "1", "--tolerance", "1e-14"], [0.125, 0.25]),
        (["minres", "--preconditioner", "jacobi"], [0.125, 0.25]),
        (["fgmres", "--preconditioner", "ilu0", "--restart", "2"], [0.125, 0.25]),
        (["cg", "--preconditioner", "block_jacobi", "--block-size", "2", "--max-iterations", "1"], [0.125, 0.25]),
        (["cg", "--preconditioner", "chebyshev", "--degree", "2"], [0.125, 0.25]),
        (["gmres", "--preconditioner", "ilu", "--fill-level", "0", "--multicolor"], [0.125, 0.25]),
    ],
)
def test_run_solves(tmp_path, arguments, solution):
    assert column(run(tmp_path, *arguments)) == pytest.approx(solution, abs=1e-13)


def test_run_says_how_a_solve_went(tmp_path):
    # One step from zero leaves r = (-1, 1) / 11.
    assert run(tmp_path, "cg", "--tolerance", "0.1").stderr == "cg: 1 iterations, relative residual 0.0909\n"
    assert not run(tmp_path, "spmv").stderr


def test_run_warns_where_large_rows_hide_the_others(tmp_path):
    entries = [(1, 1, 1e12), (1, 2, -1), (2, 1, -1), (2, 2, 2)]
    (tmp_path / "b.mtx").write_text(ARRAY + "2 1\n1e12\n3\n")
    hidden = run(tmp_path, "cg", "b.mtx", "--preconditioner", "jacobi", entries=entries)
    assert "warning" in hidden.stderr
    assert column(hidden) != pytest.approx([1, 2], abs=0.1)
    scaled = run(tmp_path, "cg", "b.mtx", "--preconditioner", "jacobi", "--scale-rows", entries=entries)
    assert "warning" not in scaled.stderr
    assert column(scaled) == pytest.approx([1, 2])


@needs_mirror
def test_cg_with_ic0_converges_where_the_plain_factor_breaks_down(tmp_path):
    matrix = MIRROR.resolve() / "MM/HB/bcsstk06.tar.gz"
    assert "not positive definite" in sparsemark(tmp_path, "run", "ic0", matrix, "-o", "l.mtx", code=1).stderr
    done = sparsemark(tmp_path, "run", "cg", matrix, "--preconditioner", "ic0", "-o", "x.mtx")
    assert "the preconditioner ic0 needed a relative shift of 0." in done.stderr


@pytest.mark.parametrize(
    ("arguments", "entries", "code", "words"),
    [
        (["cg", "--max-iterations", "1"], DEFINITE, 1, "ran out of iterations"),
        (["cg", "first.mtx"], SWAP, 1, "positive definite"),
        (["bicgstab", "first.mtx"], SWAP, 1, "broke down"),
        (["gmres", "--preconditioner", "jacobi"], SWAP, 1, "jacobi broke down at row 1 (counting from 1): missing"),
        (["cg", "--preconditioner", "ssor"], DEFINITE, 2, "none, jacobi, ic0, ilu0, amg"),
        (["cg", "--multicolor"], DEFINITE, 2, "the preconditioner none does not take the option multicolor"),
        (["cg", "--preconditioner", "amg", "--block-size", "3"], DEFINITE, 2, "does not divide"),
        (["cg", "--preconditioner", "amg", "--near-null", "none.mtx"], DEFINITE, 2, "none.mtx"),
        (["cg", "--preconditioner", "amg"], [(1, 1, 1), *SWAP], 1, "amg broke down at row 2"),
        (["cg", "--restart", "5"], DEFINITE, 2, "does not take"),
        (["gmres", "--restart", "1001"], DEFINITE, 2, "from 1 to 1000"),
        (["gmres", "--tolerance", "0"], DEFINITE, 2, "above 0"),
        (["spmv", "two.mtx"], DEFINITE, 2, "two.mtx has 2 columns"),
    ],
)
def test_run_says_why_it_has_no_answer(tmp_path, arguments, entries, code, words):
    done = run(tmp_path, *arguments, entries=entries, code=code)
    assert words in done.stderr
    assert not done.stdout


def test_only_a_converged_solve_passes_and_is_timed(tmp_path, backend):
    sweep = ["--dataset", "gen:trefethen:40", "--op", "spmv,cg,cg_jacobi", "--samples", "1", "--max-iterations", "15"]
    sparsemark(tmp_path, "bench", *sweep, "--peer", "suitesparse")
    assert cases_in(tmp_path, op="spmv", impl="suitesparse", phase="total", status="pass")
    (solved,) = cases_in(tmp_path, op="cg_jacobi", impl=backend, phase="execute")
    assert solved["median_s"] > 0
    assert len(solved["residuals"]) == solved["metrics"]["iterations"] + 1
    assert solved["residuals"][0] == 1
    assert solved["residuals"][-1] <= 1e-8
    assert solved["metrics"]["forward_error"] < 1e-6
    (unsolved,) = cases_in(tmp_path, op="cg", impl=backend, phase="execute")
    assert unsolved["status"] == "not_applicable"
    assert unsolved["reason"].startswith("not converged")
    assert len(unsolved["residuals"]) == 16
    assert "median_s" not in unsolved


@needs_mirror
def test_a_spike_that_rounding_moves_fails_no_solver(tmp_path):
    """From its 14th iteration, CG's residuals on this matrix depend on the order in which inner products are summed."""
    options = ["--op", "cg:total", "--dtype", "f64", "--peer", "none", "--max-iterations", "22"]
    sparsemark(tmp_path, "verify", "--dataset", "HB/bcsstk25,gen:grid2d:4", *options)
    [case] = cases_in(tmp_path, matrix="HB/bcsstk25")
    assert case["reason"].startswith("not converged")
