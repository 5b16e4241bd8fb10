"""speed.py, whose programs and Python package ctest names in ROOMCUT_BIN and PYTHONPATH."""

import os
import sys
from pathlib import Path

import pytest

from cases import Case, all_cases
from inputs import items_in
from page import replace_section
from processes import run
from speed_tables import CPP, FLOOR, PROGRAM, Row, report

BIN = Path(os.environ.get("ROOMCUT_BIN", "build/bin"))


def cells_of(text):
    return [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in text.splitlines()
        if line.startswith("| ")
    ]


def test_every_feature_of_a_scan_is_timed_through_each_interface():
    options = ["--only", "room 10k", "--no-peers", "--repeats", 1, "--cpu-time", "--threads", 1, "--bin", BIN]
    rows = cells_of(run([sys.executable, "-B", Path(__file__).with_name("speed.py"), *options]))[2:]
    assert {row[0] for row in rows} == {case.feature for case in all_cases() if case.input == "room 10k"}
    assert all(float(figure) > 0 for row in rows for figure in row[2:6])
    ratios = [float(row[6].split()[0]) for row in rows]
    assert ratios == sorted(ratios, reverse=True)


def test_a_peer_is_held_against_the_interface_that_it_is_like():
    seconds = {CPP: 0.1, PROGRAM: 0.2, FLOOR: 0.05, "library": 3, "whole program": 1}
    row = Row(Case("a", "room 2M", "", ""), seconds, {"library": CPP, "whole program": PROGRAM})
    assert cells_of(report([row]))[2][-3:] == ["2.0 sort", "whole program", "5.0"]


def test_only_what_grows_faster_than_its_input_is_flagged():
    def row(feature, scan, seconds, peak_bytes):
        return Row(Case(feature, scan, "", ""), {CPP: seconds, FLOOR: 1}, {}, peak_bytes)

    even = [
        row("even", "room 1M", 1, 100),
        row("even", "room 10M", 11, 900),
        row("even", "plane 2M", 50, 9000),
    ]
    assert "Nothing grows faster" in report(even)
    steep = [row("slow", "room 10M", 20, 100), row("slow", "room 1M", 1, 100)]
    large = [row("large", "frame 10x10", 1, 100), row("large", "frame 20x20", 1, 900)]
    assert [line for line in report(even + steep + large).splitlines() if line.startswith("- ")] == [
        "- large: frame 20x20 takes 9.0 times the memory of frame 10x10, for 4.0 times the input",
        "- slow: room 10M takes 20.0 times the time of room 1M, for 10.0 times the input",
    ]


def test_the_brief_report_keeps_only_ratios_for_the_odd_scans():
    rows = [Row(Case("a", scan, "", ""), {CPP: 3, FLOOR: 2}) for scan in ("room 2M", "plane 2M")]
    lines = cells_of(report(rows, brief=True))
    assert [line[1] for line in lines[2:-3]] == ["room 2M"]
    assert dict(zip(lines[-3], lines[-1], strict=True))["plane 2M"] == "1.5"


def test_sizes_count_points_or_pixels():
    assert [items_in(name) for name in ("room 10k", "building 100M", "frame 4x3")] == [10**4, 10**8, 12]


def test_the_performance_page_takes_each_benchmarks_output():
    page = (Path(__file__).parents[1] / "docs/performance.md").read_text()
    for name in ("compare", "frames", "speed"):
        once = replace_section(page, f"bench/{name}.py", r"first \1")
        assert replace_section(once, f"bench/{name}.py", "second") == once.replace(r"first \1", "second")
    with pytest.raises(ValueError, match="needs one"):
        replace_section(page, "other.py", "")
