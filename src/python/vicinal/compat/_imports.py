"""Two finders for sys.meta_path: one gives the stand-ins their originals' names, and one reports other imports."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import Distribution, DistributionFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

_Call: TypeAlias = Callable[[ModuleType], None]
_Context: TypeAlias = Callable[[], AbstractContextManager[None]]

_PREFIX = f"{__package__}."
_VERSIONS = {"torch_cluster": "1.6.3", "torch_scatter": "2.1.2", "sphericart": "2.0.0", "pyg_lib": "0.6.0"}
_LEFT_TO_ORIGINAL = "sphericart.jax", "sphericart.metatensor", "sphericart.torch.metatensor"
"""Parts that have no stand-in, and that work on top of ours if the original is installed."""


def _spec_from_others(name: str, path: Sequence[str] | None = None) -> ModuleSpec | None:
    for finder in sys.meta_path:
        if not isinstance(finder, StandIns | AfterImport) and hasattr(finder, "find_spec"):
            if (spec := finder.find_spec(name, path)) is not None:
                return spec
    return None


def is_installed(name: str) -> bool:
    """Whether the original of that name is there. A mere folder, such as a checkout of its sources, does not count."""
    if (module := sys.modules.get(name)) is not None and not module.__name__.startswith(_PREFIX):
        return True
    spec = _spec_from_others(name)
    return spec is not None and spec.origin is not None


def _original_part(name: str) -> ModuleSpec | None:
    root, *folders, _ = name.split(".")
    spec = _spec_from_others(root)
    places = spec.submodule_search_locations if spec is not None else None
    return PathFinder.find_spec(name, [os.path.join(place, *folders) for place in places or ()])


class _Alias:
    """Loads a module as another name of `target`, so that both names share all classes and state."""

    def __init__(self, target: str) -> None:
        self.target = target

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        name = placeholder.__name__
        module = sys.modules[name] = import_module(self.target)
        # To import the submodule torch_cluster.knn later would put it in the place of the function torch_cluster.knn.
        for loaded, submodule in sys.modules.copy().items():
            if loaded.startswith(f"{self.target}."):
                sys.modules.setdefault(name + loaded.removeprefix(self.target), submodule)
        if not hasattr(module, "__path__") and any(part.startswith(f"{name}.") for part in _LEFT_TO_ORIGINAL):
            module.__path__ = []  # Python looks for submodules only in a package.


class _Metadata(Distribution):
    def __init__(self, name: str, version: str) -> None:
        self._text = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: vicinal's stand-in\n"

    def read_text(self, filename: str) -> str | None:
        return self._text if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        return Path(__file__).parent / path


class StandIns:
    """Finds the packages in `names`, their submodules and their versions in vicinal.compat."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        plain = name.removeprefix(_PREFIX)
        if plain.partition(".")[0] not in self.names:
            return None
        if plain in _LEFT_TO_ORIGINAL:  # `from sphericart import jax` asks for it under the stand-in's own name.
            original = _original_part(plain)
            return original if original is None or name == plain else self._alias(name, plain, original)
        ours = find_spec(_PREFIX + name) if name == plain else None
        return None if ours is None else self._alias(name, _PREFIX + name, ours)

    @staticmethod
    def _alias(name: str, target: str, like: ModuleSpec) -> ModuleSpec:
        spec = ModuleSpec(name, _Alias(target), origin=like.origin)  # type: ignore[arg-type]
        spec.submodule_search_locations = like.submodule_search_locations
        return spec

    def find_distributions(self, context: DistributionFinder.Context | None = None) -> Iterator[Distribution]:
        """Only by name, so that a list of all distributions still tells what is installed."""
        name = re.sub(r"[-_.]+", "_", getattr(context, "name", None) or "").lower()
        package = "sphericart" if name == "sphericart_torch" else name
        if package in self.names:
            yield _Metadata(name, _VERSIONS[package])


class _Reporting:
    """A module's own loader, followed by a call."""

    def __init__(self, loader: Any, then: _Call, during: _Context) -> None:
        self._loader, self._then, self._during = loader, then, during

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        with self._during():
            self._loader.exec_module(module)
        self._then(module)


class AfterImport:
    """Calls a function on a module once that has run, and before its importer sees it."""

    def __init__(self) -> None:
        self._calls: dict[str, tuple[_Call, _Context]] = {}
        self._searching: set[str] = set()

    def call(self, name: str, function: _Call, during: _Context = nullcontext) -> None:
        """At once, if the module is imported already. Otherwise the module runs inside `during()`."""
        self._calls[name] = function, during
        if (module := sys.modules.get(name)) is not None:
            function(module)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._calls or name in self._searching:  # Another hook of this kind may ask us in turn.
            return None
        self._searching.add(name)
        try:
            spec = _spec_from_others(name, path)
        finally:
            self._searching.discard(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _Reporting(spec.loader, *self._calls[name])  # type: ignore[assignment]
        return spec
