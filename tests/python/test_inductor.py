"""PyTorch's compiler, and a package of it without Python. VICINAL_DEPLOY is the example that runs such a package."""

import os
import runpy
import subprocess
from pathlib import Path

import pytest
import torch
import vicinal.torch as vt
from torch.testing import assert_close

EXPORT = Path(__file__).parents[2] / "examples/22_torch_export.py"
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.skipif(not os.environ.get("VICINAL_DEPLOY"), reason="needs PyTorch's C++ headers")
def test_a_package_gives_a_program_the_forces_of_python(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["", str(tmp_path / "potential.pt2")])
    runpy.run_path(EXPORT, run_name="__main__")
    program = subprocess.run([os.environ["VICINAL_DEPLOY"], tmp_path / "potential.pt2"], capture_output=True, text=True)
    assert program.stdout == capsys.readouterr().out == "energy -717.20754514, largest force 35.21143645\n", (
        program.stderr
    )


def test_inductor_compiles_a_potential_and_its_backward(device):
    def energy(x, cell):
        edges = vt.radius_neighbors(x, 1.5, cell)
        terms = vt.spherical_harmonics(edges.vectors, 1) * edges.distances[:, None]
        return vt.scatter_sum(terms, edges.i, x.shape[0]).square().sum()

    compiled = torch.compile(energy, fullgraph=True, dynamic=True)
    for atoms in 12, 20:
        x = torch.randn(atoms, 3, dtype=torch.float64, device=device, requires_grad=True)
        cell = (3 * torch.eye(3, dtype=x.dtype, device=device)).requires_grad_()
        with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
            found = compiled(x, cell)
        assert_close(torch.autograd.grad(found, (x, cell)), torch.autograd.grad(energy(x, cell), (x, cell)))
