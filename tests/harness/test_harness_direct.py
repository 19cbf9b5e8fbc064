"""The direct solvers and the column primitives, through the program."""

import pytest
from harness_support import cases_in, mocks, needs_mirror, needs_program, on_each_backend, sparsemark, write_matrix

pytestmark = [needs_program, on_each_backend]


def write_dense(path, rows):
    entries = [(i + 1, j + 1, value) for i, row in enumerate(rows) for j, value in enumerate(row) if value]
    write_matrix(path, (len(rows), len(rows[0])), entries)


def solution(folder, *arguments):
    lines = sparsemark(folder, "run", *arguments, "-o", "-").stdout.splitlines()
    shape, *values = (line for line in lines if not line.startswith("%"))
    return shape, [float(value) for value in values]


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_run_solves(tmp_path, dtype):
    write_dense(tmp_path / "swap.mtx", [[0, 2], [4, 0]])
    write_dense(tmp_path / "spd.mtx", [[4, 2], [2, 5]])
    write_dense(tmp_path / "b.mtx", [[8, 2], [12, -3]])
    assert solution(tmp_path, "lu", "swap.mtx", "--dtype", dtype) == ("2 1", [0.25, 0.5])
    assert solution(tmp_path, "cholesky", "spd.mtx", "b.mtx", "--dtype", dtype) == ("2 2", [1, 2, 1, -1])
    (tmp_path / "none.mtx").write_text("%%MatrixMarket matrix array real general\n2 0\n", encoding="utf-8")
    assert solution(tmp_path, "lu", "spd.mtx", "none.mtx", "--dtype", dtype) == ("2 0", [])


def test_run_chooses_the_factorisation_and_transposes(tmp_path):
    write_dense(tmp_path / "general.mtx", [[1, 3], [0, 2]])
    write_dense(tmp_path / "saddle.mtx", [[2, 0, 1], [0, 2, 1], [1, 1, 0]])
    write_dense(tmp_path / "spd.mtx", [[4, 2], [2, 5]])
    for arguments, expected in [
        (["solve", "general.mtx"], [-0.5, 0.5]),
        (["solve", "general.mtx", "--transpose"], [1, -1]),
        (["lu", "general.mtx", "--transpose"], [1, -1]),
        (["solve", "saddle.mtx"], [0.5, 0.5, 0]),
        (["ldlt", "saddle.mtx"], [0.5, 0.5, 0]),
        (["solve", "spd.mtx"], [0.1875, 0.125]),
        (["cholesky", "spd.mtx", "--transpose"], [0.1875, 0.125]),
    ]:
        assert solution(tmp_path, *arguments)[1] == pytest.approx(expected, abs=1e-15)


@pytest.mark.parametrize(
    ("op", "rows", "code", "words"),
    [
        ("lu", [[1, 2], [2, 4]], 1, "singular"),
        ("lu", [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.5, 0.7, 0.9]], 1, "singular"),
        ("cholesky", [[1, 2], [2, 1]], 1, "not positive definite"),
        ("cholesky", [[1, 0, 0], [0, -1, 0], [0, 0, 1]], 1, "row 2"),
        ("cholesky", [[2, 1], [0, 2]], 1, "symmetric"),
        ("cholesky", [[2, 9], [1, 50]], 1, "inaccurate"),
        ("solve", [[1, 2], [2, 4]], 1, "singular"),
        ("solve", [[1, 2, 0], [3, 4, 0], [0, 0, 0]], 1, "singular"),
        ("ldlt", [[2, 9], [1, 3]], 1, "symmetric"),
        ("lu", [[1, 2, 3], [4, 5, 6]], 2, "square"),
    ],
)
def test_run_refuses_and_writes_nothing(tmp_path, op, rows, code, words):
    write_dense(tmp_path / "a.mtx", rows)
    assert words in sparsemark(tmp_path, "run", op, "a.mtx", "-o", "x.mtx", code=code).stderr
    assert not (tmp_path / "x.mtx").exists()


def test_bench_times_every_phase_beside_the_peers(tmp_path, backend):
    peers = ["--peer", "klu,umfpack,cholmod", "--samples", "2", "--dtype", "f64"]
    sparsemark(tmp_path, "bench", "--dataset", "gen:grid2d:8", "--op", "direct,column", *peers)
    timed = {(case["op"], case["impl"], case["phase"]) for case in cases_in(tmp_path) if case.get("median_s")}
    for op, impl in [
        ("lu", backend),
        ("lu", "klu"),
        ("lu", "umfpack"),
        ("cholesky", backend),
        ("cholesky", "cholmod"),
    ]:
        assert {(op, impl, "total"), (op, impl, "analyse"), (op, impl, "execute")} <= timed
        assert (f"{op}_solve", impl, "total") in timed
    assert ("gather_clear", backend, "total") in timed
    [checked] = cases_in(tmp_path, op="cholesky", impl=backend, phase="execute")
    assert checked["error"] <= checked["tolerance"] == 1e-13
    assert {"factor_error", "scaled_forward_error", "pivot_growth"} <= checked["metrics"].keys()


def test_problems_without_an_ordering(tmp_path, backend):
    write_dense(tmp_path / "saddle.mtx", [[2, 0, 1], [0, 3, 1], [1, 1, 0]])
    options = ["--op", "unordered", "--peer", "umfpack", "--dtype", "f64"]
    sparsemark(tmp_path, "verify", "--dataset", "./saddle.mtx,gen:grid2d:4", *options)
    passed = cases_in(tmp_path, impl=backend, status="pass")
    assert len({case["op"] for case in passed}) == 17
    chosen = [case["algorithm"] for case in passed if case["op"] == "solve"]
    assert chosen == ["multifrontal LDLT", "multifrontal Cholesky"]
    saddle = next(case for case in passed if case["op"] == "ldlt")
    assert saddle["metrics"]["negative_eigenvalues"] == 1
    assert "inertia" not in " ".join(saddle.get("notes", []))
    assert {case["op"] for case in cases_in(tmp_path, impl="umfpack", status="pass")} == {
        "lu_unordered",
        "lu_solve_unordered",
        "solve",
    }


def test_cases_say_why_they_do_not_apply(tmp_path):
    write_dense(tmp_path / "singular.mtx", [[1, 2], [2, 4]])
    write_dense(tmp_path / "pattern.mtx", [[0, 1], [1, 0]])
    datasets = "./singular.mtx,./pattern.mtx,gen:grid2d:20"
    options = ["--op", "lu,lu_dominant", "--peer", "none", "--dtype", "f64", "--phase", "total", "--max-work", "1000"]
    sparsemark(tmp_path, "verify", "--dataset", datasets, *options)
    reasons = " ".join(case["reason"] for case in cases_in(tmp_path, op="lu", status="not_applicable"))
    assert "UMFPACK finds the matrix singular" in reasons
    assert "no values of its own" in reasons
    assert "--max-work is 1e+03" in reasons
    assert {case["op"] for case in cases_in(tmp_path, status="pass")} == {"lu_dominant"}


def test_factors_past_the_limit_are_unsupported_and_fail_no_sweep(tmp_path):
    options = ["--op", "lu_batch:total,diagonal", "--dtype", "f32", "--peer", "none", "--max-work", "1e20"]
    sparsemark(tmp_path, "verify", "--dataset", "gen:grid3d:30", *options)
    [case] = cases_in(tmp_path, op="lu_batch")
    assert case["status"] == "unsupported"
    assert "the factors would have" in case["reason"]


def test_a_peer_that_orders_for_itself_has_its_own_limit(tmp_path, backend):
    options = ["--op", "lu,cholesky", "--max-work", "1000", "--samples", "1", "--phase", "execute"]
    peer = mocks(tmp_path, "orders")[2:]
    sparsemark(tmp_path, "bench", "--dataset", "gen:grid2d:4,gen:grid2d:20,gen:grid2d:90", *options, *peer)
    for op in ["lu", "cholesky"]:
        small, medium, large = cases_in(tmp_path, op=op, impl=backend)
        assert small["status"] == "pass"
        assert "--max-work is 1e+03" in medium["reason"]
        peers_small, peers_medium, large = cases_in(tmp_path, op=op, impl="orders")
        assert peers_small["flops"] == small["flops"]
        assert peers_medium["status"] == "pass"
        assert "scaled_forward_error" in peers_medium["metrics"]
        assert "the peer's limit is 1e+06" in large["reason"]


@needs_mirror
@pytest.mark.parametrize("tier", ["portable", "polling"])
def test_zero_diagonals_of_the_collection_pass(tmp_path, tier):
    options = ["--op", "lu", "--peer", "none", "--tier", tier]
    sparsemark(tmp_path, "verify", "--dataset", "HB/west0479,Rajat/rajat19", *options)
    assert {case["status"] for case in cases_in(tmp_path, dtype="f64")} == {"pass"}
