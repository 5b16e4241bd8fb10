"""Whole datasets, from files to files, with a manifest and resume."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, get_args

from . import _core
from ._arrays import (
    PathLike,
    budget_of,
    names_of,
    numbers,
    path_of,
    threads_of,
    warn,
)
from ._engine import may_hang_in_openmp, note_device, unforked
from ._sources import plain_camera
from ._stages import with_size

Command: TypeAlias = Literal["segment", "graph", "superpoints", "rgbd", "floor"]
_PATH_SETTINGS = ("split", "profiles", "features", "poses", "model", "markers")
_SOURCE_NUMBERS = {"depth_scale": (), "camera_height_m": (), "gravity": (3,)}
# About as long as someone waits before wondering.
_PATIENCE_S = 1


@dataclass(frozen=True)
class DatasetItem:
    """What became of one input."""

    input: Path
    outputs: list[Path]
    status: Literal["done", "up to date", "failed"]
    error: str | None
    summary: str
    counts: dict[str, int]
    notes: list[str]
    device: str
    seconds: float


@dataclass(frozen=True)
class DatasetResult:
    items: list[DatasetItem]
    manifest: Path | None  #: None for a lone input

    @property
    def failed(self) -> list[DatasetItem]:
        return [item for item in self.items if item.status == "failed"]


@dataclass(frozen=True)
class DatasetProgress:
    inputs: int
    done: int
    up_to_date: int
    failed: int
    share: float  #: of this run's work, by bytes
    inputs_per_s: float
    seconds_left: float | None
    text: str  #: such as "12/200 scans, 8.1/s, 0:23 left"


Watcher: TypeAlias = bool | Callable[[DatasetProgress], object]


@dataclass(frozen=True)
class Call:
    """A dataset call as plain values, so that another process can make the same task of it."""

    command: str
    options: dict[str, Any]
    settings: dict[str, Any]

    @classmethod
    def of(
        cls,
        command: str,
        inputs: PathLike | Iterable[PathLike],
        output: PathLike,
        formats: str | Sequence[str],
        report: PathLike | None,
        settings: dict[str, Any],
        place: Callable[[str], str] = str,
        **options: Any,
    ) -> Self:
        """`place` is applied to every path."""
        if command not in get_args(Command):
            raise ValueError(f"command must be one of {get_args(Command)}, not {command!r}")
        many = isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes)
        options |= {
            "inputs": [place(path_of("inputs", one)) for one in (inputs if many else [inputs])],  # type: ignore[union-attr]
            "outputs": [place(path_of("output", output)).rstrip("/") + "/"],
            "formats": names_of("formats", formats, "an extension such as 'npy'"),
            "report": None if report is None else place(path_of("report", report)),
        }
        given = {name: value for name, value in settings.items() if value is not None}
        for name in given.keys() & _PATH_SETTINGS:
            is_folder = name in ("profiles", "features")
            given[name] = place(path_of(name, given[name])) + "/" * is_folder
        if "camera" in given:
            camera = plain_camera(given["camera"])
            if not isinstance(camera, str):
                raise TypeError("camera must be (fx, fy, cx, cy), a 3 x 3 matrix, a path or a preset here")
            given["camera"] = place(camera) if os.access(camera, os.F_OK) else camera
        return cls(command, options, given)

    def task(self) -> _core.Task:
        rest = dict(self.settings)

        def take(*names: str) -> dict[str, Any]:
            return {name: rest.pop(name) for name in names if name in rest}

        if self.command == "rgbd":
            source = take("camera", "depth_format", "registered", "poses", "features")
            for name, value in take(*_SOURCE_NUMBERS).items():
                source[name] = numbers(name, value, *_SOURCE_NUMBERS[name])
            return _core.rgbd_task(self.options, source, rest)
        if self.command == "floor":
            own = take("model", "markers")
            return _core.floor_task(self.options | own, _core.floor_options(rest, own.get("model", "")))
        if self.command == "superpoints":
            return _core.superpoints_task(self.options, _core.segment_options(with_size(rest)))
        if self.command == "graph":
            own = {"relabel": bool(rest.pop("relabel", False))}
            return _core.graph_task(self.options | own, _core.segment_options(rest))
        return _core.segment_task(self.options | take("split", "profiles"), _core.segment_options(rest))

    def runnable_task(self) -> _core.Task:
        """A process that only plans needs no torch."""
        if self.command == "floor":
            from ._plugin import load_plugin

            load_plugin()
        return self.task()

    def without_inputs(self) -> Self:
        return replace(self, options=self.options | {"inputs": []})


class Bar:
    """Passes progress to the caller's function, or else draws it on a terminal or in a notebook."""

    def __init__(self, watcher: Watcher) -> None:
        if not isinstance(watcher, bool) and not callable(watcher):
            raise TypeError(f"progress must be True, False or callable, not {type(watcher).__name__}")
        self._watcher, self._width = watcher, 0
        self._silent_until = time.monotonic() + _PATIENCE_S
        self._draws = watcher is True and ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty()))

    def __call__(self, fields: dict[str, Any]) -> None:
        now = DatasetProgress(**fields)
        if callable(self._watcher):
            self._watcher(now)
        elif self._draws and time.monotonic() >= self._silent_until:
            self._draw(f"{now.share:4.0%} [{'#' * int(20 * now.share):.<20}] {now.text}")

    def _draw(self, line: str) -> None:
        print("\r" + line.ljust(self._width), end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._draw("")


def result_of(batch: _core.Batch) -> DatasetResult:
    """Also warns of failures, so that none goes unseen."""
    result = DatasetResult([DatasetItem(**fields) for fields in batch.items()], batch.manifest())
    if failed := result.failed:
        warn([f"{len(failed)} of {len(result.items)} inputs failed, first {failed[0].error}"])
    return result


def process_dataset(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    command: Command = "segment",
    *,
    formats: str | Sequence[str] = (),
    report: PathLike | None = None,
    shard: str | tuple[int, int] | None = None,
    redo: bool = False,
    device: str = "auto",
    threads: int = 0,
    memory: float | None = None,
    progress: Watcher = True,
    **settings: Any,
) -> DatasetResult:
    """Does what `roomcut COMMAND INPUTS -o OUTPUT/` does, with the same files, manifest and resume.

    >>> result = roomcut.process_dataset("scans", "labels", formats="npy")
    >>> [item.error for item in result.failed]

    Args:
        inputs: files, and folders to search, whose tree `output` mirrors.
        output: a folder. What it has from an earlier call is redone only if its input or settings changed.
        formats: extensions; by default the command's.
        shard: (I, N) or "I/N" takes every Nth input.
        device: "cuda" is every usable GPU; they may be listed, as in "cuda:0,cuda:2".
        memory: the budget in bytes for the inputs in hand; by default half of what may be used.
        progress: draws a bar, or is called about ten times a second. If it raises, the run ends.
        settings: those of `segment`, with the folders `split` and `profiles`; for "graph" also `relabel`; for
            "rgbd" the camera's of `read_frames`, `preset`, `carry_over`, `frames` and `grid_...`; for "floor"
            and "superpoints" those of these functions.

    A bad input is no exception: the rest go on, a `Note` is given, and the result lists it.
    """
    call = Call.of(
        command,
        inputs,
        output,
        formats,
        report,
        settings,
        shard=shard if shard is None or isinstance(shard, str) else "/".join(map(str, shard)),
        redo=bool(redo),
        device=unforked(device),
        threads=1 if command == "floor" and may_hang_in_openmp() else threads_of(threads),
        memory=budget_of(memory),
    )
    with Bar(progress) as bar:
        batch = _core.Batch(call.runnable_task())
        warn(batch.notes())
        batch.run(bar)
        bar(batch.progress())
    result = result_of(batch)
    for item in result.items:
        note_device(item.device if item.status == "done" else "")
    return result
