import importlib.util
import re
import subprocess
from pathlib import Path

import pytest
import vicinal


def test_build_info_is_consistent():
    info = vicinal.build_info()
    assert info.version == vicinal.__version__
    assert set(info.backends) & {"openmp", "serial"}
    assert ("cuda" in info.backends) == (info.cuda_version is not None) == (info.cuda_architecture is not None)
    assert info.stable_abi == (".abi3." in importlib.util.find_spec("vicinal._core").origin)


def test_build_info_agrees_with_the_command():
    command = Path(vicinal._core.__file__).parents[2] / "bin/vicinal"
    if not command.exists():
        pytest.skip("needs the build folder, with the command")
    lines = re.sub(" +", " ", subprocess.check_output([command, "info"], text=True)).splitlines()
    info = vicinal.build_info()
    assert {
        f"kokkos {info.kokkos_version}",
        f"backends {' '.join(info.backends)}",
        f"cpu {info.cpu_target} target, {info.cpu_lanes} lanes",
        f"compiler {info.compiler}",
    } <= set(lines)
    assert info.mpi == ("mpi not built in" not in lines)
    assert info.cuda_architecture is None or f"built for sm_{info.cuda_architecture} and later" in lines
