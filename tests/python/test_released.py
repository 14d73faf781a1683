"""The files in released/ were written by the first release, and must load in every later one."""

import pickle
from pathlib import Path

import numpy as np
import torch
import vicinal
import vicinal.torch as vt
from torch.testing import assert_close

FOLDER = Path(__file__).with_name("released")
X = np.random.default_rng(0).random((50, 3)) * 4


def pairs_of(found):
    return sorted(zip(found.i.tolist(), found.j.tolist(), found.shifts.tolist(), strict=True))


def test_plans_keep_their_options():
    stored = pickle.loads((FOLDER / "plans.pickle").read_bytes())
    assert len(stored["pairs"].j) == 257
    assert pairs_of(stored["radius"](X, 4)) == pairs_of(stored["pairs"])
    assert_close(stored["knn"](X).j, vicinal.knn_neighbors(X, 3).j)
    stored["verlet"].update(X, 4)
    assert pairs_of(stored["verlet"].trim()) == pairs_of(vicinal.radius_neighbors(X, 1.5, 4))
    assert stored["harmonics"] == vicinal.Harmonics(3)
    assert_close(stored["solid"].compute(X)[:, :4], vicinal.solid_harmonics(X, 1))


def test_modules_keep_their_options():
    stored, x = torch.load(FOLDER / "modules.pt", weights_only=False), torch.tensor(X)
    assert pairs_of(stored["verlet"](x, 4)) == pairs_of(vt.radius_neighbors(x, 1.5, 4))
    assert_close(stored["harmonics"](x), vt.spherical_harmonics(x, 3))
    assert_close(stored["spherical"](x), vt.spherical_harmonics(x, 3))
    assert_close(stored["solid"](x), vt.solid_harmonics(x, 2))
