"""Scratch memory and faults. An eager call waits and raises its faults, and a captured one leaves them for check()."""

import atexit
import os
import threading
import weakref
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from . import _core
from ._arguments import at_least
from ._errors import InvalidArgument
from ._places import Place


class Kind(IntEnum):
    """As in vicinal.h."""

    RADIUS = 1
    VERLET = 2
    KNN = 4
    FEATURE_RADIUS = 5
    SAMPLING = 6
    GRID = 7
    MATCHING = 8
    WALK = 9
    SCATTER = 10
    HARMONICS = 12
    SCATTER_ONCE = 14
    EDGE_SAMPLING = 23


def plan_for_one_call(place: Place, kind: Kind, capacity: dict[str, int]) -> _core.Plan:
    """A small one comes from a pool, and goes back there once it is dropped."""
    return _core.Plan.for_one_call(kind, capacity, place.device, place.stream, place.scratch)


def run_on_spare_plan(place: Place, kind: Kind, method: Any, arguments: tuple[Any, ...]) -> None:
    """Calls a method of a plan that is only a status, and so serves any call."""
    plan = plan_for_one_call(place, kind, {})
    method(plan, place.stream, *arguments)
    plan.finish(place.stream)


def check() -> None:
    """Wait for the GPUs, and raise any fault that the replay of a CUDA graph has met.

    An ordinary call raises its faults at once. A graph replay cannot, so call this afterwards.

    Raises
    ------
    DeviceFault
        If a replay has met a fault since the last check, such as more pairs than its `capacity`.
    """
    _core.check_replays()


def set_num_threads(threads: int) -> None:
    """Set the number of threads for work on the CPU.

    Parameters
    ----------
    threads : int
        At least 1. Until it is set, the number follows OMP_NUM_THREADS. A forked child process can have only 1.
    """
    _core.set_threads(at_least(1, "threads", threads))


def _after_fork() -> None:
    _core.after_fork(True)
    for planned in list(_planned):
        planned._forget_unfinished_call()


_inherited: list[object] = []
_planned: "weakref.WeakSet[Planned]" = weakref.WeakSet()
atexit.register(_core.hold_calls)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_core.before_fork, after_in_parent=lambda: _core.after_fork(False), after_in_child=_after_fork
    )


@dataclass(eq=False)
class Scratch:
    """A plan, what it was made for, and what the step that prepared it has to tell later ones."""

    plan: _core.Plan | None = None
    made_for: tuple[object, ...] = ()
    capacity: dict[str, int] = field(default_factory=dict)
    prepared: Any = None
    cached: Any = None  # A result that may outlast several such steps.
    thread: threading.Thread | None = None

    def holds(self, capacity: dict[str, int]) -> bool:
        return capacity == self.capacity or all(size <= self.capacity[name] for name, size in capacity.items())


class Planned:
    """Keeps a plan between calls, and makes a larger one when it must. Threads take turns. A copy has no plan yet.

    A plan with options is a dataclass of them. Any other calls __post_init__ itself.
    """

    def __post_init__(self) -> None:
        self._lock = threading.RLock()
        self._scratch = Scratch()  # That of the call in progress, or else the last.
        self._captured: dict[int, _core.Plan] = {}
        _planned.add(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__post_init__()
        vars(self).update(state)

    def _forget_unfinished_call(self) -> None:
        """After a fork, a thread that was in the middle of one is gone, and has left the lock and its scratch so."""
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._lock = threading.RLock()
            if self._scratch.prepared is None:
                _inherited.append(self._scratch.plan)
                self._scratch.plan = None

    def _plan_for(self, place: Place, kind: Kind, systems: int = 1, **capacity: int) -> _core.Plan:
        scratch, made_for = self._scratch, (place.device, kind, systems)
        if scratch.plan is None or made_for != scratch.made_for or not scratch.holds(capacity):
            scratch.plan = None  # Frees the old memory first.
            scratch.plan = _core.Plan(kind, {"systems": systems, **capacity}, place.device, place.stream, place.scratch)
            # A plan from a capture is set up only by a replay, so no later call may count on it.
            scratch.made_for, scratch.capacity = () if place.capturing else made_for, capacity
        return self._keep(place, scratch.plan)

    def _keep(self, place: Place, plan: _core.Plan) -> _core.Plan:
        """A graph needs its scratch for as long as this object lives."""
        if place.capturing:
            self._captured[id(plan)] = plan
        return plan


class Stateful(Planned):
    """A plan that one step prepares for later ones. Its methods need the lock.

    Each thread that prepares it has scratch of its own, and so reads its own results. Any other reads the latest.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self._own = threading.local()

    def _begin_to_prepare(self) -> Scratch:
        scratch = getattr(self._own, "scratch", None)
        if scratch is None:
            is_taken = self._scratch.thread is not None and self._scratch.thread.is_alive()
            scratch = self._own.scratch = Scratch() if is_taken else self._scratch
            scratch.thread = threading.current_thread()
        self._scratch, scratch.prepared = scratch, None
        return scratch

    def _to_read(self) -> Scratch:
        return getattr(self._own, "scratch", self._scratch)

    def _prepared(self, first_step: str) -> Any:
        if (prepared := self._to_read().prepared) is None:
            raise InvalidArgument(f"this plan holds nothing yet; call {first_step} first")
        return prepared

    def _prepared_plan(self, place: Place, first_step: str) -> _core.Plan:
        scratch = self._to_read()
        if scratch.plan is None or not (scratch.made_for or place.capturing):
            raise InvalidArgument(f"this plan holds only what a capture gave it; call {first_step} first")
        return self._keep(place, scratch.plan)
