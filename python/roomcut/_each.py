"""Many scans in memory, segmented several at once and given back in order."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, Unpack

from . import _core
from ._arrays import budget_of, convert_fields, threads_of, warn
from ._cloud import Cloud, Scan, as_cloud
from ._engine import note_device, unforked
from ._results import Labels
from ._scans import Settings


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
    stream = _core.ScanStream(options, unforked(device), threads_of(threads), budget_of(memory))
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
