"""Whole datasets: from files to files with a manifest and resume, or in memory and in order."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, Unpack, get_args

from . import _core
from ._arrays import PathLike, convert_fields, count_of, numbers, path_of, threads_of, warn
from ._cloud import Cloud, Scan, as_cloud
from ._engine import _FORKED, _name_of, _Process, may_hang_in_openmp, note_device
from ._results import Labels
from ._scans import Settings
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
        names = [formats] if isinstance(formats, str) else formats
        if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
            raise TypeError(f"formats must be an extension such as 'npy', or a list of them, not {formats!r}")
        options |= {
            "inputs": [place(path_of("inputs", one)) for one in (inputs if many else [inputs])],  # type: ignore[union-attr]
            "outputs": [place(path_of("output", output)).rstrip("/") + "/"],
            "formats": list(names),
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


def _devices(device: str) -> str:
    name = _name_of(device)
    if _Process.lost_cuda and "cuda" in name:
        raise _core.Error(_FORKED)
    return "cpu" if _Process.lost_cuda and name == "auto" else name


def _budget(memory: float | None) -> int:
    return 0 if memory is None else count_of("memory", int(numbers("memory", memory)), 2**63)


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
        device=_devices(device),
        threads=1 if command == "floor" and may_hang_in_openmp() else threads_of(threads),
        memory=_budget(memory),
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


def segment_each(
    scans: Iterable[Scan],
    *,
    device: str = "auto",
    threads: int = 0,
    memory: float | None = None,
    **settings: Unpack[Settings],
) -> Iterator[Labels]:
    """The labels of each scan, in order, with several segmented at once while you use the last.

    >>> for path, labels in zip(paths, roomcut.segment_each(paths)):

    A scan may also be a pair, `(points, colors)`. A few are taken ahead, and are not copied, so leave each
    unchanged until its labels come. The arguments are those of `segment` and `process_dataset`.
    """
    if isinstance(scans, str | os.PathLike):
        raise TypeError("scans must be several scans, not one path; for a folder, use process_dataset")
    options = _core.segment_options(settings)
    stream = _core.ScanStream(options, _devices(device), threads_of(threads), _budget(memory))
    return _in_order(stream, iter(scans), threads)


def _in_order(stream: _core.ScanStream, scans: Iterator[Scan], threads: int) -> Iterator[Labels]:
    held: deque[tuple[Cloud, Any]] = deque()

    def pop() -> Labels:
        labels = stream.pop()
        convert_fields(labels, held.popleft()[1])
        if labels.report is not None:
            note_device(labels.report.device)
            warn(labels.report.notes)
        return labels

    try:
        while True:
            try:
                scan = next(scans)
                points, colors = scan if isinstance(scan, tuple) and len(scan) == 2 else (scan, None)
                cloud = as_cloud(points, colors, threads)
            except Exception as end:
                # The scans before a bad one still get their labels.
                while held:
                    yield pop()
                if isinstance(end, StopIteration):
                    return
                raise
            held.append((cloud if cloud._gpu is None else cloud._on_host(), cloud._make))
            stream.push(held[-1][0]._view)
            while stream.full():
                yield pop()
    finally:
        stream.close()  # before the points that it reads are let go
