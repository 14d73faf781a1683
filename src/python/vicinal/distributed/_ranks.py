"""Communicators, and the way in which an error on one rank reaches all."""

from types import TracebackType
from typing import TypeAlias

from .. import _core
from .._arguments import wrong_type
from .._errors import BackendError, DeviceFault, Error, InvalidArgument

if not hasattr(_core, "RankPlan"):
    raise ImportError("this vicinal was built without MPI; install it with `-C cmake.define.VICINAL_WITH_MPI=ON`")

from mpi4py import MPI  # noqa: E402

Communicator: TypeAlias = MPI.Comm
"""An intracommunicator of mpi4py."""

_RESULTS = {InvalidArgument: 1, DeviceFault: 2, BackendError: 3, Exception: 5}
"""As in vicinal.h."""


def handle_of(comm: Communicator) -> int:
    if not isinstance(comm, MPI.Comm):
        raise wrong_type("comm", comm, "a communicator of mpi4py")
    if not MPI.Is_initialized() or MPI.Is_finalized():
        raise InvalidArgument("MPI is not running; call this between MPI.Init and MPI.Finalize")
    return int(comm.py2f())


class share_errors:
    """A context manager that raises on all ranks what its body raises on any. Collective.

    Without it, one rank that fails leaves the others waiting in their next collective call. The body must not
    communicate. All ranks get the error of the lowest rank that failed: as InvalidArgument, DeviceFault or BackendError
    if it is one, and else as Error.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that run the body.

    Examples
    --------
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> with vd.share_errors(MPI.COMM_WORLD):
    ...     steps = int("100")
    """

    def __init__(self, comm: Communicator) -> None:
        self._handle = handle_of(comm)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None:
            _core.share_result(self._handle, 0, "")
        elif isinstance(error, Exception):  # An interrupt must not wait for other ranks.
            result = next(code for known, code in _RESULTS.items() if isinstance(error, known))
            text = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
            # The library keeps 4,095 bytes of a message, and must not cut one within a character.
            _core.share_result(self._handle, result, text.encode(errors="replace")[:4000].decode(errors="ignore"))


def pick_device(comm: Communicator) -> int | None:
    """Choose a GPU for this rank. The ranks of a node take the GPUs that they see in turn. Collective.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that share the system.

    Returns
    -------
    int or None
        The CUDA ordinal to put this rank's arrays on, or None if it sees no GPU.
    """
    device = _core.pick_device(handle_of(comm))
    return device if device >= 0 else None


def _check_same_mpi() -> None:
    """A second MPI library in the process has not been started, and says so."""
    try:
        with share_errors(MPI.COMM_SELF):
            pass
    except InvalidArgument:
        raise ImportError("mpi4py uses another MPI library than vicinal was built with; build both with one") from None


if MPI.Is_initialized() and not MPI.Is_finalized():
    _check_same_mpi()
