"""The package is the build folder's. Each test that names `backend` runs on both, where they have a device."""

import os
import sys

import pytest

from python_support import PACKAGES, skip_without

# Or JAX would keep three quarters of a GPU from the other tests.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

if (PACKAGES / "sparsemark").exists():
    sys.path.insert(0, str(PACKAGES))
else:
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(params=["vulkan", "cuda"])
def backend(request):
    skip_without(request.param).use_device(request.param)
    return request.param
