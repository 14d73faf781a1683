"""Puts the parts of install() together. Whatever needs PyTorch waits until the program itself imports that."""

import sys
import warnings
from multiprocessing import util
from types import ModuleType
from typing import Any

from .._arguments import flag
from . import _pyg
from ._imports import AfterImport, StandIns, is_installed

_stand_ins = StandIns()
_after_import = AfterImport()


def install(*, pyg_lib: bool = False) -> None:
    """Make torch_cluster, torch_scatter and sphericart resolve to vicinal, and serve PyTorch Geometric.

    That covers their submodules, their `torch.ops` names, and the operators of `torch.ops.pyg` that vicinal has. It
    holds in this process and in those that `multiprocessing` starts. It imports no PyTorch, and may be called again.

    Parameters
    ----------
    pyg_lib : bool, default False
        Whether `import pyg_lib` finds a stand-in too, unless the original is installed. PyTorch Geometric needs none,
        and code that takes the import as proof of all of pyg_lib will miss the rest.

    Warns
    -----
    RuntimeWarning
        For each original that is imported already. It stays in use, since its operators cannot be unloaded.

    Examples
    --------
    >>> import vicinal.compat
    >>> vicinal.compat.install()
    >>> from torch_cluster import radius_graph
    """
    if flag("pyg_lib", pyg_lib) and not is_installed("pyg_lib"):
        _stand_ins.names.add("pyg_lib")
    if _stand_ins in sys.meta_path:
        return
    for name in "torch_cluster", "torch_scatter", "sphericart":
        if sys.modules.get(name) is None or sys.modules[name].__name__ == f"{__package__}.{name}":
            _stand_ins.names.add(name)
        else:
            message = f"{name} is imported already, and stays in use; call vicinal.compat.install() before that import"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    sys.meta_path[:0] = _stand_ins, _after_import
    _install_in_children()
    _after_import.call("torch", _define_operators)
    _pyg.serve(_after_import, _stand_ins.names)


def _define_operators(torch: ModuleType) -> None:
    from ._schemas import define

    for name, namespace in ("torch_cluster",) * 2, ("torch_scatter",) * 2, ("sphericart", "sphericart_torch"):
        if name in _stand_ins.names:
            define(namespace)
    # A real pyg_lib would abort the process on finding its names taken. Beside one, _pyg adds what that has left out.
    if not is_installed("pyg_lib"):
        define("pyg")


def _install_in_children() -> None:
    """A spawned process or a fork server imports the main script anew, so its command line must install first."""
    start = util.spawnv_passfds

    def start_installed(path: Any, arguments: Any, descriptors: Any) -> int:
        first = (
            f"import sys; sys.path[:] = {[each for each in sys.path if isinstance(each, str)]!a}; "
            f"import {__package__}; {__package__}.install(pyg_lib={'pyg_lib' in _stand_ins.names}); "
        )
        commands = "from multiprocessing.spawn import", "from multiprocessing.forkserver import"
        arguments = [
            first + each if isinstance(each, str) and any(command in each for command in commands) else each
            for each in arguments
        ]
        return start(path, arguments, descriptors)

    util.spawnv_passfds = start_installed  # type: ignore[assignment]
