"""The hooks of NequIP and torch-sim. A test that needs one of those packages skips itself without it."""

import pickle

import numpy as np
import pytest
import torch
from vicinal.compat.torch_sim import vicinal_nl

build = pytest.importorskip("ase.build")
ase_lists = pytest.importorskip("ase.neighborlist")


@pytest.fixture
def systems():
    made = [build.bulk("Cu") * (2, 1, 3), build.molecule("CH3CH2OH"), build.fcc111("Cu", (2, 2, 2), vacuum=4)]
    for seed, atoms in enumerate(made):
        atoms.rattle(0.1, seed)
    return made


def rows(*columns):
    return sorted(map(tuple, torch.column_stack([torch.as_tensor(each).cpu() for each in columns]).tolist()))


@pytest.mark.parametrize("itself", [False, True])
@pytest.mark.parametrize("shared", [False, True])
def test_the_hook_of_torch_sim_matches_ase(systems, device, itself, shared):
    systems = systems[:1] * 3 if shared else systems
    expected, start = [], 0
    for index, atoms in enumerate(systems):
        i, j, S = ase_lists.neighbor_list("ijS", atoms, 4, itself)
        expected += rows(i + start, j + start, np.full_like(i, index), S)
        start += len(atoms)
    x, cell, pbc, batch = (
        torch.tensor(np.concatenate(parts), device=device)
        for parts in zip(*[(a.positions, a.cell, a.pbc, [k] * len(a)) for k, a in enumerate(systems)], strict=True)
    )
    for cells in [(cell[:3], pbc[:3])] if shared else [(cell, pbc), (cell.view(3, 3, 3), pbc.view(3, 3))]:
        mapping, system, shifts = vicinal_nl(x.requires_grad_(), *cells, torch.tensor(4.0), batch, itself)
        assert rows(mapping.T, system, shifts) == sorted(expected)
        assert (mapping.dtype, system.dtype, shifts.dtype) == (torch.int64, torch.int64, x.dtype)


def test_torch_sim_finds_the_same_pairs(systems, device):
    torch_sim = pytest.importorskip("torch_sim")
    crystals = [systems[0], build.bulk("Si") * 2, build.bulk("Mg")]
    state = torch_sim.io.atoms_to_state(crystals, torch.device(device), torch.float64)
    arguments = state.positions, state.row_vector_cell, state.pbc, torch.tensor(4.0), state.system_idx
    ours, theirs = vicinal_nl(*arguments), torch_sim.neighbors.torch_nl_linked_cell(*arguments)
    assert rows(ours[0].T, *ours[1:]) == rows(theirs[0].T, *theirs[1:])


def test_nequip_finds_the_same_edges(systems, device):
    data = pytest.importorskip("nequip.data")
    from vicinal.compat.nequip import NeighborListTransform

    frames = [data.from_ase(atoms) for atoms in systems]
    transform = pickle.loads(pickle.dumps(NeighborListTransform(4.0)))
    without_cell = {name: frames[1][name] for name in ("pos", "pbc")}
    for given in *frames, data.AtomicDataDict.batched_from_list(frames), without_cell:
        given = {name: value.to(device) for name, value in given.items()}
        ours, theirs = transform(dict(given)), data.compute_neighborlist_(dict(given), 4.0, backend="ase")
        assert {name: (value.shape, value.dtype, value.device) for name, value in ours.items()} == {
            name: (value.shape, value.dtype, value.device) for name, value in theirs.items()
        }
        ours, theirs = (
            rows(each["edge_index"].T, each.get("edge_cell_shift", each["edge_index"].T)) for each in (ours, theirs)
        )
        assert ours == theirs
