"""vicinal.compat.install() and `python -m vicinal.compat`.

install() cannot be undone, so it runs only in other processes. To import PyTorch takes seconds, so all the checks that
need it share one process, which runs this file as a script.
"""

import importlib
import importlib.metadata
import importlib.util
import os
import pickle
import pkgutil
import subprocess
import sys
import traceback
import warnings
import zipfile

import pytest

CHECKS = []


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def python(folder, *arguments):
    result = subprocess.run([sys.executable, "-B", *arguments], cwd=folder, capture_output=True, text=True, timeout=120)
    return result.returncode, result.stdout, result.stderr


PROGRAM = """
import atexit, sys
def report():
    main = sys.modules["__main__"]
    print(vars(main) is globals(), __name__, __package__, __spec__ and __spec__.name)
atexit.register(report)
print(sys.argv, sys.path, globals().get("__file__"))
if "raise" in sys.argv:
    raise KeyError("mine")
sys.exit(3)
"""


@pytest.mark.parametrize(
    "arguments",
    [
        ["folder/program.py", "-m", "--help", "a b"],
        ["link.py", "raise"],
        ["-m", "folder.program", "-c"],
        ["-mfolder"],
        ["-c", PROGRAM, "x"],
        ["program.zip"],
        ["missing.py"],
        ["-m", "missing"],
        ["wrong.py"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_command_runs_a_program_as_python_does(tmp_path, arguments):
    write(tmp_path, {"folder/program.py": PROGRAM, "folder/__main__.py": PROGRAM, "wrong.py": "x = = 1\n"})
    (tmp_path / "link.py").symlink_to("folder/program.py")
    with zipfile.ZipFile(tmp_path / "program.zip", "w") as archive:
        archive.writestr("__main__.py", PROGRAM)
    assert python(tmp_path, "-m", "vicinal.compat", *arguments) == python(tmp_path, *arguments)


def test_the_command_without_a_program_shows_its_usage(tmp_path):
    status, _, errors = python(tmp_path, "-m", "vicinal.compat", "-m")
    assert status == 2 and errors.startswith("usage:")


def test_sphericart_needs_no_torch_and_reaches_child_processes(tmp_path):
    script = """
import importlib.metadata, importlib.util, multiprocessing, sys
import numpy, sphericart

def work():
    assert sphericart.SphericalHarmonics(2).compute(numpy.ones((4, 3))).shape == (4, 9)

if __name__ == "__main__":
    for method in "spawn", "forkserver":
        child = multiprocessing.get_context(method).Process(target=work)
        child.start()
        child.join()
        assert child.exitcode == 0
    assert importlib.util.find_spec("torch_scatter").name == "torch_scatter"
    assert importlib.metadata.version("torch-cluster") == "1.6.3"
    assert importlib.util.find_spec("sphericart.missing") is None
    assert "torch" not in sys.modules
"""
    write(tmp_path, {"script.py": script})
    assert python(tmp_path, "-m", "vicinal.compat", "script.py") == (0, "", "")


def test_an_original_stays_if_imported_and_keeps_the_parts_that_we_lack(tmp_path):
    script = """
import warnings, torch_scatter, vicinal.compat
with warnings.catch_warnings(record=True) as caught:
    vicinal.compat.install(pyg_lib=True)
    vicinal.compat.install()
assert [str(each.message).split()[0] for each in caught] == ["torch_scatter"]
import pyg_lib, sphericart, torch_scatter.part
from sphericart import jax
import sphericart.metatensor
assert pyg_lib.ORIGINAL and torch_scatter.part.ORIGINAL and jax.ORIGINAL and not hasattr(sphericart, "ORIGINAL")
assert sphericart.metatensor.SolidHarmonics is sphericart.SolidHarmonics
"""
    originals = "torch_scatter/__init__", "torch_scatter/part", "pyg_lib", "sphericart/__init__", "sphericart/jax"
    write(tmp_path, {f"{name}.py": "ORIGINAL = True" for name in originals})
    write(tmp_path, {"sphericart/metatensor.py": "from .spherical_harmonics import SolidHarmonics"})
    assert python(tmp_path, "-c", script) == (0, "", "")


def check(function):
    CHECKS.append(function)
    return function


@check
def operators_exist_before_their_packages_are_imported():
    assert "torch_scatter" not in sys.modules
    schema = "torch_scatter::scatter_max(Tensor _0, Tensor _1, int _2, Tensor? _3, int? _4) -> (Tensor _0, Tensor _1)"
    assert str(torch.ops.torch_scatter.scatter_max.default._schema) == schema
    assert torch.ops.torch_scatter.cuda_version() == -1
    for lacking in "neighbor_sample", "segment_matmul", "index_sort", "spline_basis":
        assert not hasattr(torch.ops.pyg, lacking)


@check
def every_submodule_is_ours_and_hides_no_function():
    for name in "torch_cluster", "torch_scatter", "sphericart":
        ours = importlib.import_module(f"vicinal.compat.{name}")
        found = {each.name for each in pkgutil.walk_packages(ours.__path__, f"{ours.__name__}.")}
        for module in sorted(found | {each for each in sys.modules if each.startswith(ours.__name__)}):
            assert importlib.import_module(module.removeprefix("vicinal.compat.")) is importlib.import_module(module)
        version = importlib.metadata.version(name)
        assert getattr(ours, "__version__", version) == version
    import torch_cluster.knn
    import torch_scatter.scatter

    assert callable(torch_cluster.knn) and callable(torch_scatter.scatter)
    assert pickle.loads(b"ctorch_scatter.scatter\nscatter_sum\n.") is torch_scatter.scatter_sum
    assert pickle.loads(b"ctorch_cluster.radius\nradius_graph\n.") is torch_cluster.radius_graph


@check
def searches_agree_with_brute_force():
    x, y = torch.rand(12, 3, dtype=torch.float64), torch.rand(7, 3, dtype=torch.float64)
    ptr_x, ptr_y = torch.tensor([0, 5, 5, 10, 12]), torch.tensor([0, 3, 3, 7])  # As PyG's, they differ in length.
    batch_x, batch_y = (torch.repeat_interleave(ptr.diff()) for ptr in (ptr_x, ptr_y))
    distances = torch.cdist(y, x).masked_fill(batch_y[:, None] != batch_x, torch.inf)
    own = torch.cdist(x, x).masked_fill(batch_x[:, None] != batch_x, torch.inf).fill_diagonal_(torch.inf)
    for ops in torch.ops.pyg, torch.ops.torch_cluster:
        assert ops.radius(x, y, ptr_x, ptr_y, 0.7, 32, 1, False).equal((distances < 0.7).nonzero().T)
        assert ops.radius(x, x, ptr_x, ptr_x, 0.7, 32, 1, True).equal((own < 0.7).nonzero().T)
        assert ops.knn(x, y, ptr_x, ptr_y, 2, False, 1)[1].equal(distances.argsort()[:, :2].flatten())
        assert ops.nearest(y, x, ptr_y, ptr_x).equal(distances.argmin(1))
    assert torch.ops.torch_cluster.radius(x, y, ptr_x, ptr_y, 0.7, 32, 1).equal((distances < 0.7).nonzero().T)
    assert torch.ops.pyg.knn(x, y)[1].equal(torch.cdist(y, x).argmin(1))
    line = torch.tensor([[0.0], [1], [3], [2]])
    assert torch.ops.pyg.fps(line, torch.tensor([0, 4]), 0.5, False).tolist() == [0, 2]
    assert torch.ops.torch_cluster.fps(line, torch.tensor([0, 4]), torch.tensor(0.5), False).tolist() == [0, 2]
    assert torch.ops.pyg.grid_cluster(line, torch.tensor([2.0])).tolist() == [0, 0, 1, 1]
    with pytest.raises(ValueError, match="none in y"):
        torch.ops.pyg.nearest(x, y, ptr_x, ptr_y)
    for wrong in [1, 12], [0, 11], [0, 8, 4, 12]:
        with pytest.raises(ValueError, match="ptr_x must run from 0 to 12"):
            torch.ops.pyg.knn(x, y, torch.tensor(wrong), ptr_y)


@check
def graphs_are_read_as_csr():
    rowptr, col, start = torch.tensor([0, 1, 2, 2]), torch.tensor([1, 0]), torch.tensor([0, 2])
    nodes, edges = torch.ops.torch_cluster.random_walk(rowptr, col, start, 2, 1.0, 1.0)
    assert (nodes.tolist(), edges.tolist()) == ([[0, 1, 0], [2, 2, 2]], [[0, 1], [-1, -1]])
    assert torch.ops.pyg.random_walk(rowptr, col, start, 2, 0.5, 2.0).equal(nodes)
    assert torch.ops.pyg.random_walk(rowptr, torch.tensor([0, 99]), start, 1, 1.0, 1.0).tolist() == [[0, 0], [2, 2]]
    assert torch.ops.pyg.graclus_cluster(rowptr, col).tolist() == [0, 0, 2]
    rows = torch.tensor([0, 4, 4, 10])
    assert torch.ops.pyg.edge_sample(start, rows).sort().values.tolist() == list(range(10))
    assert len(torch.ops.pyg.edge_sample(start, rows, 1)) == 2
    assert len(torch.ops.torch_cluster.neighbor_sampler(start, rows, 0, 0.5)) == 5


@check
def reductions_and_harmonics_differentiate():
    import sphericart.torch

    src, index = torch.rand(5, 3, dtype=torch.float64, requires_grad=True), torch.tensor([0, 0, 1, 1, 1])
    ptr = torch.tensor([0, 2, 5])
    for how in "sum", "mean", "min", "max":
        expected = torch.stack(
            [getattr(part, how if how in ("sum", "mean") else f"a{how}")(0) for part in src.split([2, 3])]
        )
        for ops in torch.ops.pyg, torch.ops.torch_scatter:
            for result in (
                getattr(ops, f"scatter_{how}")(src, index, 0, None, None),
                getattr(ops, f"segment_{how}_coo")(src, index, None, None),
                getattr(ops, f"segment_{how}_csr")(src, ptr, None),
            ):
                values = result[0] if how in ("min", "max") else result
                torch.testing.assert_close(values, expected)
                gradients = (torch.autograd.grad(each.sum(), src, retain_graph=True) for each in (values, expected))
                torch.testing.assert_close(*gradients)
    softmax = torch.cat([part.softmax(0) for part in src.split([2, 3])])
    torch.testing.assert_close(torch.ops.pyg.softmax_csr(src.T, ptr, 1), softmax.T)
    out = torch.ones(2, 3, dtype=torch.float64)
    torch.ops.torch_scatter.scatter_sum(torch.ones_like(src), index, 0, out, None)
    assert out[:, 0].tolist() == [3, 4]
    assert torch.ops.sphericart_torch.solid_harmonics(src, 2).equal(sphericart.torch.SolidHarmonics(2)(src))
    assert torch.ops.sphericart_torch.spherical_harmonics_with_hessians(src, 1)[2].shape == (5, 3, 3, 4)
    assert torch.autograd.gradcheck(lambda xyz: torch.ops.sphericart_torch.spherical_harmonics(xyz, 2), src)


def pooled(x, ptr):
    edges = torch.ops.pyg.radius(x, x, ptr, ptr, 0.7, 32, 1, True)
    features = torch.ops.sphericart_torch.solid_harmonics(x, 1).index_select(0, edges[1])
    return torch.ops.torch_scatter.scatter_max(features, edges[0], 0, None, x.size(0))[0]


@check
def operators_can_be_scripted_traced_and_compiled():
    x, ptr = torch.rand(12, 3, requires_grad=True), torch.tensor([0, 5, 12])
    forms = [torch.compile(pooled, backend="aot_eager", fullgraph=True)]
    if hasattr(torch.jit, "script"):
        forms += [torch.jit.script(pooled), torch.jit.trace(pooled, (torch.rand(12, 3), torch.tensor([0, 12])))]
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True, capture_scalar_outputs=True):
        for form in forms:
            results = form(x, ptr), pooled(x, ptr)
            torch.testing.assert_close(*results)
            torch.testing.assert_close(*(torch.autograd.grad(result.sum(), x) for result in results))


@check
def pyg_learns_only_of_what_we_have():
    """With a model of PyG 2.8's typing, so that it runs where there is no PyG."""
    sys.path.insert(0, "model")
    try:
        import pyg_lib
        from torch_geometric import typing
        from torch_geometric.utils.dropout import has_walks

        assert typing.WITH_KNN and typing.WITH_RADIUS and has_walks() and not typing.WITH_PYG_LIB
        assert sys.modules["pyg_lib"] is pyg_lib and not hasattr(pyg_lib.ops, "segment_matmul")
        assert pyg_lib.ops.knn(torch.rand(4, 3), torch.rand(2, 3), 3).shape == (2, 6)
    finally:
        sys.path.pop(0)


@check
def pyg_keeps_the_segments_that_worked_without_torch_scatter():
    from torch_geometric.utils._segment import torch_scatter

    src, ptr = torch.tensor([-torch.inf, 2, 3]), torch.tensor([0, 1, 3])
    assert torch_scatter.segment_csr(src, ptr, reduce="max").tolist() == [0, 3]
    assert torch_scatter.segment_csr(src, ptr, reduce="prod")[1] == 6
    assert torch_scatter.segment_csr(src[None], ptr[None], reduce="max").tolist() == [[0, 3]]
    if hasattr(torch.jit, "trace"):
        traced = torch.jit.trace(lambda src, ptr: torch_scatter.segment_csr(src, ptr, "max"), (src[None], ptr[None]))
        assert traced(torch.arange(4.0)[None], torch.tensor([[0, 1, 2, 4]])).tolist() == [[0, 1, 3]]
        traced = torch.jit.trace(lambda src, index: torch_scatter.scatter(src, index, 0, 4, "min"), (src, ptr))
        assert traced(torch.tensor([3.0, 2]), torch.tensor([1, 1])).tolist() == [0, 2, 0, 0]


MODEL_OF_PYG = {
    "model/torch_geometric/utils/_segment.py": "import torch_scatter",
    "model/torch_geometric/__init__.py": "from . import typing",
    "model/torch_geometric/typing.py": """
WITH_KNN = WITH_RADIUS = False
try:
    import pyg_lib
    WITH_PYG_LIB = True
except ImportError:
    WITH_PYG_LIB = False
""",
    "model/torch_geometric/utils/__init__.py": "",
    "model/torch_geometric/utils/dropout.py": """
import torch_geometric.typing
def has_walks():
    return torch_geometric.typing.WITH_PYG_LIB
""",
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    write(folder, MODEL_OF_PYG)
    status, _, errors = python(folder, "-m", "vicinal.compat", "--pyg-lib", os.path.abspath(__file__))
    assert status == 0, errors
    return pickle.loads((folder / "outcomes").read_bytes())


@pytest.mark.skipif(importlib.util.find_spec("pyg_lib") is not None, reason="the real pyg_lib keeps its operators")
@pytest.mark.parametrize("name", [function.__name__ for function in CHECKS])
def test_with_torch(outcomes, name):
    if outcomes[name]:
        pytest.fail(outcomes[name], pytrace=False)


@pytest.mark.skipif(importlib.util.find_spec("torch_geometric") is None, reason="needs PyTorch Geometric")
@pytest.mark.parametrize("first", ["", "import torch_geometric"], ids=["before", "after"])
def test_the_real_pyg(tmp_path, first):
    script = f"""
{first}
import vicinal.compat
vicinal.compat.install()
import torch
from torch_geometric import nn, typing, utils
x = torch.rand(10, 3)
edges = nn.knn_graph(x, 2)
assert edges.shape == (2, 20) and nn.voxel_grid(x, 0.5).shape == nn.graclus(edges).shape == (10,)
assert nn.DynamicEdgeConv(torch.nn.Linear(6, 4), 2)(x).shape == (10, 4)
assert nn.Node2Vec(edges, 4, 3, 2).pos_sample(torch.arange(10)).shape[1] == 2
assert not utils.dropout_path(edges, 1.0)[1].all()
assert utils.segment(x[None], torch.tensor([[0, 4, 10]])).shape == (1, 2, 3)
assert typing.WITH_PYG_LIB == (typing.pyg_lib is not object)
"""
    status, _, errors = python(tmp_path, "-c", script)
    assert status == 0, errors


if __name__ == "__main__":
    import torch

    warnings.simplefilter("ignore")
    torch.manual_seed(1)
    failures = dict.fromkeys(function.__name__ for function in CHECKS)
    for function in CHECKS:
        try:
            function()
        except (Exception, pytest.fail.Exception):
            failures[function.__name__] = traceback.format_exc()
    with open("outcomes", "wb") as file:
        pickle.dump(failures, file)
