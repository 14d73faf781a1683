"""The package on NumPy arrays, against brute force."""

import copy
import itertools
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import vicinal
from numpy.testing import assert_allclose, assert_array_equal

CELL = np.array([[3, 0, 0], [1, 3, 0], [-0.5, 1, 3.5]])


def cloud(n, seed=1, dimensions=3):
    return np.random.default_rng(seed).uniform(0, 3, (n, dimensions))


def brute_force(x, cutoff, cell=CELL, pbc=(1, 1, 1)):
    pairs = set()
    for shift in itertools.product(*(range(-2 * flag, 2 * flag + 1) for flag in pbc)):
        distances = np.linalg.norm(x[None] - x[:, None] + np.array(shift) @ cell, axis=2)
        pairs |= {(i, j, *shift) for i, j in np.argwhere(distances < cutoff) if i != j or any(shift)}
    return pairs


def pairs_of(found):
    return {(i, j, *shift) for i, j, shift in zip(found.i, found.j, found.shifts, strict=True) if i >= 0}


@pytest.mark.parametrize("pbc", [(1, 1, 1), (1, 0, 1), (0, 0, 0)])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda x: np.repeat(x, 2, 0)[::2]])
def test_radius_neighbors(pbc, layout):
    x = layout(cloud(30))
    found = vicinal.radius_neighbors(x, 1.7, CELL, pbc)
    assert pairs_of(found) == brute_force(x, 1.7, pbc=pbc)
    assert_allclose(found.vectors, x[found.j] - x[found.i] + found.shifts @ CELL, atol=1e-14)
    assert_array_equal(found.offsets, np.searchsorted(found.i, range(31)))


def test_atoms_give_the_list_of_ase():
    build, lists = pytest.importorskip("ase.build"), pytest.importorskip("ase.neighborlist")
    for atoms in build.bulk("Cu"), build.fcc111("Pt", (2, 1, 3), vacuum=5), build.molecule("C6H6"):
        i, j, shifts = lists.neighbor_list("ijS", atoms, 4.2)
        assert pairs_of(vicinal.radius_neighbors(atoms, 4.2)) == pairs_of(vicinal.NeighborList(i, j, shifts=shifts))


def test_cells_come_in_many_forms():
    x = [[0.5, 0.5], [9.5, 0.5]]
    for cell in 10, [10, 10], np.diag([10, 10]), np.eye(3) * 10, np.diag([10.0, 10])[None]:
        assert_array_equal(vicinal.radius_neighbors(x, 1.5, cell).shifts, [[-1, 0], [1, 0]])
    batch = vicinal.Points(np.zeros((2, 1)), batch=[0, 1])
    found = vicinal.radius_neighbors(batch, 2.5, np.array([[[1.0]], [[2.0]]]), np.array([[True], [False]]))
    assert_array_equal(found.offsets, [0, 4, 4])
    assert_array_equal(vicinal.radius_neighbors(batch, 2.5, [[[1]], [[2]]], [[True], [False]]).offsets, [0, 4, 4])


def test_single_calls_leave_nothing_for_the_next():
    x = cloud(30)
    first = vicinal.radius_neighbors(x, 1.7, CELL)
    with pytest.raises(vicinal.DeviceFault):
        vicinal.radius_neighbors(x, 1.7, CELL, capacity=1)
    with pytest.raises(vicinal.DeviceFault):
        vicinal.radius_neighbors(x * np.nan, 1.7, CELL)
    for n in 0, 1, 17, 32, 33:
        assert pairs_of(vicinal.radius_neighbors(cloud(n), 1.2, CELL)) == brute_force(cloud(n), 1.2)
    assert_array_equal(vicinal.radius_neighbors(x, 1.7, CELL).j, first.j)


def test_a_large_list_keeps_its_memory_while_any_view_lives():
    def search(seed):
        return vicinal.radius_neighbors(cloud(800, seed), 9.0, quantities=["distances"])

    view = search(1).distances[5:][::2]
    values = view.copy()
    later = search(2)
    assert later.distances.flags.writeable
    assert_array_equal(view, values)
    assert_array_equal(pickle.loads(pickle.dumps(later)).j, later.j)

    address, expected = later.distances.ctypes.data, later.distances.copy()
    del later
    again = search(2)
    assert again.distances.ctypes.data == address
    assert_array_equal(again.distances, expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("cutoff", [1.2, 3.3])
def test_lists_that_outgrow_the_caches_hold_the_same(dtype, cutoff):
    x = cloud(300).astype(dtype)
    exact = vicinal.radius_neighbors(x, cutoff, CELL)
    lengths = np.diff(exact.offsets)
    width = int(lengths.max()) + 3
    edges = vicinal.radius_neighbors(x, cutoff, CELL, capacity=1 << 20)
    shape = (1 << 20) // width + 300, width
    padded = vicinal.NeighborList(
        j=np.ones(shape, np.int32), shifts=np.ones((*shape, 3), np.int64), vectors=np.ones((*shape, 3), dtype)
    )
    vicinal.radius_neighbors(x, cutoff, CELL, out=padded)

    used = np.arange(width) < np.pad(lengths, (0, shape[0] - 300))[:, None]
    for name in "i", "j", "shifts", "vectors", "distances":
        expected, padding = getattr(exact, name), -1 if name in "ij" else 0
        assert_array_equal(getattr(edges, name)[: len(expected)], expected)
        assert (getattr(edges, name)[len(expected) :] == padding).all()
        if (rows := getattr(padded, name)) is not None:
            assert_array_equal(rows[used], expected)
            assert (rows[~used] == padding).all()


def test_a_plan_grows_and_fills_out_in_each_form():
    search = vicinal.RadiusSearch(1.5, sorted=True)
    for n in 3, 50, 4:
        assert len(search(np.arange(n)).j) == 2 * (n - 1)
    x = np.arange(3, dtype=np.float32)
    rows = vicinal.NeighborList(j=np.empty((3, 2), np.int32), lengths=np.empty(3, np.int64))
    assert search(x, out=rows) is rows
    assert_array_equal(rows.j, [[1, -1], [0, 2], [1, -1]])
    assert_array_equal(search(x, out=vicinal.NeighborList(counts=np.empty(3, int))).counts, rows.lengths)
    assert_array_equal(search(x, capacity=5).i, [0, 1, 1, 2, -1])
    with pytest.raises(vicinal.DeviceFault) as fault:
        search(x, capacity=3)
    assert fault.value.needed == 4
    assert len(search(x).j) == len(pickle.loads(pickle.dumps(search))(x).j) == 4


def test_options_reach_the_search():
    def neighbors(points=(0, 1, 3), **options):
        return vicinal.radius_neighbors(points, 9, sorted=True, **options).j.tolist()

    assert neighbors(half=True) == [1, 2, 2]
    assert neighbors(max_neighbors=1) == [1, 0, 1]
    assert neighbors(max_neighbors=1, keep="lowest_index", include_self=True) == [0, 0, 0]
    assert neighbors(queries=[11.5]) == [2]
    assert neighbors(vicinal.Points([0, 1, 3], count=2, owned=1)) == [1]
    assert neighbors(vicinal.Points([0, 1, 3], offsets=[0, 1, 3])) == [2, 1]
    assert neighbors(filter=vicinal.PairFilter(lower_cutoff=1.5, exclusions=[[2], [-1], [0]])) == [2, 1]
    assert neighbors(np.eye(5)[:2]) == [1, 0]
    assert neighbors(np.zeros((0, 3))) == []


def test_a_verlet_list_follows_moving_points():
    x, verlet = cloud(30), vicinal.VerletList(1.2, 0.4)
    for step in range(20):
        x = x * 0.99 + 0.02 * cloud(30, step)
        verlet.update(x, CELL)
        assert pairs_of(verlet.trim()) == brute_force(x, 1.2)
    assert 1 <= verlet.rebuilds < 10
    with pytest.raises(vicinal.InvalidArgument, match="call update"):
        copy.deepcopy(verlet).trim()


def test_the_rows_of_a_verlet_list_last_until_a_rebuild_or_a_wrap():
    x, verlet = cloud(30), vicinal.VerletList(1.2, 0.4)
    verlet.update(x, CELL)
    rows = verlet.rows()
    assert pairs_of(rows) == brute_force(x, 1.6)
    verlet.update(x + 0.01, CELL)
    assert verlet.rows() is rows
    x[3] += CELL[0]
    verlet.update(x, CELL)
    assert verlet.rebuilds == 1
    assert pairs_of(verlet.rows()) == brute_force(x, 1.6)
    verlet.update(cloud(60), CELL)  # A larger plan, which counts its revisions anew.
    assert pairs_of(verlet.rows()) == brute_force(cloud(60), 1.6)


@pytest.mark.parametrize("dimensions", [2, 7])
def test_knn_and_nearest(dimensions):
    x, y = cloud(40, 1, dimensions), cloud(9, 2, dimensions)
    distances = np.linalg.norm(y[:, None] - x, axis=2)
    found = vicinal.knn_neighbors(x, 5, queries=y)
    assert_array_equal(found.j, distances.argsort(1)[:, :5])
    assert_allclose(found.distances, np.sort(distances, 1)[:, :5])
    assert_array_equal(vicinal.nearest_neighbors(x, queries=y, quantities=("vectors",)).vectors, x[found.j[:, 0]] - y)
    assert_array_equal(vicinal.knn_neighbors(x[:2], 2).j, [[1, -1], [0, -1]])


def test_sampling_and_clustering():
    x = [0, 300, 1000, 10]
    assert vicinal.farthest_points(x, 3).indices.tolist() == [0, 2, 1]
    assert vicinal.farthest_points(x, ratio=0.5, start=1).distances.tolist() == [np.inf, 700]
    assert vicinal.farthest_points(vicinal.Points(x, [0, 0, 2, 2]), [1, 0, 2]).indices.tolist() == [0, 2, 3]
    assert vicinal.farthest_points(x, 2, out=vicinal.Samples(np.empty(3, int))).indices.tolist() == [0, 2, -1]
    assert vicinal.grid_cluster(x, 100).tolist() == [0, 3, 10, 0]
    assert vicinal.grid_cluster(x, [100], start=-100, compact=True).tolist() == [0, 1, 2, 0]
    assert vicinal.greedy_matching([0, 1], [1, 2], 3, weights=[1.0, 2.0]).tolist() == [0, 1, 1]
    assert vicinal.random_walks([0, 1], [1, 2], 3, [0], 3)[0].tolist() == [[0, 1, 2, 2]]
    assert vicinal.random_walks([1, 0], [2, 1], None, [0, 5], 2, sort=True)[1].tolist() == [[0, 1], [-1, -1]]
    x, size = np.float32([0, 0.5, 1]), np.float32([0.1])
    assert vicinal.grid_cluster(x, size).tolist() == [0, 4, 9]
    assert vicinal.grid_cluster(x, size, in_points_type=True).tolist() == [0, 5, 10]


def test_sampling_of_edges():
    rows = [0, 7, 8, 10]
    for size, ends in (
        ({"count": 3}, [2, 5]),
        ({"ratio": 0.5}, [1, 5]),
        ({"count": 1 << 40}, [2, 9]),
        ({"count": 0}, [0, 0]),
    ):
        edges, offsets = vicinal.sample_edges(rows, [2, 0], seed=4, **size)
        assert offsets.tolist() == [0, *ends]
        assert len(set(edges[: ends[0]]) & {8, 9}) + len(set(edges[ends[0] :]) & {*range(7)}) == len(edges) == ends[1]
        padded, _ = vicinal.sample_edges(rows, [2, 0], seed=4, out=(np.empty(10, np.int32), None), **size)
        assert padded.tolist() == [*edges, *[-1] * (10 - len(edges))]
    with pytest.raises(vicinal.DeviceFault, match="at least 5"):
        vicinal.sample_edges(rows, [2, 0], 3, out=(np.empty(4, int), None))
    with pytest.raises(vicinal.DeviceFault, match="start"):
        vicinal.sample_edges(rows, [3], 1)
    with pytest.raises(vicinal.InvalidArgument, match="either count or ratio"):
        vicinal.sample_edges(rows, [0])


@pytest.mark.parametrize(
    "operation, oracle",
    [("sum", np.sum), ("mean", np.mean), ("product", np.prod), ("min", np.min), ("max", np.max), ("variance", np.var)],
)
def test_reductions(operation, oracle):
    source, index = cloud(4, 1, 30), np.arange(30) % 4 - 1
    expected = np.stack([oracle(source[:, index == group], 1) for group in range(3)], 1)
    assert_allclose(vicinal.scatter(operation, source, index, dim=-1, correction=0), expected)
    assert_allclose(vicinal.Scatter(index, dim=1)(operation, source, correction=0), expected)
    order = np.argsort(index, kind="stable")
    offsets = np.searchsorted(index[order], range(4))
    assert_allclose(vicinal.scatter(operation, source.T[order], offsets=offsets, correction=0), expected.T)


def test_scatter_options():
    source, index, out, arg = np.array([3.0, 5, 4]), np.array([0, 0, 2]), np.ones(4), np.empty(4, int)
    assert vicinal.scatter_sum(source, index, out=out, combine=True).tolist() == [9, 1, 5, 1]
    assert vicinal.scatter_max(source, index, out=out, arg=arg, fill=-1).tolist() == [5, -1, 4, -1]
    assert arg.tolist() == [1, 3, 2, 3]
    assert vicinal.atomic_scatter("min", source, index, 4, arg=arg).tolist() == [3, 0, 4, 0]
    assert arg.tolist() == [0, 3, 2, 3]
    assert vicinal.scatter_min(source, offsets=[0, 0, 2, 2, 3], out=out, arg=arg, fill=8).tolist() == [8, 3, 8, 4]
    assert arg.tolist() == [3, 0, 3, 2]
    assert vicinal.gather(source, [2, -1], fill=7).tolist() == [4, 7]
    assert_allclose(vicinal.scatter_softmax(source, index), [1 / (1 + np.e**2), 1 / (1 + np.e**-2), 1])
    plan = vicinal.Scatter(index)
    assert plan.counts().tolist() == [2, 0, 1]
    assert plan.backward("product", np.ones(3), source).tolist() == [5, 3, 1]
    assert plan("sum", np.broadcast_to(2.0, 3)).tolist() == [4, 0, 2]


def test_harmonics():
    harmonics, x = vicinal.Harmonics(2), np.array([[2.0, 3, 6]])
    values, gradients, hessians = harmonics.with_hessians(x)
    assert_allclose(values[0, [0, 1, 8]], [0.2820947917738781, 0.2094010765298228, -0.05574226686694281])
    assert_allclose(gradients[0, :, 3], [0.0641023703663, -0.0085469827155, -0.017093965431])
    assert hessians.shape == (1, 3, 3, 9)
    assert_allclose(harmonics.backward(x, np.ones((1, 9))), gradients.sum(2))
    assert_allclose(harmonics.sum(x, [[2, 3]], offsets=[0, 1])[0], [2 * values[0], 3 * values[0]])
    assert_allclose(harmonics.sum_backward(x, [2], np.ones((1, 9)), offsets=[0, 1])[1], values.sum(1))
    assert_allclose(vicinal.solid_harmonics(x, 1, normalization="norm", polar_axis="y"), [[1, 2, 3, 6]])


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "words, call",
    [
        ("cutoff", lambda: vicinal.radius_neighbors(cloud(2), -1)),
        ("NaN", lambda: vicinal.radius_neighbors([0, np.nan], 1)),
        ("no cell", lambda: vicinal.radius_neighbors(cloud(2), 1, pbc=True)),
        ("cell has the shape", lambda: vicinal.radius_neighbors(cloud(2), 1, np.eye(2))),
        ("negative", lambda: vicinal.radius_neighbors(cloud(2)[::-1], 1)),
        ("complex128", lambda: vicinal.radius_neighbors(cloud(2) + 0j, 1)),
        ("byte order", lambda: vicinal.radius_neighbors(cloud(2).astype(">f8"), 1)),
        ("'ice.xyz', but must be an array", lambda: vicinal.radius_neighbors("ice.xyz", 1)),
        ("sort the points", lambda: vicinal.knn_neighbors(vicinal.Points(cloud(3), [1, 0, 1]), 1)),
        ("k is 0", lambda: vicinal.knn_neighbors(cloud(2), 0)),
        ("max_distance is 0", lambda: vicinal.knn_neighbors(cloud(2), 1, max_distance=0)),
        ("read-only", lambda: vicinal.scatter_sum([1.0], [0], out=read_only(np.ones(1)))),
        ("entry 0 of the index", lambda: vicinal.scatter_sum([1.0], [5], 2)),
        ("entry 0 of the index", lambda: vicinal.gather([1.0], [5])),
        ("operation is 'median'", lambda: vicinal.scatter("median", [1.0], [0])),
        ("call group", lambda: vicinal.Scatter()("sum", [1.0])),
        ("cell is for 2 systems, but there is one", lambda: vicinal.radius_neighbors(cloud(2), 1, [CELL, CELL])),
        ("list of names", lambda: vicinal.radius_neighbors(cloud(2, dimensions=4), 1, quantities="distances")),
        ("must be a NeighborList", lambda: vicinal.radius_neighbors(cloud(2), 1, out=np.empty(9))),
        ("must be a NeighborList", lambda: vicinal.knn_neighbors(cloud(2), 1, out=np.empty(9))),
        ("must be a NeighborList", lambda: vicinal.nearest_neighbors(cloud(2), out=np.empty(9))),
        ("must be a Samples", lambda: vicinal.farthest_points(cloud(2), 1, out=np.empty(9))),
        ("tuple of 2", lambda: vicinal.random_walks([0], [0], 1, [0], 1, out=np.empty(9))),
        ("tuple of 3", lambda: vicinal.Harmonics(1).with_hessians(cloud(2), out=(None, None))),
        ("own capacity", lambda: vicinal.radius_neighbors(cloud(2), 1, capacity=1, out=vicinal.NeighborList())),
        ("dim_size is 5", lambda: vicinal.atomic_scatter("sum", [1.0], [0], 5, out=np.empty(2))),
        ("neither j nor counts", lambda: vicinal.radius_neighbors(cloud(2), 1, out=vicinal.NeighborList())),
        (
            "out.j has room",
            lambda: vicinal.radius_neighbors(cloud(2), 1, out=vicinal.NeighborList(j=np.eye(1, dtype=int))),
        ),
        (
            "out.offsets .* an array",
            lambda: vicinal.radius_neighbors(cloud(2), 1, out=vicinal.NeighborList(j=np.arange(9))),
        ),
        ("or a RadiusSearch$", lambda: vicinal.VerletList(1, 0.1).update(cloud(2, dimensions=4))),
        ("l_max is 201", lambda: vicinal.Harmonics(201)),
        ("NaN", lambda: vicinal.spherical_harmonics([[np.nan, 0, 0]], 1)),
    ],
)
def test_bad_input_is_named(words, call):
    with pytest.raises(vicinal.Error, match=words):
        call()


def test_threads_share_a_plan_or_have_their_own():
    shared, clouds = vicinal.RadiusSearch(1.0), [cloud(50 + 40 * k, k) for k in range(8)]
    expected = [len(shared(x).j) for x in clouds]
    with ThreadPoolExecutor(4) as pool:
        for search in shared, lambda x: vicinal.radius_neighbors(x, 1.0):
            assert [len(found.j) for found in pool.map(search, clouds)] == expected


def test_wrapping_counts_the_cells_that_it_takes_off():
    cell, x = np.array([[4.0, 0, 0], [1, 5, 0], [0, 0, 6]]), 30 * np.random.default_rng(1).normal(size=(50, 3))
    wrapped, counters = x.copy(), np.zeros((50, 3), np.int32)
    vicinal.wrap_points(wrapped, cell, "TTF", image_counters=counters, origin=[1, 1, 1])
    assert np.allclose(wrapped + counters @ cell, x) and not counters[:, 2].any()
    assert not np.floor((wrapped - 1) @ np.linalg.inv(cell))[:, :2].any()
    with pytest.raises(vicinal.InvalidArgument, match="in place"):
        vicinal.wrap_points(x.tolist(), cell)


def test_the_package_loads_no_mpi(run_python):
    code = "import vicinal; vicinal.radius_neighbors([0.0], 1); print('mpi.so' in open('/proc/self/maps').read())"
    assert run_python("-c", code) == "False\n"


def test_the_constants_are_those_of_the_header():
    header = "".join(path.read_text() for path in Path(__file__).parents[2].glob("include/vicinal/c/*.h"))
    constants = {name: int(value) for name, value in re.findall(r"VICINAL_(\w+) = (\d+)", header)}
    assert all(constants[f"{kind.name}_PLAN"] == kind for kind in vicinal._plans.Kind)
    assert [constants[name.upper()] for name in vicinal._scatter.OPERATIONS] == list(range(1, constants["COUNTS"]))
