"""The build under test, and commands run as a user outside the checkout would run them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SPARSEMARK_PROGRAM", ROOT / "build/sparsemark")).resolve()
BUILD = PROGRAM.parent
CONSUMER = Path(__file__).with_name("consumer")

needs_build = pytest.mark.skipif(
    not (PROGRAM.exists() and (BUILD / "CPackConfig.cmake").exists()), reason=f"{BUILD} holds no build"
)


def run(*command, cwd=None, code=0, **variables):
    """Returns the command's output. Only `variables` can lead it to the checkout."""
    leads = ("PYTHONPATH", "SPARSEMARK_PYTHON", "SPARSEMARK_PROGRAM", "MAKEFLAGS", "PREFIX", "DESTDIR", "BUILD_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in leads}
    environment.update({name: str(value) for name, value in variables.items()})
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout if code == 0 else done.stderr


def cmake_setting(name, build=BUILD):
    return re.search(rf"^{name}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


def cmake_build(source, build, *options):
    run("cmake", "-S", source, "-B", build, "-G", cmake_setting("CMAKE_GENERATOR"), *options)
    run("cmake", "--build", build, "--parallel", "2")


def dynamic_entries(binary, *tags):
    return re.findall(rf"\((?:{'|'.join(tags)})\).*\[(.*)\]", run("readelf", "--dynamic", binary))


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}
