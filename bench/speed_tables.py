"""Turns speed.py's times into Markdown, with the worst ratios first."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from cases import ROOM, SCANS, Case
from inputs import VERTEX, items_in
from tables import markdown, verdict

CPP, PYTHON, PROGRAM, FLOOR = "C++", "Python", "program", "floor"
# Times vary, and a larger input leaves the cache.
MOST_GROWTH = 1.25
TARGET_PYTHON = 1.05
# These stages read every point; the others work on voxels, or on less.
POINT_STAGES = ("survey", "voxels", "labels")
VOXEL_BYTES = 32


@dataclass
class Row:
    case: Case
    seconds: dict[str, float] = field(default_factory=dict)  # by interface, floor and peer
    against: dict[str, str] = field(default_factory=dict)  # the interface that each peer is like
    peak_bytes: float = 0

    @property
    def own(self) -> float:
        return next(self.seconds[name] for name in (CPP, PYTHON, PROGRAM) if name in self.seconds)

    @property
    def times_floor(self) -> float:
        return self.own / self.seconds[FLOOR] if FLOOR in self.seconds else 0

    @property
    def peer(self) -> str:
        return min(self.against, key=self.seconds.__getitem__, default="")

    @property
    def times_as_fast(self) -> float:
        return self.seconds[self.peer] / self.seconds.get(self.against[self.peer], self.own)

    def cells(self) -> list[str]:
        times = [figure(1000 * self.seconds.get(name, 0)) for name in (CPP, PYTHON, PROGRAM)]
        floor = f"{figure(self.times_floor)} {self.case.floor}".strip()
        return [self.case.feature, self.case.input, *times, figure(self.peak_bytes / 1e6), floor]


def figure(value: float) -> str:
    return (
        ""
        if value == 0
        else f"{value:.2f}"
        if value < 1
        else f"{value:.1f}"
        if value < 20
        else f"{value:.0f}"
    )


def growths(rows: list[Row]) -> list[str]:
    families: dict[tuple[str, str], list[Row]] = {}
    for row in sorted(rows, key=lambda row: items_in(row.case.input)):
        families.setdefault((row.case.feature, row.case.input.split()[0]), []).append(row)
    lines = []
    for small, large in (pair for family in families.values() for pair in pairwise(family)):
        size = items_in(large.case.input) / items_in(small.case.input)
        grown = {"time": large.own / small.own, "memory": large.peak_bytes / max(small.peak_bytes, 1)}
        lines += [
            f"- {large.case.name} takes {times:.1f} times the {what} of {small.case.input}, "
            f"for {size:.1f} times the input"
            for what, times in grown.items()
            if times > MOST_GROWTH * size
        ]
    return lines


def python_costs(rows: list[Row]) -> list[str]:
    return [
        f"Python over C++, {row.case.name}: {ratio:.2f}x; "
        f"target at most {TARGET_PYTHON}x: {verdict(ratio <= TARGET_PYTHON)}"
        for row in rows
        if row.case.name in (f"segment: {ROOM}", "one frame: frame 640x480")
        and {CPP, PYTHON} <= row.seconds.keys()
        for ratio in [row.seconds[PYTHON] / row.seconds[CPP]]
    ]


def grid(rows: list[Row]) -> str:
    """Only the ratios to the floor."""
    ratios: dict[str, dict[str, float]] = {}
    for row in sorted(rows, key=lambda row: -row.times_floor):
        ratios.setdefault(row.case.feature, {})[row.case.input] = row.times_floor
    scans = [scan for scan in SCANS if scan != ROOM]
    lines = [[feature, *(figure(of.get(scan, 0)) for scan in scans)] for feature, of in ratios.items()]
    return markdown([["x sort", *scans], *lines])


def report(rows: list[Row], brief: bool = False) -> str:
    others = {*SCANS} - {ROOM} if brief else set()
    gridded = [row for row in rows if row.case.input in others and row.case.floor == "sort" and not row.peer]
    head = ["feature", "input", f"{CPP} ms", f"{PYTHON} ms", f"{PROGRAM} ms", "peak MB", "x floor"]
    parts = []
    if raced := sorted((row for row in rows if row.peer), key=lambda row: row.times_as_fast):
        lines = [[*row.cells(), row.peer, figure(row.times_as_fast)] for row in raced]
        parts.append(markdown([[*head, "fastest peer", "x as fast"], *lines]))
    if alone := sorted(
        (row for row in rows if not row.peer and row not in gridded), key=lambda row: -row.times_floor
    ):
        parts.append(markdown([head, *(row.cells() for row in alone)]))
    if gridded:
        parts.append(grid(gridded))
    faster = growths(rows)
    parts.append(
        "\n".join(["GROWS FASTER THAN ITS INPUT:", "", *faster])
        if faster
        else "Nothing grows faster than its input."
    )
    return "\n\n".join([*parts, *python_costs(rows)])


def stages(reports: list[dict[str, Any]], bytes_a_second: float) -> str:
    """A stage's floor is one copy of what it works on."""
    runs = [Counter[str]() for _ in reports]
    for totals, scan in zip(runs, reports, strict=True):
        for lap in scan["stages"]:
            totals[lap["stage"]] += lap["seconds"]
    counts = reports[0]["counts"]
    best = {
        name: min(run[name] for run in runs) for name in runs[0] if name not in ("read", "measure", "write")
    }
    sizes = {
        name: counts["points"] * VERTEX.itemsize if name in POINT_STAGES else counts["voxels"] * VOXEL_BYTES
        for name in best
    }
    return markdown(
        [
            ["stage", *best],
            ["ms", *(figure(1000 * seconds) for seconds in best.values())],
            ["x copy", *(figure(seconds * bytes_a_second / sizes[name]) for name, seconds in best.items())],
        ]
    )
