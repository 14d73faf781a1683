"""mypy accepts the calls that work, and rejects common mistakes."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

PREAMBLE = """\
import numpy as np
import vicinal
import vicinal.distributed as vd
import vicinal.torch as vt

class Atoms:
    positions = np.zeros((4, 3))
    def get_pbc(self) -> list[bool]: return [True] * 3

x, index, atoms = np.zeros((4, 3)), np.zeros(4, int), Atoms()
domains: vd.Decomposition
"""

RIGHT = [
    "vicinal.radius_neighbors(x, 1.0).distances.sum()",
    "vicinal.radius_neighbors([[0, 0], [1.5, 0]], 2, [10, 10.5], [True, False], queries=((1, 1),))",
    "vicinal.radius_neighbors([x[0], x[1]], 1.0, np.eye(3), 'TTF', quantities=['shifts'])",
    "vicinal.radius_neighbors(atoms, 1.0, queries=[atoms, atoms], pbc=['TTF', 'TTT'])",
    "vicinal.knn_neighbors(vicinal.Points(x, [0, 0, 1, 1], radii=[1, 0.5, 1, 1]), 2, cell=np.float32(3))",
    "vicinal.RadiusSearch(1.0, filter=vicinal.PairFilter(exclusions=[[1], [0]]))(x, out=vicinal.NeighborList(j=x))",
    "i, j = vicinal.neighbor_list('ij', atoms, {('C', 'H'): 1.3, (6, 6): 1.85})",
    "vicinal.neighbor_list('d', [atoms], [[1.0, 2.0]]).max()",
    "vicinal.scatter_sum([1, 2.5], range(2), out=x)",
    "vicinal.farthest_points(x, [2], seed=index[:1])",
    "vicinal.grid_cluster(x, [1, 1, 0.5], start=0)",
    "vicinal.Harmonics(2).sum(x, offsets=[0, 4])",
    "vd.radius_neighbors(domains, x, index, 1.0).ids[0]",
    "values, arg = vt.scatter('max', x, offsets=index)",
]

WRONG = [
    "vicinal.radius_neighbors('hello', 1.0)",
    "vicinal.radius_neighbors(['a', 'b'], 1.0)",
    "vicinal.radius_neighbors({0: 1.0}, 1.0)",
    "vicinal.radius_neighbors(None, 1.0)",
    "vicinal.radius_neighbors(1.0, x)",
    "vicinal.radius_neighbors(x, '1.0')",
    "vicinal.radius_neighbors(x, 1.0, 'cubic')",
    "vicinal.radius_neighbors(x, 1.0, quantities=['lengths'])",
    "vicinal.knn_neighbors(x, 2, metric='manhattan')",
    "vicinal.Points(x, batch=[0.5])",
    "vicinal.neighbor_list('ij', x, 1.0)",
    "vicinal.scatter_sum(x, index, out=[0.0])",
    "vicinal.scatter('median', x, index)",
    "vicinal.wrap_points([[1.0]], 10)",
    "vd.radius_neighbors(domains, 'hello', index, 1.0)",
    "vt.radius_neighbors(x, 1.0, 'cubic')",
    "vt.scatter_sum(x, index, axis=0)",
    "vt.Ghosts(vicinal.VerletList(1.0, 0.1))",
]


def test_mypy_rejects_exactly_the_wrong_calls(tmp_path):
    pytest.importorskip("mypy")
    user = tmp_path / "user.py"
    user.write_text(PREAMBLE + "\n".join(RIGHT + WRONG))
    # The project's settings leave PyTorch's types unread, so any argument passes for a tensor here.
    options = "--config-file", ROOT / "pyproject.toml", "--follow-imports=silent", "--cache-dir", os.devnull
    result = subprocess.run(
        [sys.executable, "-B", "-m", "mypy", *options, user.name],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(ROOT / "src" / "python")},
        capture_output=True,
        text=True,
    )
    lines = user.read_text().splitlines()
    rejected = {lines[int(number) - 1] for number in re.findall(r"^user\.py:(\d+): error", result.stdout, re.MULTILINE)}
    assert rejected == set(WRONG), result.stdout + result.stderr
