"""What needs an interpreter of its own."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import vicinal

PROJECT = Path(__file__).parents[2]


def test_objects_may_outlive_the_interpreter(run_python):
    code = """
import sys, threading, numpy as np, vicinal
assert "torch" not in sys.modules
x = np.random.rand(2000, 3)
search, verlet = vicinal.RadiusSearch(0.1), vicinal.VerletList(0.1, 0.02)
search.cycle = search, search(x), verlet.update(x)
def forever():
    while True:
        vicinal.knn_neighbors(x, 4)
threading.Thread(target=forever, daemon=True).start()
"""
    run_python("-c", code)


def test_a_calculator_in_a_module_needs_no_gpu(run_python):
    code = """
import copy, pickle, torch
from vicinal.compat.sphericart.torch import SphericalHarmonics
model = torch.nn.Sequential(SphericalHarmonics(3), torch.nn.Linear(16, 1))
x = torch.randn(5, 3)
copies = copy.deepcopy(model), pickle.loads(pickle.dumps(model))
assert all(torch.equal(each(x), model(x)) for each in copies)
"""
    run_python("-c", code, CUDA_VISIBLE_DEVICES="")


@pytest.mark.parametrize("parent", ["search(0)", "torch.rand(1 << 20).exp().sum()"])
def test_forked_workers_compute(run_python, parent):
    code = f"""
import warnings, torch, vicinal
warnings.simplefilter("ignore")
plan = vicinal.RadiusSearch(1.5)
def search(_):
    return len(plan(torch.arange(5000.0)).j)
{parent}
loader = torch.utils.data.DataLoader(
    range(4), num_workers=2, collate_fn=search, multiprocessing_context="fork", timeout=60
)
assert list(loader) == [9998] * 4
"""
    run_python("-c", code, OMP_NUM_THREADS="2")


def test_a_child_neither_waits_for_the_threads_of_its_parent_nor_for_their_locks(run_python):
    code = """
import os, signal, threading, pytest, vicinal
search, sums = vicinal.RadiusSearch(1.5), vicinal.Scatter([0, 0])
search([0, 1])
holder = threading.Thread(target=search._lock.acquire)
holder.start(), holder.join()
if os.fork() == 0:
    signal.alarm(20)
    with pytest.raises(vicinal.InvalidArgument, match="forked"):
        vicinal.set_num_threads(2)
    os._exit(0 if (len(search([0, 1]).j), sums("sum", [1, 2])[0]) == (2, 3) else 1)
assert os.wait()[1] == 0
"""
    run_python("-W", "ignore", "-c", code, OMP_NUM_THREADS="2")


def test_a_fork_may_come_while_other_threads_compute(run_python):
    code = """
import os, signal, threading, numpy as np, vicinal
x, search = np.random.rand(3000, 8), vicinal.KnnSearch(4)
def forever():
    while True:
        search(x)
for _ in range(2):
    threading.Thread(target=forever, daemon=True).start()
for _ in range(10):
    vicinal.knn_neighbors(x, 1)
    if os.fork() == 0:
        signal.alarm(20)
        os._exit(search([0, 1, 3, 6, 10]).j[0].tolist() != [1, 2, 3, 4])
    assert os.wait()[1] == 0
"""
    run_python("-W", "ignore", "-c", code, OMP_NUM_THREADS="2")


def test_a_fork_may_come_while_other_threads_run_operators(run_python):
    code = """
import os, signal, threading, torch, vicinal.torch as vt
x, verlet, done = torch.rand(3000, 3), vt.VerletList(0.1, 0.02), threading.Event()
def work():
    while not done.is_set():
        verlet(x), vt.knn_neighbors(x, 4)
worker = threading.Thread(target=work)
worker.start()
edges = len(verlet(x).j)
for _ in range(10):
    if os.fork() == 0:
        signal.alarm(20)
        os._exit(len(verlet(x).j) != edges)
    assert os.wait()[1] == 0
done.set()
"""
    run_python("-W", "ignore", "-c", code, OMP_NUM_THREADS="2")


def test_the_threads_of_a_call_do_not_hang_pytorch_in_a_child(run_python):
    code = """
import os, signal, torch, vicinal
for _ in range(2):
    vicinal.radius_neighbors(range(50000), 1.5)
    if os.fork() == 0:
        signal.alarm(20)
        os._exit(int(torch.ones(1 << 22).sum() != 1 << 22))
    assert os.wait()[1] == 0
"""
    run_python("-W", "ignore", "-c", code, OMP_NUM_THREADS="2")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells that a process was forked")
def test_the_import_may_come_after_a_fork(run_python):
    code = """
import os, signal, torch
torch.rand(1 << 22).exp().sum()
if os.fork() == 0:
    signal.alarm(20)
    import vicinal
    os._exit(len(vicinal.radius_neighbors(range(50000), 1.5).j) != 99998)
assert os.wait()[1] == 0
"""
    run_python("-W", "ignore", "-c", code, OMP_NUM_THREADS="2")


def test_threads_that_share_a_plan_read_their_own_results():
    verlet, scatter, all_have_written = vicinal.VerletList(1.5, 0.2), vicinal.Scatter(), threading.Barrier(4)

    def work(n):
        verlet.update(np.arange(n))
        scatter.group(np.zeros(n, int))
        all_have_written.wait(20)
        return len(verlet.trim().j), scatter.counts()[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [2, 3, 4, 5])) == [(2, 2), (4, 3), (6, 4), (8, 5)]
    assert len(verlet.trim().j) in (2, 4, 6, 8), "a thread without results reads the latest"


def test_other_threads_run_during_a_call():
    x, out = np.random.default_rng(1).random((100_000, 3)), vicinal.NeighborList(j=np.full((100_000, 16), -2))
    worker = threading.Thread(target=vicinal.knn_neighbors, args=(x, 16), kwargs={"out": out})
    worker.start()
    saw_it_unfinished = False
    while worker.is_alive():
        written = [bool(out.j[row, 0] >= 0) for row in range(0, 100_000, 1000)]
        saw_it_unfinished |= any(written) and not all(written)
        time.sleep(0)
    assert saw_it_unfinished


@pytest.mark.gpu
def test_the_host_starts_no_cuda_context(run_python):
    code = """
import ctypes, vicinal
vicinal.radius_neighbors([0, 1], 2), vicinal.gpu_count()
driver, flags, active = ctypes.CDLL("libcuda.so.1"), ctypes.c_uint(), ctypes.c_int(1)
assert driver.cuDevicePrimaryCtxGetState(0, ctypes.byref(flags), ctypes.byref(active)) == 0 and not active.value
"""
    run_python("-c", code)


@pytest.mark.gpu
def test_a_capture_without_a_warm_up_is_told_so(run_python):
    code = """
import torch, vicinal
x, graph = torch.rand(9, 3, device="cuda"), torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = x + 1
    try:
        vicinal.knn_neighbors(x, 2)
    except vicinal.CaptureError as error:
        print(error)
graph.replay()
alive = vicinal.KnnSearch(2)
alive(y)
"""
    assert "once before the capture" in run_python("-c", code)


@pytest.mark.gpu
def test_the_first_call_of_a_stand_in_may_be_captured(run_python):
    code = """
import torch
from vicinal.compat.torch_cluster import radius
x, y, graph = torch.zeros(1, 1, device="cuda"), torch.ones(1, 1, device="cuda"), torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    edges = radius(x, y, r=2)
graph.replay()
assert edges.tolist() == [[0], [0]]
"""
    run_python("-c", code)


@pytest.mark.gpu
def test_the_graphs_of_torch_compile_may_come_first(run_python):
    code = """
import torch, vicinal.torch as vt
def step(x):
    edges = vt.radius_neighbors(x, 0.2, capacity=9000)
    return vt.scatter_sum(vt.spherical_harmonics(edges.vectors, 2), offsets=edges.offsets)
compiled = torch.compile(step, mode="reduce-overhead", fullgraph=True)
for _ in range(4):
    x = torch.rand(300, 3, device="cuda")
    torch.testing.assert_close(compiled(x), step(x))
vt.check()
"""
    run_python("-W", "ignore", "-c", code)


def test_the_example(run_python):
    assert "the same with padding and without" in run_python("-W", "ignore", PROJECT / "examples/15_torch_potential.py")


def test_the_code_in_the_manual_runs(run_python, tmp_path):
    for page in "python.md", "compat.md", "torchscript.md":
        blocks = (PROJECT / "docs" / page).read_text().split("```python\n")[1:]
        assert blocks
        (tmp_path / "page.py").write_text("".join(block.split("```")[0] for block in blocks))
        run_python("-W", "ignore", tmp_path / "page.py")
