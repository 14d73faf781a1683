import re


class Error(RuntimeError):
    """The base of everything that vicinal raises."""


class InvalidArgument(Error, ValueError):
    """An argument that the host can see to be wrong."""


class CaptureError(Error):
    """A call that cannot be captured as it stands. The capture is still intact."""


class FileError(Error, OSError):
    """A file that cannot be opened or read. The message is "PATH:LINE: cause", or "PATH: cause"."""


class BackendError(Error):
    """An unusable GPU, or a failed launch."""


class DeviceFault(Error):
    """What only the device can see to be wrong. After an overflow, `needed` is the width or length that would do."""

    def __init__(self, message: str, needed: int = 0) -> None:
        super().__init__(message)
        self.needed = needed


class OutOfRoom(Error):
    """A distributed plan is too small on some rank. vicinal.distributed answers it by growing."""


_PYTHON_TERMS = {
    "pass that View among the update's views too": "make that a field of the RankPoints, and pass its name",
    "list.neighbors": "out.j",
    "list.total": "out.size",
    "counts and total are both missing; pass either": "out has neither j nor counts nor size; give it one",
    "options.kind is half": "half is True",
    "kind is half": "half is True",
    "options.mode is combine": "combine is True",
    "use overwrite": "leave it out",
    "edges.offsets": "offsets",
    "list.": "out.",
    "a View": "an array",
    "Views": "arrays",
    "views": "arrays",
    "Rebuild::skip": "'skip'",
    "Rebuild::force": "'force'",
    "separate View": "separate array",
    "vectors_by_system": "cell",
    "periodic_by_system": "pbc",
    "cells.vectors": "cell",
    "cells.periodic": "pbc",
    "filter.exclusions.neighbors": "exclusions",
    "filter.exclusions.offsets": "exclusion_offsets",
    "options.": "",
    "RadiusRule::sum": "the radius_rule 'sum'",
    "group with ByIndex": "leave out sorted",
    "a plan's capacity.systems": "batch_size",
    "a FeatureRadiusSearch with that capacity.dimensions": "a RadiusSearch",
}


def in_python_terms(message: str) -> str:
    """The library's messages name the arguments of C++ and C."""
    for theirs, ours in _PYTHON_TERMS.items():
        message = re.sub(rf"\b{re.escape(theirs)}\b", ours, message)
    return message


_FAILURE = re.compile(
    r"vicinal\.(InvalidArgument|CaptureError|BackendError|DeviceFault)(?:\((\d+)\))?: (.*)", re.DOTALL
)


def error_in(text: str) -> Error | None:
    """The error that the text of a failure in C++ stands for, as src/pools/failure.hpp writes it."""
    if not (found := _FAILURE.match(text)):
        return None
    kind, needed, message = found.groups()
    if kind == "DeviceFault":
        return DeviceFault(in_python_terms(message), int(needed or 0))
    if kind == "InvalidArgument":
        return InvalidArgument(in_python_terms(message))
    return (CaptureError if kind == "CaptureError" else BackendError)(message)
