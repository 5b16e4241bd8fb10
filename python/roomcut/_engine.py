"""The engine, and those that the package's functions keep for each thread."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from . import _core
from ._arrays import await_producer, threads_of
from ._cloud import Cloud
from ._results import Device

Progress: TypeAlias = Callable[[str, float], object]

_FORKED = (
    "CUDA cannot be used in a child that was forked after its parent had used it; give device='cpu', or "
    "start the workers with 'spawn', as in DataLoader(multiprocessing_context='spawn')"
)


class _Process:
    """What a forked child has to know of its parent."""

    forked = False
    used_cuda = False
    used_torch = False
    lost_cuda = False
    inherited_torch = False
    engines = threading.local()

    @classmethod
    def after_fork(cls) -> None:
        cls.forked, cls.lost_cuda = True, cls.used_cuda
        cls.inherited_torch = cls.used_torch or "torch" in sys.modules


os.register_at_fork(after_in_child=_Process.after_fork)


def devices() -> list[Device]:
    """The CPU, then each GPU; with no GPU, one unusable "cuda" entry that says why."""
    if _Process.lost_cuda:
        return [Device("cpu", True, "cpu"), Device("cuda", False, _FORKED)]
    found = _core.devices()
    _Process.used_cuda |= found[-1].id != "cuda"
    return found


@cache
def _usable_gpus() -> list[str]:
    return [device.id for device in devices()[1:] if device.usable]


def note_device(name: str) -> None:
    _Process.used_cuda |= name.startswith("cuda")


def may_hang_in_openmp() -> bool:
    """Whether libtorch, which is about to be used, would wait for its parent's threads if it had several."""
    _Process.used_torch = True
    return _Process.inherited_torch


class _Turn:
    """Lends an engine to one call at a time."""

    def __init__(self, native: _core.Engine) -> None:
        self._native, self._lock, self._busy = native, threading.RLock(), False

    def __enter__(self) -> _core.Engine:
        self._lock.acquire()
        if self._busy:
            self._lock.release()
            raise RuntimeError("this engine is in the middle of a call; use another one in its callback")
        self._busy = True
        return self._native

    def __exit__(self, *_: object) -> None:
        self._busy = False
        self._lock.release()


class Engine:
    """A device with its threads and its memory pool, which any function takes as `device=`.

    The functions keep an engine for each thread by themselves, so make one only to choose when its memory is
    freed, or to follow progress. Calls on one engine take turns. In a forked child it starts anew.

    Args:
        device: "cpu", "cuda", "cuda:N", or "auto", which starts a GPU once the work has repaid its start.
        threads: for the CPU; 0 takes every core.
        progress: called with each stage's name and the share of the job done. If it raises, the job ends.
    """

    __module__ = "roomcut"

    def __init__(self, device: str = "auto", threads: int = 0, progress: Progress | None = None) -> None:
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be callable, not {type(progress).__name__}")
        self._device, self._threads, self._progress = _name_of(device), threads_of(threads), progress
        self._start()

    def _start(self) -> None:
        name = unforked(self._device)
        try:
            self._turns = _Turn(_core.Engine(name, self._threads))
        except _core.Error as error:
            if _Process.forked and "initialization" in str(error):  # another library of the parent used it
                raise _core.Error(f"{error}. {_FORKED}") from None
            raise
        note_device(self._device)
        self._process = os.getpid()
        self._kept: dict[str, tuple[object, Any]] = {}

    @property
    def device(self) -> str:
        return self._device

    @property
    def threads(self) -> int:
        return self._threads

    def _turn(self) -> _Turn:
        if self._process != os.getpid():
            self._start()
        return self._turns

    def _keep(self, purpose: str, key: object, make: Callable[[], Any]) -> Any:
        """The last thing that was made for this purpose, if the key is the same. Call it in a turn."""
        if purpose not in self._kept or self._kept[purpose][0] != key:
            self._kept[purpose] = key, make()
        return self._kept[purpose][1]

    def _reach(self, cloud: Cloud) -> Cloud:
        """The cloud, in memory that this engine can read."""
        if cloud._gpu is None:
            return cloud
        own = (
            _usable_gpus()[:1]
            if self._device == "auto"
            else [{"cuda": "cuda:0"}.get(self._device, self._device)]
        )
        if own != [f"cuda:{cloud._gpu}"]:
            return cloud._on_host()
        for rows in (cloud.points, cloud.colors, cloud.normals):
            if rows is not None:
                await_producer(rows)
        return cloud

    def __repr__(self) -> str:
        return f"roomcut.Engine({self._device!r}, threads={self._threads})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self._device, self._threads, self._progress)


def _name_of(device: object) -> str:
    if not isinstance(device, str) and type(device).__module__ != "torch":
        raise TypeError(f"device must be 'auto', 'cpu', 'cuda', 'cuda:N' or an Engine, not {device!r}")
    return str(device)


def unforked(device: object) -> str:
    """The device's name, for a process that a fork may have left without CUDA."""
    name = _name_of(device)
    if _Process.lost_cuda and "cuda" in name:
        raise _core.Error(_FORKED)
    return "cpu" if _Process.lost_cuda and name == "auto" else name


def engine_for(device: str | Engine, threads: int, gpu: int | None = None) -> Engine:
    """`gpu` is where the input lies, which "auto" follows."""
    if isinstance(device, Engine):
        if threads not in (0, device.threads):
            raise ValueError("threads cannot be given with an Engine, which has its own")
        return device
    name = _name_of(device)
    if name == "auto" and gpu is not None and f"cuda:{gpu}" in _usable_gpus():
        name = f"cuda:{gpu}"
    engines: dict[tuple[str, int], Engine] = vars(_Process.engines)  # type: ignore[assignment]
    key = name, threads_of(threads)
    if key not in engines:
        engines[key] = Engine(*key)
    return engines[key]
