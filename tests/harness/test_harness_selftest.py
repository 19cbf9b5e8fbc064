"""`devices --test` passes a sound device, and fails one with any kind of fault without dying of it."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess

import pytest
from harness_support import PROGRAM, built_module, environment, needs_program, sparsemark
from waiting import wait_for

pytestmark = needs_program

FILE = "sparsemark-devices.json"


def planted(fault):
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"PLANTED": fault, "LD_PRELOAD": str(built_module("planted_faults.so")), "ASAN_OPTIONS": sanitizer}


def try_device(folder, backend, *options, code=0, **variables):
    """The finished command, the screen's rows by their labels, and the device's findings."""
    (folder / "tmp").mkdir()
    chosen = ["--backend", backend, "--device", "0", "--timeout", "120"]
    done = sparsemark(folder, "devices", "--test", *chosen, *options, code=code, TMPDIR=f"{folder}/tmp", **variables)
    assert {path.name for path in folder.rglob("*")} == {"tmp", FILE}
    text = (folder / FILE).read_text(encoding="utf-8")
    assert not re.search(r"\W/\S", text)
    assert f'"{socket.gethostname()}"' not in text
    findings = json.loads(text)
    [device] = findings["devices"]
    assert findings["complete"]
    assert device["status"] == ("fail" if code else "pass")
    lines = done.stdout.splitlines()
    assert len(lines) <= 14
    assert lines[-1].startswith("FAIL" if code else "PASS")
    assert lines[-1].endswith(FILE)
    return done, dict(re.findall(r"^  (\w+) +(.*)", done.stdout, re.MULTILINE)), device


def test_a_sound_device_passes_every_operation_in_every_type_and_tier(tmp_path, backend):
    _, rows, device = try_device(tmp_path, backend, SPARSEMARK_PYTHON="absent", SPARSEMARK_MIRROR="absent")
    assert list(rows) == ["features", "f32", "f64", "progress", "general", "portable", "polling"]
    assert device["features"]["has_f64"]
    assert device["progress"]["handover_s"] > 0
    general, portable, polling = (device["batches"][name] for name in ("general", "portable", "polling"))
    families = sparsemark(tmp_path, "verify", "--help").stdout.split("by family:\n")[1].splitlines()
    assert {*general["operations"], *portable["operations"]} == {op for line in families for op in line[15:].split()}
    assert portable["operations"].keys() == polling["operations"].keys()
    for name, batch in device["batches"].items():
        assert batch["not_run"] == 0
        assert all(counts["pass"] for types in batch["operations"].values() for counts in types.values())
        assert {"portable", "polling"} & set(batch["algorithms"]) == {name} - {"general"}


def test_jobs_share_out_the_operations_and_lose_none(tmp_path, backend):
    found = []
    for jobs in ("1", "3"):
        (tmp_path / jobs).mkdir()
        _, _, device = try_device(tmp_path / jobs, backend, "--op", "scan,narrow,dot,spmv,scale,levels", "--jobs", jobs)
        found.append(device["batches"])
    assert set(found[0]["general"]["operations"]) == {"scan", "narrow", "dot", "spmv", "scale"}
    assert found[0] == found[1]


def test_a_wrong_result_fails_and_comes_with_its_command(tmp_path, backend):
    done, rows, device = try_device(tmp_path, backend, "--op", "spmv", code=1, **planted("wrong_product"))
    assert [label for label, row in rows.items() if row.startswith("FAIL")] == ["general"]
    assert "y = A x is off" in done.stdout
    assert "the driver complains" in done.stderr
    again = shlex.split(device["batches"]["general"]["failures"][0]["reproduce"])[1:]
    assert "y = A x is off" in sparsemark(tmp_path, *again, code=1, **planted("wrong_product")).stdout


def test_a_wrong_last_bit_fails_each_check_of_the_arithmetic(tmp_path, backend):
    _, rows, device = try_device(tmp_path, backend, "--op", "narrow", code=1, **planted("last_bit"))
    assert rows["general"].startswith("ok")
    for dtype in ("f32", "f64"):
        assert rows[dtype].startswith("FAIL  division: 49 / 49 is 1.0000")
        assert [check["status"] for check in device["arithmetic"][dtype]["checks"].values()] == ["fail"] * 4


@pytest.mark.parametrize(("fault", "reason"), [("crash", "signal 9"), ("lost", "lost"), ("hang", "timed out")])
def test_a_crash_a_loss_or_a_hang_is_a_failed_line(tmp_path, fault, reason):
    options = ["--op", "spmv", *(["--timeout", "5"] if fault == "hang" else [])]
    _, rows, device = try_device(tmp_path, "vulkan", *options, code=1, **planted(fault))
    general = device["batches"]["general"]
    assert rows["progress"].startswith("FAIL")
    assert rows["general"].startswith("FAIL")
    assert reason in rows["progress"].lower()
    assert reason in general["failures"][0]["reason"].lower()
    assert (general["not_run"] > 0) == ("after its first failure" in rows["general"]) == (fault == "hang")


def test_a_sweep_that_times_out_is_told_and_is_no_failure(tmp_path):
    _, rows, device = try_device(tmp_path, "vulkan", "--op", "trsv", **planted("time_out"))
    assert "sweeps timed out in" in rows["progress"]
    assert device["batches"]["portable"]["timed_out"] == 0


def test_a_device_that_does_not_open_fails_and_its_message_loses_the_path(tmp_path):
    _, rows, device = try_device(tmp_path, "vulkan", code=1, **planted("no_context"))
    assert list(rows) == ["features"]
    assert device["features"]["reason"] == "1 / 2 of it (PATH: file too short)"


def test_a_driver_that_crashes_as_it_loads_fails(tmp_path):
    done = sparsemark(tmp_path, "devices", "--test", "-o", "mine.json", code=1, **planted("crash_at_start"))
    assert "vulkan: FAIL: crashed" in done.stdout
    assert json.loads((tmp_path / "mine.json").read_text())["backends"]["vulkan"]["status"] == "fail"


@pytest.mark.parametrize("chosen", [[], ["--backend", "vulkan"]])
def test_with_no_such_device_nothing_is_tested(tmp_path, chosen):
    done = sparsemark(tmp_path, "devices", "--test", "--device", "99", *chosen, code=3)
    assert "vulkan: unavailable: it has no device 99" in done.stdout


def test_with_no_choice_each_usable_device_is_tested(tmp_path):
    listed = sparsemark(tmp_path, "devices", "--peer", "none").stdout.splitlines()
    usable = [line for line in listed if "unavailable" not in line and "unusable" not in line]
    done = sparsemark(tmp_path, "devices", "--test", "--op", "narrow", "--timeout", "120")
    assert f"PASS: {len(usable)} of {len(usable)} devices" in done.stdout


def test_a_signal_leaves_what_was_found_and_nothing_else(tmp_path):
    variables = environment(tmp_path, TMPDIR=str(tmp_path))
    command = [PROGRAM, "devices", "--test", "--backend", "vulkan", "--timeout", "120"]
    with subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=subprocess.DEVNULL) as running:
        wait_for(lambda: list(tmp_path.glob("sparsemark-*/log")))
        running.send_signal(signal.SIGINT)
        assert running.wait(timeout=120) == 130
    assert [path.name for path in tmp_path.iterdir()] == [FILE]
    findings = json.loads((tmp_path / FILE).read_text())
    assert not findings["complete"]
    assert findings["devices"][0]["features"]["status"] == "pass"
    assert "status" not in findings["devices"][0]
