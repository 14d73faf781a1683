"""Tells PyTorch Geometric what vicinal has.

PyG notes its extensions in the flags of torch_geometric.typing. Up to 2.7 it finds torch_cluster by itself. From 2.8 it
calls torch.ops.pyg, where each search has a flag of its own. WITH_PYG_LIB stays as it is, because it also promises the
neighbour samplers, and would turn PyG away from those of torch_sparse.
"""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from ._imports import AfterImport, is_installed

_FLAGS = "WITH_FPS", "WITH_GRACLUS", "WITH_GRID_CLUSTER", "WITH_KNN", "WITH_NEAREST", "WITH_RADIUS"
_CLUSTER_FUNCTIONS = "graclus_cluster", "grid_cluster", "knn", "knn_graph"
"""The modules of PyG 2.7 import these from torch_cluster, or else set them to None."""


class _Overlay:
    """A module as one reader sees it, with some attributes replaced."""

    def __init__(self, module: ModuleType, **replaced: Any) -> None:
        vars(self).update(replaced, _module=module)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_module"), name)


def _calls_pyg_operators() -> bool:
    return hasattr(sys.modules["torch_geometric.typing"], "WITH_KNN")


@contextmanager
def _looking_for_extensions() -> Iterator[None]:
    """Hides the stand-in for pyg_lib, and PyG's advice to remove a torch_cluster that the user has not installed."""
    hides, stand_in = not is_installed("pyg_lib"), sys.modules.get("pyg_lib")
    if hides:
        sys.modules["pyg_lib"] = None  # type: ignore[assignment]
    # catch_warnings would also undo the filters that the imports add meanwhile.
    warnings.filterwarnings("ignore", "'torch-cluster' is no longer necessary", DeprecationWarning)
    try:
        yield
    finally:
        if stand_in is not None:
            sys.modules["pyg_lib"] = stand_in
        elif hides:
            del sys.modules["pyg_lib"]


def _set_flags(typing: ModuleType) -> None:
    from ._schemas import define

    if is_installed("pyg_lib"):  # PyG has tried to import it by now.
        define("pyg")
    if _calls_pyg_operators():
        import_module("._kernels", __package__)  # Now, since a first call may come inside a capture.
        vars(typing).update(dict.fromkeys(_FLAGS, True))


def _allow_node2vec(module: ModuleType) -> None:
    """This and dropout_path ask for all of pyg_lib, but need only its random walks."""
    if _calls_pyg_operators():
        vars(module)["WITH_PYG_LIB"] = True


def _allow_dropout_path(module: ModuleType) -> None:
    if _calls_pyg_operators():
        typing = _Overlay(sys.modules["torch_geometric.typing"], WITH_PYG_LIB=True)
        vars(module)["torch_geometric"] = _Overlay(sys.modules["torch_geometric"], typing=typing)


def _adapt_scatter(module: ModuleType) -> None:
    if getattr(vars(module).get("torch_scatter"), "__name__", None) == f"{__package__}.torch_scatter":
        vars(module)["torch_scatter"] = import_module("._pyg_scatter", __package__)


def _replace_placeholders(typing: ModuleType, name: str) -> None:
    """In a PyG that was imported without the package `name`, and in each module that has copied from its typing."""
    flag = f"WITH_{name.upper()}"
    if getattr(typing, flag, True):
        return
    package = import_module(name)
    replacements: dict[str, tuple[Any, Any]] = {name: (getattr(typing, name), package), flag: (False, True)}
    if name == "torch_cluster":
        replacements[f"{flag}_BATCH_SIZE"] = False, True
        replacements |= {function: (None, getattr(package, function)) for function in _CLUSTER_FUNCTIONS}
    for module_name, module in sys.modules.copy().items():
        if module_name.startswith("torch_geometric.") and module is not None:
            names = vars(module)
            names.update({key: new for key, (old, new) in replacements.items() if key in names and names[key] is old})


def serve(after_import: AfterImport, stand_ins: set[str]) -> None:
    """Whether PyG is imported already, later or never."""
    if (typing := sys.modules.get("torch_geometric.typing")) is not None:
        for name in stand_ins & {"torch_cluster", "torch_scatter"}:
            _replace_placeholders(typing, name)
    after_import.call("torch_geometric.typing", _set_flags, _looking_for_extensions)
    after_import.call("torch_geometric.nn.models.node2vec", _allow_node2vec)
    after_import.call("torch_geometric.utils.dropout", _allow_dropout_path)
    after_import.call("torch_geometric.utils._scatter", _adapt_scatter)
    after_import.call("torch_geometric.utils._segment", _adapt_scatter)
