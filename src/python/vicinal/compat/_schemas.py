"""Defines the originals' operators in torch.ops, with their schemas.

Each is a composite of vicinal's own operators, and so inherits their derivatives, shapes and batching. This module may
run in the midst of any import that needs PyTorch, vicinal.torch's too. So each finds its kernel at its first call.
"""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import torch

_ONE, _TWO = "Tensor", "(Tensor, Tensor)"
_REDUCTIONS = {"sum": _ONE, "mean": _ONE, "min": _TWO, "max": _TWO}
_SCATTERS = _REDUCTIONS | {"mul": _ONE}
_HARMONICS = {
    "": _ONE,
    "_with_gradients": _TWO,
    "_with_hessians": "(Tensor, Tensor, Tensor)",
    "_omp_num_threads": "int",
}


def _inferred(name: str, arguments: str, results: str = _ONE) -> str:
    """torch_cluster and torch_scatter let PyTorch infer their schemas, which numbers the arguments and results."""
    numbered = ", ".join(f"{kind} _{place}" for place, kind in enumerate(arguments.split()))
    return f"{name}({numbered}) -> " + ("(Tensor _0, Tensor _1)" if results == _TWO else f"{results} _0")


_OUT, _SIZE, _POINTERS = "Tensor? out=None", "int? dim_size=None", "Tensor? ptr_x=None, Tensor? ptr_y=None"
SCHEMAS = {
    "torch_cluster": [
        _inferred("cuda_version", "", "int"),
        _inferred("fps", "Tensor Tensor Tensor bool"),
        _inferred("graclus", "Tensor Tensor Tensor?"),
        _inferred("grid", "Tensor Tensor Tensor? Tensor?"),
        _inferred("knn", "Tensor Tensor Tensor? Tensor? int bool int"),
        _inferred("nearest", "Tensor Tensor Tensor Tensor"),
        _inferred("neighbor_sampler", "Tensor Tensor int float"),
        # The release 1.6.3 has seven arguments, and the sources since then eight. Saved models may call either.
        _inferred("radius", "Tensor Tensor Tensor? Tensor? float int int bool").replace("_7", "_7=False"),
        _inferred("random_walk", "Tensor Tensor Tensor int float float", _TWO),
    ],
    "torch_scatter": [
        _inferred("cuda_version", "", "int"),
        _inferred("gather_coo", "Tensor Tensor Tensor?"),
        _inferred("gather_csr", "Tensor Tensor Tensor?"),
        *(_inferred(f"scatter_{how}", "Tensor Tensor int Tensor? int?", to) for how, to in _SCATTERS.items()),
        *(_inferred(f"segment_{how}_coo", "Tensor Tensor Tensor? int?", to) for how, to in _REDUCTIONS.items()),
        *(_inferred(f"segment_{how}_csr", "Tensor Tensor Tensor?", to) for how, to in _REDUCTIONS.items()),
    ],
    "sphericart_torch": [
        f"{kind}_harmonics{suffix}({'' if to == 'int' else 'Tensor xyz, '}int l_max) -> {to}"
        for kind in ("spherical", "solid")
        for suffix, to in _HARMONICS.items()
    ],
    "pyg": [
        "edge_sample(Tensor start, Tensor rowptr, int count=0, float factor=1.0) -> Tensor",
        "fps(Tensor src, Tensor ptr, float ratio=0.5, bool random_start=True) -> Tensor",
        "graclus_cluster(Tensor rowptr, Tensor col, Tensor? weight=None) -> Tensor",
        "grid_cluster(Tensor pos, Tensor size, Tensor? start=None, Tensor? end=None) -> Tensor",
        f"knn(Tensor x, Tensor y, {_POINTERS}, int k=1, bool cosine=False, int num_workers=1) -> Tensor",
        f"nearest(Tensor x, Tensor y, {_POINTERS}) -> Tensor",
        f"radius(Tensor x, Tensor y, {_POINTERS}, float r=1.0, int max_num_neighbors=32, int num_workers=1, "
        "bool ignore_same_index=False) -> Tensor",
        "random_walk(Tensor rowptr, Tensor col, Tensor seed, int walk_length, float p, float q) -> Tensor",
        "softmax_csr(Tensor src, Tensor ptr, int dim=0) -> Tensor",
        f"gather_coo(Tensor src, Tensor index, {_OUT}) -> Tensor",
        f"gather_csr(Tensor src, Tensor indptr, {_OUT}) -> Tensor",
        *(
            f"scatter_{how}(Tensor src, Tensor index, int dim=-1, {_OUT}, {_SIZE}) -> {to}"
            for how, to in _SCATTERS.items()
        ),
        *(f"segment_{how}_coo(Tensor src, Tensor index, {_OUT}, {_SIZE}) -> {to}" for how, to in _REDUCTIONS.items()),
        *(f"segment_{how}_csr(Tensor src, Tensor indptr, {_OUT}) -> {to}" for how, to in _REDUCTIONS.items()),
    ],
}

_libraries: list[Any] = []  # An operator lasts as long as its library.


def _kernel(namespace: str, name: str) -> Callable[..., Any]:
    @cache
    def found(hidden_from_dynamo: bool) -> Any:
        function = import_module("._kernels", __package__).KERNELS[namespace][name]
        return torch.compiler.disable(function) if hidden_from_dynamo else function

    def kernel(*arguments: Any) -> Any:
        # After a graph break at the operator, Dynamo would compile its insides. To import Dynamo takes a second.
        return found("torch._dynamo" in sys.modules)(*arguments)

    return kernel


def define(namespace: str) -> None:
    """Those operators of the namespace that no one has defined yet."""
    library = torch.library.Library(namespace, "FRAGMENT")
    _libraries.append(library)
    for schema in SCHEMAS[namespace]:
        name = schema.partition("(")[0]
        if not hasattr(getattr(torch.ops, namespace), name):
            library.define(schema)
            library.impl(name, _kernel(namespace, name), "CompositeImplicitAutograd")
