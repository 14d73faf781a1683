"""Scratch memory and faults. An eager call waits and raises its faults, and a captured one leaves them for check()."""

import atexit
import os
import threading
import weakref
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from . import _core
from ._errors import CaptureError, InvalidArgument
from ._places import HOST, Place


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
    ATOMIC_SCATTER = 11
    HARMONICS = 12
    SEGMENT = 13


@dataclass
class _Gpu:
    """What captured calls need. The two plans that are only a status hold the faults of all replays."""

    place: Place
    collectors: dict[Kind, _core.Plan]


_gpus: dict[int, _Gpu] = {}
_idle: defaultdict[tuple[int, Kind], list[_core.Plan]] = defaultdict(list)


def _gpu(place: Place) -> _Gpu:
    """The first call on a GPU warms up every operation there."""
    if gpu := _gpus.get(place.device):
        return gpu
    if place.capturing:
        raise CaptureError("the first call of vicinal on a GPU cannot be captured; call it once before the capture")
    _core.reserve_queues(place.device, 4)
    plans = {kind: _core.Plan(kind, {}, place.device, place.stream, None) for kind in Kind}
    gpu = _Gpu(place, {kind: plans[kind] for kind in (Kind.ATOMIC_SCATTER, Kind.HARMONICS)})
    return _gpus.setdefault(place.device, gpu)


def new_plan(place: Place, kind: Kind, capacity: dict[str, int]) -> _core.Plan:
    if place.device != HOST:
        _gpu(place)
    words = _core.Plan.bytes(kind, capacity, place.device) // 8 + 1
    return _core.Plan(kind, capacity, place.device, place.stream, place.empty((words,), "int64"))


def finish(place: Place, plan: _core.Plan) -> None:
    if place.capturing:
        plan.pass_faults_to(place.stream, _gpu(place).collectors[Kind.HARMONICS])
    else:
        plan.check(place.stream)


def run_on_spare_plan(place: Place, kind: Kind, method: Any, arguments: tuple[Any, ...], checked: Any = None) -> None:
    """Calls a method of a plan that has no capacity, and so serves any call. `checked` is one that needs no check."""
    if place.capturing:
        if collector := _gpu(place).collectors.get(kind):
            method(collector, place.stream, *arguments)
        else:
            plan = new_plan(place, kind, {})
            method(plan, place.stream, *arguments)
            finish(place, plan)
        return
    idle = _idle[place.device, kind]
    try:
        plan = idle.pop()
    except IndexError:
        if place.device != HOST:
            _gpu(place)
        # Not in the framework's memory, which may be a pool that is not meant to hold anything for long.
        plan = _core.Plan(kind, {}, place.device, place.stream, None)
    try:
        (checked or method)(plan, place.stream, *arguments)
    except InvalidArgument:  # Which leaves the plan as it was.
        idle.append(plan)
        raise
    if not checked:
        plan.check(place.stream)
    idle.append(plan)


def check() -> None:
    """Waits for the GPUs, and raises DeviceFault if a replay has met a fault since the last check."""
    for gpu in list(_gpus.values()):
        gpu.place.wait_for_device()
        first, second = gpu.collectors.values()
        first.pass_faults_to(0, second)
        second.check(0)


def set_num_threads(threads: int) -> None:
    """For work on the host. The default follows OMP_NUM_THREADS, and a forked child can have only 1."""
    if threads > 1 and os.getpid() != _first_process:
        raise InvalidArgument(f"threads is {threads}, but a forked process can have only 1; spawn it instead")
    _core.set_threads(threads)


def _after_fork() -> None:
    # OpenMP's threads stay with the parent, and CUDA cannot be used.
    _core.set_threads(1)
    _core.forget_other_threads()
    _inherited.extend([*_gpus.values(), dict(_idle)])
    _gpus.clear()
    _idle.clear()
    for planned in list(_planned):
        planned._forget_unfinished_call()


_first_process = os.getpid()
_inherited: list[object] = []
_planned: "weakref.WeakSet[Planned]" = weakref.WeakSet()
atexit.register(_core.prepare_for_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class Planned:
    """Keeps a plan between calls, and makes a larger one when it must. Threads take turns. A copy has no plan yet."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._plan: _core.Plan | None = None
        self._made_for: tuple[object, ...] = ()
        self._capacity: dict[str, int] = {}
        self._captured: dict[int, _core.Plan] = {}
        _planned.add(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Planned.__init__(self)
        vars(self).update(state)

    def _forget_unfinished_call(self) -> None:
        """After a fork, a thread that was in the middle of one is gone, and has left the lock and the scratch so."""
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            _inherited.append(dict(vars(self)))
            Planned.__init__(self)

    def _plan_for(self, place: Place, kind: Kind, systems: int = 1, **capacity: int) -> _core.Plan:
        plan, made_for = self._plan, (place.device, kind, systems)
        if plan is None or made_for != self._made_for or not self._holds(capacity):
            self._plan = plan = None  # Frees the old scratch first.
            self._plan = plan = new_plan(place, kind, {"systems": systems, **capacity})
            # A plan from a capture is set up only by a replay, so no later call may count on it.
            self._made_for, self._capacity = () if place.capturing else made_for, capacity
        return self._keep(place, plan)

    def _holds(self, capacity: dict[str, int]) -> bool:
        return capacity == self._capacity or all(size <= self._capacity[name] for name, size in capacity.items())

    def _keep(self, place: Place, plan: _core.Plan) -> _core.Plan:
        """A graph needs its scratch for as long as this object lives."""
        if place.capturing:
            self._captured[id(plan)] = plan
        return plan

    def _prepared(self, place: Place, first_step: str) -> _core.Plan:
        """The plan as an earlier step left it."""
        if self._plan is None or not (self._made_for or place.capturing):
            raise InvalidArgument(
                f"this plan holds nothing yet, or only what a capture gave it; call {first_step} first"
            )
        return self._keep(place, self._plan)
