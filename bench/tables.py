"""Turns measurements into Markdown tables, and holds them against the targets."""

import math
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import median

from methods import LCCP, ON_THREADS, PCL_PLANES, ROOMCUT, Scan
from processes import Cost
from scoring import Scores

SHOWN = (".f1_50", ".cover", ".floor", ".ceiling", ".wall")


@dataclass(frozen=True)
class Target:
    """For dense scans of at least so many points."""

    points: int
    times_as_fast: dict[str, float]
    bytes_a_point: float


TARGETS = [Target(1_500_000, {LCCP: 50, PCL_PLANES: 12}, 64), Target(10_000_000, {LCCP: 30}, 40)]
TARGET_TWO_THREADS = 1.7


@dataclass
class Results:
    """What one method cost on each scan of a set, and what it scored over them all."""

    costs: dict[Scan, Cost] = field(default_factory=dict)
    scores: Scores = field(default_factory=dict)

    def times_as_long(self, other: "Results", scan: Scan) -> float:
        return self.costs[scan].seconds / other.costs[scan].seconds

    def bytes_a_point(self, scan: Scan) -> float:
        return self.costs[scan].peak_bytes / scan.points


def markdown(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)


def table(results: dict[str, Results]) -> str:
    """Costs are medians over the scans."""
    scores = {name: result.scores for name, result in results.items()}
    columns = list(
        dict.fromkeys(column for score in scores.values() for column in score if column.endswith(SHOWN))
    )
    rows = [["method", "seconds", "x roomcut", "bytes a point", *columns]]
    for name, result in results.items():
        costs = [
            f"{median(cost.seconds for cost in result.costs.values()):.3f}",
            f"{median(result.times_as_long(results[ROOMCUT], scan) for scan in result.costs):.1f}",
            f"{median(map(result.bytes_a_point, result.costs)):.0f}",
        ]
        rows.append([name, *costs, *(f"{scores[name][c]:.1f}" if c in scores[name] else "" for c in columns)])
    return markdown(rows)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def targets(results: dict[str, Results]) -> str:
    """Judged on the worst of the dense scans; on a sparse one, starting the process is most of the cost."""
    ours = results[ROOMCUT]
    rows = [["scans", "on the worst", "is", "target", "verdict"]]
    for target, larger in zip_longest(TARGETS, TARGETS[1:]):
        end = larger.points if larger else math.inf
        if not (scans := [scan for scan in ours.costs if scan.dense and target.points <= scan.points < end]):
            continue
        size = f"of {target.points / 1e6:g}M points or more"
        races = [(f"x {peer}", results[peer], ours, least) for peer, least in target.times_as_fast.items()]
        races.append(
            ("two threads over one", results[ON_THREADS[1]], results[ON_THREADS[2]], TARGET_TWO_THREADS)
        )
        for name, slower, faster, least in races:
            times = min(slower.times_as_long(faster, scan) for scan in scans)
            rows.append([size, name, f"{times:.2f}", f"at least {least}", verdict(times >= least)])
        memory, most = max(map(ours.bytes_a_point, scans)), target.bytes_a_point
        rows.append([size, "bytes a point", f"{memory:.1f}", f"at most {most}", verdict(memory <= most)])
    return markdown(rows) if rows[1:] else "The targets are for dense scans, and this set has none."
