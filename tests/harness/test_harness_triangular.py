"""Levels, solves and incomplete factorisations through the program."""

import pytest
from harness_support import cases_in, needs_program, on_each_backend, read_results, sparsemark, write_matrix

pytestmark = [needs_program, on_each_backend]

FULL = [(1, 1, 4), (1, 2, 2), (2, 1, 2), (2, 2, 2)]


def run(folder, *arguments, entries=FULL, shape=(2, 2), code=0):
    write_matrix(folder / "a.mtx", shape, entries)
    return sparsemark(folder, "run", arguments[0], "a.mtx", *arguments[1:], "-o", "-", code=code)


def numbers(done):
    return [[float(word) for word in line.split()] for line in done.stdout.splitlines() if not line.startswith("%")]


@pytest.mark.parametrize(
    ("arguments", "kind", "lines"),
    [
        (["levels"], "array integer", [[2, 1], [0], [1]]),
        (["levels", "--upper"], "array integer", [[2, 1], [1], [0]]),
        (["trsv"], "array real", [[2, 1], [0.25], [0.25]]),
        (["trsv", "--upper", "--dtype", "f32"], "array real", [[2, 1], [0], [0.5]]),
        (["trsv", "--unit", "--tier", "portable"], "array real", [[2, 1], [1], [-1]]),
        (["ilu0"], "coordinate real", [[2, 2, 4], [1, 1, 4], [1, 2, 2], [2, 1, 0.5], [2, 2, 1]]),
        (["ilu0", "--shift", "4"], "coordinate real", [[2, 2, 4], [1, 1, 8], [1, 2, 2], [2, 1, 0.25], [2, 2, 5.5]]),
        (["ic0"], "coordinate real", [[2, 2, 3], [1, 1, 2], [2, 1, 1], [2, 2, 1]]),
    ],
)
def test_run_writes_the_answer(tmp_path, arguments, kind, lines):
    done = run(tmp_path, *arguments)
    assert done.stdout.startswith(f"%%MatrixMarket matrix {kind} general")
    assert numbers(done) == lines


def test_run_solves_for_each_column(tmp_path):
    (tmp_path / "b.mtx").write_text("%%MatrixMarket matrix array real general\n2 2\n4\n4\n8\n0\n")
    assert numbers(run(tmp_path, "trsv", "b.mtx")) == [[2, 2], [1], [1], [2], [-2]]


@pytest.mark.parametrize(
    ("op", "entries", "cause"),
    [
        ("trsv", [(1, 1, 1), (2, 2, 0)], "zero pivot"),
        ("trsv", [(1, 1, 1), (2, 1, 1)], "missing diagonal"),
        ("ilu0", [(1, 1, 1), (1, 2, 1), (2, 1, 1), (2, 2, 1)], "zero pivot"),
        ("ic0", [(1, 1, 1), (1, 2, 2), (2, 1, 2), (2, 2, 1)], "not positive definite"),
    ],
)
def test_a_breakdown_names_the_files_row(tmp_path, op, entries, cause):
    done = run(tmp_path, op, entries=entries, code=1)
    assert f"a.mtx: {op} broke down at row 2 " in done.stderr
    assert cause in done.stderr
    assert not done.stdout


def test_run_refuses_bad_usage(tmp_path):
    assert "a.mtx is 2 x 3, but ilu0 needs a square" in run(tmp_path, "ilu0", shape=(2, 3), code=2).stderr
    assert "does not take the option shift" in run(tmp_path, "trsv", "--shift", "1", code=2).stderr


def test_twins_run_where_own_values_do_not_serve(tmp_path, backend):
    write_matrix(tmp_path / "sound.mtx", (2, 2), FULL)
    write_matrix(tmp_path / "wide.mtx", (2, 3), FULL)
    write_matrix(tmp_path / "singular.mtx", (2, 2), [(1, 1, 2), (2, 1, 1)])
    write_matrix(tmp_path / "overflows.mtx", (2, 2), [(1, 1, 1e-300), (2, 1, 1e300), (2, 2, 1)])
    dataset = "sound.mtx,wide.mtx,singular.mtx,overflows.mtx"
    chosen = ["--op", "trsv,trsv_dominant", "--dtype", "f64", "--peer", "suitesparse"]
    sparsemark(tmp_path, "bench", "--dataset", dataset, *chosen, "--samples", "2", "--processes", "2")
    outcomes = {(case["matrix"], case["op"], case["status"], "median_s" in case) for case in cases_in(tmp_path)}
    assert outcomes == {
        ("sound", "trsv", "pass", True),
        ("sound", "trsv_dominant", "not_applicable", False),
        ("wide", "trsv", "not_applicable", False),
        ("wide", "trsv_dominant", "not_applicable", False),
        ("singular", "trsv", "pass", False),
        ("singular", "trsv_dominant", "pass", True),
        ("overflows", "trsv", "pass", True),
        ("overflows", "trsv_dominant", "pass", True),
    }
    assert {case["metrics"]["breakdown_row"] for case in cases_in(tmp_path, matrix="singular", op="trsv")} == {1}
    assert {case["metrics"]["nonfinite"] for case in cases_in(tmp_path, matrix="overflows", op="trsv")} == {1}

    (case,) = cases_in(tmp_path, matrix="sound", op="trsv", impl=backend, phase="execute")
    handover = read_results(tmp_path)["environment"]["devices"][backend]["handover_s"]
    assert case["metrics"]["levels"] == case["handovers"] == 2
    assert case["latency_floor_s"] == pytest.approx(2 * handover)
    sparsemark(tmp_path, "compare", "results", "results")


@pytest.mark.parametrize("tier", ["portable", "polling"])
def test_the_algorithm_records_the_tier(tmp_path, tier):
    chosen = ["--op", "levels,trsv,ilu0,ic0_apply", "--dtype", "f32", "--peer", "none"]
    sparsemark(tmp_path, "verify", "--dataset", "gen:grid2d:8", "--tier", tier, *chosen)
    assert all(tier in case["algorithm"] for case in cases_in(tmp_path))


def test_skip_leaves_operations_out(tmp_path):
    chosen = ["--op", "schedule,incomplete", "--skip", "incomplete,levels_upper", "--peer", "none"]
    sparsemark(tmp_path, "verify", "--dataset", "gen:grid2d:2", *chosen)
    assert {case["op"] for case in cases_in(tmp_path)} == {"levels"}


def test_degenerate_matrices_pass(tmp_path, backend):
    write_matrix(tmp_path / "nothing.mtx", (0, 0), [])
    write_matrix(tmp_path / "empty.mtx", (3, 3), [])
    extremes = ["inf", "-inf", "nan", "-0", "1e-310", "1e-40", "1e308", "1e38"]
    for k, value in enumerate(extremes):
        write_matrix(tmp_path / f"beside{k}.mtx", (3, 3), [*FULL, (3, 1, value), (2, 3, value), (3, 3, 2)])
        write_matrix(tmp_path / f"pivot{k}.mtx", (3, 3), [*FULL, (3, 1, 1), (2, 3, 1), (3, 3, value)])
    chosen = ["--op", "schedule,triangular,incomplete,precondition", "--peer", "suitesparse"]
    sparsemark(tmp_path, "verify", "--dataset", ".", "--phase", "total", *chosen)
    for op in ("trsv", "ilu0", "ic0"):
        assert {case["status"] for case in cases_in(tmp_path, op=op, impl=backend)} == {"pass"}
