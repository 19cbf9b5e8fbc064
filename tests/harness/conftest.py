import functools

import harness_support
import pytest


@functools.cache
def devices():
    return harness_support.sparsemark(harness_support.ROOT, "devices").stdout.splitlines()


@pytest.fixture(params=["vulkan", "cuda"])
def backend(request, monkeypatch):
    """Runs the test on each backend, and gives it to the commands that name none."""
    first = next(line for line in devices() if line.startswith(request.param))
    if not first.startswith(f"{request.param} 0:"):
        pytest.skip(first)
    monkeypatch.setattr(harness_support, "backend_options", ["--backend", request.param])
    return request.param
