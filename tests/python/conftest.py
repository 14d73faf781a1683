import os
import subprocess
import sys

import pytest
import torch
import vicinal

HAS_GPU = torch.cuda.is_available() and vicinal.gpu_count() > 0


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs a GPU")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not HAS_GPU:
        pytest.skip("needs a GPU")


@pytest.fixture(params=["cpu", "cuda"] if HAS_GPU else ["cpu"])
def device(request):
    torch.manual_seed(1)
    return request.param


@pytest.fixture
def run_python():
    """Runs code in a new interpreter, which must end with status 0 and a silent stderr."""

    def run(*arguments, **variables):
        command = [sys.executable, "-B", *map(str, arguments)]
        result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=120)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return run
