"""Captures, streams and devices."""

import pytest
import torch
import vicinal
import vicinal.torch as vt
from torch.testing import assert_close
from vicinal.compat import torch_cluster as tc
from vicinal.compat import torch_scatter as ts

pytestmark = pytest.mark.gpu


def captured(work):
    """After one warm-up, on another stream than the capture's."""
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = work()
    return graph, result


def on_gpu(values):
    return torch.tensor(values, device="cuda")


@pytest.mark.parametrize("batched", [False, True])
def test_radius_replays(batched):
    x, y, batch = on_gpu([0.0]), on_gpu([1.0]), on_gpu([0])
    options = {"batch_x": batch, "batch_y": batch, "batch_size": 1} if batched else {}
    graph, edges = captured(lambda: tc.radius(x, y, r=2, **options))
    graph.replay()
    assert edges[:, edges[0] >= 0].tolist() == [[0], [0]]
    y.fill_(5.0)
    graph.replay()
    assert (edges == -1).all()


def test_every_compatible_search_replays_as_its_eager_call():
    x, y, batch = (
        torch.rand(90, 3, device="cuda"),
        torch.rand(90, 3, device="cuda"),
        torch.arange(90, device="cuda") // 44,
    )
    for search in (
        lambda: tc.radius(x, y, 0.4, batch, batch, 6, batch_size=3, ignore_same_index=True),
        lambda: tc.radius_graph(x, 0.3, batch, batch_size=3),
        lambda: tc.knn(x, y, 4, batch, batch, batch_size=3),
        lambda: tc.knn_graph(torch.cat([x, y], 1), 4, batch, batch_size=3),
        lambda: tc.nearest(x, y, batch, batch, 3)[None],
        lambda: tc.fps(x, batch, 0.3, False, 3)[None],
        lambda: tc.fps(x, ratio=torch.tensor(0.3), random_start=False, ptr=[0, 40, 90])[None],
        lambda: tc.grid_cluster(x, torch.tensor([0.1, 0.2, 0.3]))[None],
    ):
        graph, edges = captured(search)
        x.uniform_()
        graph.replay()
        assert torch.equal(edges[:, edges[0] >= 0], search())
    vicinal.check()


def test_a_thousand_replays_of_scatter_equal_one_call():
    src, index = torch.randn(5000, 4, device="cuda"), torch.randint(90, (5000,), device="cuda")
    outs = [torch.empty(size, 4, device="cuda") for size in (100, 100, 100, 5000)]

    def work():
        compatible = [f(src, index, 0, dim_size=100) for f in (ts.scatter_mean, ts.scatter_add, ts.scatter_softmax)]
        native = vicinal.scatter_mean, vicinal.scatter_max, vicinal.scatter_sum, vicinal.scatter_softmax
        return (
            *compatible,
            *ts.scatter_max(src, index, 0, dim_size=100),
            *(f(src, index, 100, out=out) for f, out in zip(native, outs, strict=True)),
        )

    graph, results = captured(work)
    src.normal_()
    for _ in range(1000):
        graph.replay()
    replayed = [result.clone() for result in results]
    assert all(map(torch.equal, replayed, work()))


def test_segments_replay_with_other_offsets():
    src, indptr = torch.randn(90000, 4, device="cuda"), on_gpu([0, 10, 80000, 90000])
    graph, results = captured(lambda: (ts.segment_csr(src, indptr), *ts.segment_min_csr(src, indptr)))
    indptr.copy_(on_gpu([5, 50000, 50000, 70000]))
    graph.replay()
    assert all(map(torch.equal, results, (ts.segment_csr(src, indptr), *ts.segment_min_csr(src, indptr))))
    indptr[1] = 60000
    graph.replay()
    with pytest.raises(vicinal.DeviceFault, match="group 1"):
        vicinal.check()


def test_segments_on_several_streams_share_a_plan():
    """A call may return before its results are written, but not while it needs the plan."""
    src = torch.randint(-9, 9, (1 << 18, 64), device="cuda").float()
    totals = torch.cat([src.new_zeros(1, 64), src.cumsum(0)])
    even = torch.arange(0, len(src) + 1, 32, device="cuda")
    cases = [even, even[::1024], torch.cat([even[:-2000], even[-1:]]), even.flip(0)] * 10
    streams, results = [torch.cuda.Stream() for _ in range(3)], []
    torch.cuda.synchronize()
    for turn, indptr in enumerate(cases):
        with torch.cuda.stream(streams[turn % 3]):
            if turn % 4 == 3:
                with pytest.raises(vicinal.DeviceFault, match="group 0"):
                    ts.segment_csr(src, indptr)
            else:
                results.append((indptr, ts.segment_csr(src, indptr)))
    torch.cuda.synchronize()
    assert all(torch.equal(result, totals[indptr].diff(dim=0)) for indptr, result in results)


@pytest.mark.parametrize(
    ("features", "dtype"), [(64, torch.float32), (12, torch.float32), (8, torch.float16), (6, torch.int64)]
)
def test_segments_of_many_rows(features, dtype):
    """So many that the first tasks hold their results back, with crowded and empty groups among those."""
    sizes = torch.randint(40, (1 << 19,), device="cuda")
    sizes[5000:6000], sizes[[77, 90_000]] = 0, 30_000
    index = torch.repeat_interleave(sizes)
    src = torch.randint(-1, 2, (len(index), features), device="cuda", dtype=dtype)
    indptr = torch.cat([sizes.new_zeros(1), sizes.cumsum(0)])
    sums = src.new_zeros(len(sizes), features).index_add_(0, index, src)
    assert torch.equal(ts.segment_csr(src, indptr, torch.full_like(sums, 9)), sums)
    assert all(map(torch.equal, ts.segment_max_csr(src, indptr), ts.segment_max_coo(src, index, dim_size=len(sizes))))
    assert torch.equal(ts.gather_csr(sums, indptr), sums[index])


def test_a_long_scattered_sum_replays():
    src, index = (
        torch.randint(-9, 9, (1 << 22,), device="cuda").float(),
        torch.randint(70000, (1 << 22,), device="cuda"),
    )
    graph, result = captured(lambda: ts.scatter_add(src, index, dim_size=70000))
    index.random_(70000)
    graph.replay()
    assert torch.equal(result, src.new_zeros(70000).index_add_(0, index, src))


def test_a_missing_size_is_named_and_leaves_the_capture_intact():
    x, index = torch.rand(8, 3, device="cuda"), torch.arange(8, device="cuda") // 4
    tc.knn_graph(x, 1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for argument, call in (
            ("batch_size", lambda: tc.radius_graph(x, 1, index)),
            ("batch_size", lambda: tc.fps(x, index)),
            ("batch_size", lambda: vicinal.knn_neighbors(vicinal.Points(x, index), 1)),
            ("dim_size or out", lambda: ts.scatter_add(x, index, 0)),
            ("dim_size or out", lambda: vicinal.scatter_sum(x, index)),
            ("out", lambda: ts.gather_csr(x[:7], index)),
            ("capacity", lambda: vt.radius_neighbors(x, 1)),
        ):
            with pytest.raises(vicinal.CaptureError, match=f"pass {argument}"):
                call()
        total = ts.scatter_add(index, index, dim_size=2)
    graph.replay()
    assert total.tolist() == [0, 4]


def test_a_softmax_needs_no_size():
    src, index = torch.randn(5, 2, device="cuda"), on_gpu([0, 0, 1, 1, 1])
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = ts.scatter_softmax(src, index, 0), vt.scatter("log_softmax", src, index)
    index.copy_(on_gpu([900, -1, 3, 900, 3]))
    graph.replay()
    vicinal.check()
    assert_close(results, (ts.scatter_softmax(src, index, 0), vt.scatter("log_softmax", src, index)))


def test_a_reduction_keeps_the_size_of_its_eager_call():
    src, edges = torch.randn(5, device="cuda"), on_gpu([[0] * 5, [0, 3, 1, 3, 1]])

    def work():
        return ts.scatter_mean(src, edges[1]), *ts.scatter_max(src, edges[1]), ts.scatter_add(src, edges[1])

    graph, results = captured(work)
    edges[1] = on_gpu([3, 2, 2, 0, 0])
    graph.replay()
    vicinal.check()
    assert all(map(torch.equal, results, work()))
    edges[1, 2] = 4
    graph.replay()
    with pytest.raises(vicinal.DeviceFault, match="entry 2"):
        vicinal.check()


def test_sizes_are_kept_in_inference_mode_and_under_torch_func():
    src, edges = torch.randn(3, device="cuda"), on_gpu([[0, 2, 2], [0, 3, 1]])
    for work in (
        torch.inference_mode()(lambda: ts.scatter_add(src, edges[0])),
        lambda: torch.func.grad(lambda src: ts.scatter_add(src, edges[1]).square().sum())(src),
    ):
        graph, result = captured(work)
        graph.replay()
        assert torch.equal(result, work())


def test_the_fault_of_a_replay_stays_until_it_is_checked():
    x, index = on_gpu([0.0, 5, 10]), on_gpu([0])
    graph, _ = captured(lambda: (vicinal.radius_neighbors(x, 2, capacity=2), vicinal.gather(x, index)))
    for tensor, wrong, words in (x, 1, "6"), (index, 7, "entry 0 of the index"):
        right = tensor.clone()
        for values in torch.full_like(tensor, wrong), right:
            tensor.copy_(values)
            graph.replay()
        with pytest.raises(vicinal.DeviceFault, match=words):
            vicinal.check()
        vicinal.check()


def test_a_larger_call_leaves_a_graph_its_scratch():
    x, search = torch.rand(200, 3, device="cuda"), vicinal.KnnSearch(3)
    graph, found = captured(lambda: search(x))
    search(torch.rand(9000, 3, device="cuda"))
    bystanders = [torch.full((4000,), 7, device="cuda") for _ in range(50)]
    graph.replay()
    assert torch.equal(found.j, search(x).j) and all((each == 7).all() for each in bystanders)


def test_a_verlet_list_and_its_forces_replay():
    x, verlet, cell = (
        8 * torch.rand(500, 3, device="cuda", dtype=torch.float64),
        vt.VerletList(1.5, 0.3),
        8 * torch.eye(3, device="cuda"),
    )

    def forces(search):
        moving = x.detach().requires_grad_()
        edges = search(moving)
        return torch.autograd.grad((vt.spherical_harmonics(edges.vectors, 2)[:, 6] * edges.distances).sum(), moving)[0]

    graph, replayed = captured(lambda: forces(lambda moving: verlet(moving, 8.0, capacity=9000)))
    for _ in range(30):
        x += 0.01 * torch.randn_like(x)
        graph.replay()
    vicinal.check()
    assert_close(replayed, forces(lambda moving: vt.radius_neighbors(moving, 1.5, cell)))
    assert 1 < verlet.rebuilds < 15


def test_work_follows_the_stream_and_the_device():
    x, stream = torch.rand(500, 3), torch.cuda.Stream()
    staged, late = x.cuda(), torch.zeros(500, 3, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(100_000_000)
        edges = tc.knn(late.copy_(staged), late, 4)
    stream.synchronize()
    assert edges.device == staged.device and torch.equal(edges.cpu(), tc.knn(x, x, 4))
    for call in (
        lambda: tc.knn(x, staged, 1),
        lambda: tc.knn(staged, x, 1),
        lambda: vicinal.knn_neighbors(staged, 1, queries=x),
    ):
        with pytest.raises(ValueError, match="cpu.*cuda:0|cuda:0.*cpu"):
            call()


def test_two_gpus():
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    x = torch.rand(50, 3, device="cuda:1")
    assert torch.equal(tc.knn(x, x, 3).cpu(), tc.knn(x.cpu(), x.cpu(), 3)) and torch.cuda.current_device() == 0
    with pytest.raises(ValueError, match="cuda:1.*cuda:0"):
        tc.knn(x, x.to("cuda:0"), 1)


def test_cupy_arrays_on_their_stream_and_in_their_capture():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.random.rand(300, 3)
        found = vicinal.radius_neighbors(x, 0.2, 1.0, sorted=True)
        assert found.j.tolist() == vicinal.radius_neighbors(x.get(), 0.2, 1.0, sorted=True).j.tolist()
        plan = vicinal.Scatter(found.i, 300)
        sums = plan("sum", vicinal.spherical_harmonics(found.vectors, 2))
        stream.begin_capture()
        replayed = vicinal.Harmonics(2).sum(found.vectors, offsets=found.offsets)
        stream.end_capture().launch(stream)
        assert cupy.allclose(sums, replayed)
