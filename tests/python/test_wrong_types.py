"""Gives each argument of each entry point, in turn, values that it cannot mean."""

import re

import numpy as np
import pytest
import torch
import vicinal
import vicinal.torch as vt
from vicinal.compat import sphericart
from vicinal.compat import torch_cluster as tc
from vicinal.compat import torch_scatter as ts
from vicinal.compat.sphericart import torch as sphericart_torch

FOREIGN_WORDS = re.compile(
    r"\b(View|std::|options\.|capacity\.|cells\.|list\.|filter\.|output\.|VICINAL_|NULL|by_system)"
)


def with_points(call, fields=("batch", "batch_size")):
    def with_fields(positions, **arguments):
        return call(vicinal.Points(positions, **{name: arguments.pop(name) for name in fields}), **arguments)

    return with_fields


def filtered(points, types, radii, ids, count, owned, **conditions):
    points = vicinal.Points(points, types=types, radii=radii, ids=ids, count=count, owned=owned)
    return vicinal.radius_neighbors(points, 2, filter=vicinal.PairFilter(**conditions))


def followed(module):
    def call(points, cell, pbc, rebuild, quantities, capacity, **options):
        verlet = module.VerletList(**options)
        if module is vt:
            return verlet(points, cell, pbc, rebuild=rebuild, quantities=quantities, capacity=capacity)
        verlet.update(points, cell, pbc, rebuild=rebuild)
        return verlet.trim(quantities=quantities, capacity=capacity)

    return call


def method(module, name):
    def call(l_max, solid, **arguments):
        return getattr(module.Harmonics(l_max, solid=solid), name)(**arguments)

    return call


def shared_calls(module, array):
    x, index, pairs = array(np.random.default_rng(0).random((4, 3))), array([0, 0, 1, 1]), array([1, 1, 0, 0])
    offsets, box = array([0, 2, 4]), {"cell": 3.0, "pbc": True}
    found = {"metric": "euclidean", "quantities": ["vectors"]}
    search = box | found | {"cutoff": 1.0, "half": False, "include_self": False, "sorted": True, "keep": "nearest"}
    grouping = {"source": x, "dim_size": 2, "dim": 0, "sorted": False, "length": 4, "correction": 1}
    graph = {"i": index, "j": pairs, "num_nodes": 2, "seed": 1}
    degree = {"vectors": x, "l_max": 2}
    yield module.radius_neighbors, search | {"points": x, "queries": x, "max_neighbors": 3, "capacity": 99}
    yield with_points(module.radius_neighbors), search | {"positions": x, "batch": index, "batch_size": 2}
    yield (
        module.knn_neighbors,
        box | found | {"points": x, "k": 2, "queries": x, "include_self": False, "max_distance": 1.0},
    )
    yield module.nearest_neighbors, box | found | {"points": x, "queries": x, "max_distance": 1.0}
    yield (
        followed(module),
        box
        | {
            "points": x,
            "cutoff": 1.0,
            "skin": 0.1,
            "width": 8,
            "half": False,
            "include_self": False,
            "rebuild": "force",
            "quantities": [],
            "capacity": 99,
        },
    )
    yield module.farthest_points, box | {"points": x, "count": 2, "start": 1}
    yield module.farthest_points, {"points": x, "ratio": 0.5, "seed": 1}
    yield module.grid_cluster, {"points": x, "size": 0.5, "start": 0.0, "end": 1.0, "compact": True}
    yield module.greedy_matching, graph | {"weights": x[:, 0]}
    yield module.random_walks, graph | {"starts": index, "length": 2, "p": 2.0, "q": 2.0}
    for operation in "sum", "max", "variance", "softmax":
        yield module.scatter, grouping | {"operation": operation, "index": index}
        yield module.scatter, grouping | {"operation": operation, "offsets": offsets}
    yield module.scatter, grouping | {"operation": "gather", "source": x[:2], "index": index}
    yield module.scatter, grouping | {"operation": "gather", "source": x[:2], "offsets": offsets}
    yield module.spherical_harmonics, degree | {"normalization": "norm", "polar_axis": "y"}
    yield method(module, "with_hessians"), degree | {"solid": True}
    yield method(module, "sum"), degree | {"solid": True, "weights": x, "offsets": offsets}


def native_calls():
    yield vicinal.sample_edges, {"row_offsets": np.array([0, 2, 5]), "starts": np.array([1, 0]), "count": 2, "seed": 1}
    yield vicinal.sample_edges, {"row_offsets": np.array([0, 2, 5]), "starts": np.array([1, 0]), "ratio": 0.5}
    x, index, edges = np.random.default_rng(0).random((4, 3)), np.array([0, 0, 1, 1]), np.zeros((4, 2), int)
    rows, sums, degree = vicinal.NeighborList(j=edges), np.zeros((2, 3)), {"l_max": 0, "solid": False, "vectors": x}
    into = {"source": x, "index": index, "out": sums, "arg": sums.astype(int), "combine": True}
    yield (
        filtered,
        {
            "points": x,
            "types": index,
            "radii": x[:, 0],
            "ids": np.arange(4),
            "count": 4,
            "owned": 3,
            "lower_cutoff": 0.1,
            "type_cutoffs": np.ones((2, 2)),
            "radius_rule": "larger",
            "exclusions": index * 0 - 1,
            "exclusion_offsets": np.arange(5),
        },
    )
    yield vicinal.radius_neighbors, {"points": x, "cutoff": 0.01, "out": rows, "filter": vicinal.PairFilter()}
    yield (
        lambda **arrays: vicinal.knn_neighbors(x, 2, out=vicinal.NeighborList(**arrays)),
        {"j": edges, "distances": 1.0 * edges},
    )
    yield (
        vicinal.farthest_points,
        {"points": x, "ratio": 0.5, "plain_product": True, "out": vicinal.Samples(index.copy())},
    )
    yield vicinal.scatter_max, into
    yield vicinal.scatter_sum, {"source": x, "index": index, "fill": 1.0}
    yield vicinal.atomic_scatter, into | {"operation": "max", "dim_size": 2, "dim": 0}
    yield vicinal.Scatter, {"index": index, "dim_size": 2, "dim": 0, "sorted": True, "length": 4}
    yield (
        vicinal.Scatter(index).backward,
        {"operation": "variance", "out_gradient": sums, "saved": x, "out": x * 0, "correction": 0},
    )
    yield vicinal.Scatter(index).counts, {"out": np.zeros(2, int)}
    yield method(vicinal, "backward"), degree | {"values_gradient": x[:, :1], "out": x * 0}
    yield (
        method(vicinal, "__call__"),
        degree | {"vectors": x[None], "lengths": np.array([3]), "out": np.zeros((1, 4, 1))},
    )
    yield (
        method(vicinal, "sum_backward"),
        degree | {"weights": x[:, 0], "sums_gradient": sums[:, :1], "offsets": np.array([0, 2, 4])},
    )
    yield vicinal.set_num_threads, {"threads": 2}
    yield (
        lambda xyz, **options: sphericart.SphericalHarmonics(**options).compute(xyz),
        {"xyz": x, "l_max": 2, "normalized": True},
    )


def torch_calls():
    x, index, offsets = torch.rand(4, 3), torch.tensor([0, 0, 1, 1]), torch.tensor([0, 2, 4])
    two = {"x": x, "y": x, "batch_x": index, "batch_y": index, "batch_size": 2}
    one = {"x": x, "batch": index, "loop": True, "flow": "source_to_target", "batch_size": 2}
    by_index = {"src": x, "index": index, "dim": 0, "dim_size": 2}
    yield (
        vt.edge_vectors,
        {
            "positions": x,
            "i": index,
            "j": index,
            "shifts": x * 0,
            "cell": 3.0,
            "batch": index,
            "queries": x,
            "cutoff": 1.0,
        },
    )
    yield (
        vt.scatter_sum,
        {"source": x.clone().requires_grad_(), "index": index, "dim_size": 2, "dim": 0, "sorted": False},
    )
    yield tc.radius, two | {"r": 0.5, "max_num_neighbors": 3, "ignore_same_index": True}
    yield tc.radius_graph, one | {"r": 0.5, "max_num_neighbors": 3}
    yield tc.knn, two | {"k": 1, "cosine": False}
    yield tc.knn_graph, one | {"k": 1}
    yield tc.nearest, two
    yield tc.fps, {"src": x, "batch": index, "ratio": 0.5, "random_start": False, "batch_size": 2, "ptr": offsets}
    yield tc.grid_cluster, {"pos": x, "size": x[0] + 1, "start": x[0] * 0, "end": x[0] + 1}
    yield tc.graclus_cluster, {"row": index, "col": 1 - index, "weight": x[:, 0], "num_nodes": 2}
    yield (
        tc.random_walk,
        {
            "row": index,
            "col": 1 - index,
            "start": index,
            "walk_length": 2,
            "p": 1.0,
            "q": 1.0,
            "coalesced": True,
            "num_nodes": 2,
            "return_edge_indices": True,
        },
    )
    yield tc.neighbor_sampler, {"start": index, "rowptr": offsets, "size": 0.5}
    yield ts.scatter, by_index | {"out": x[:2] * 0, "reduce": "mean"}
    yield ts.scatter_std, by_index | {"unbiased": False}
    yield ts.scatter_logsumexp, by_index | {"eps": 0.1}
    yield ts.scatter_log_softmax, by_index | {"eps": 0.1, "out": x * 0}
    yield ts.segment_coo, {"src": x, "index": index, "dim_size": 2, "reduce": "sum"}
    yield ts.segment_csr, {"src": x, "indptr": offsets, "out": x[:2] * 0, "reduce": "max"}
    yield ts.gather_coo, {"src": x, "index": index, "out": x * 0}
    yield ts.gather_csr, {"src": x[:2], "indptr": offsets, "out": x * 0}
    yield sphericart_torch.e3nn_spherical_harmonics, {"l_list": [1], "x": x, "normalize": True, "normalization": "norm"}


CALLS = [*shared_calls(vicinal, np.array), *native_calls(), *shared_calls(vt, torch.tensor), *torch_calls()]


def wrong_values(good):
    yield from ("text", "1", object(), 1j, {0: 1}, [[0], [0, 1]], ["0", "1"], [None], np.array([1j, 2j]))
    if type(good) in (int, bool):
        yield 1.5
    if type(good) is int:
        yield 1 << 70
    if type(good) is bool:
        yield 2
    if isinstance(good, np.ndarray):
        yield from (good.astype(complex), good.astype(str), good.astype(object), np.ma.masked_array(good, True))
    if isinstance(good, torch.Tensor) and not good.is_floating_point():
        yield from (good.to(torch.complex64), good + 0.5)


@pytest.mark.parametrize("call, arguments", CALLS, ids=[f"{call.__module__}.{call.__name__}" for call, _ in CALLS])
def test_each_wrong_type_is_refused_in_the_words_of_python(call, arguments):
    call(**arguments)
    failures = []
    for name, good in arguments.items():
        for value in wrong_values(good):
            try:
                call(**arguments | {name: value})
                failures.append(f"{name}={value!r} is taken")
            except vicinal.InvalidArgument as error:
                failures += [f"{name}={value!r}: {error}"] if FOREIGN_WORDS.search(str(error)) else []
            except Exception as error:
                failures.append(f"{name}={value!r} raises {error!r}")
    assert not failures, "\n".join(" ".join(failure.split())[:200] for failure in failures)
