"""The benchmarks against the built programs, which ctest names in ROOMCUT_BIN."""

import json
import os
from pathlib import Path

import pytest

from compare import compare, find_scans, generate_rooms
from methods import ROOMCUT, methods
from processes import run

BIN = Path(os.environ.get("ROOMCUT_BIN", "build/bin"))
POINTS = 30_000


def test_roomcut_is_measured_and_scored_on_a_generated_room(tmp_path):
    scans = find_scans(BIN / "roomcut", generate_rooms(BIN / "roomcut", tmp_path / "rooms", 1, POINTS))
    field = {ROOMCUT: methods(BIN / "roomcut", tmp_path, "cpu")[ROOMCUT]}
    ours = compare(BIN / "roomcut", scans, field, 1, tmp_path)[ROOMCUT]
    assert [scan.points for scan in ours.costs] == [POINTS]
    assert ours.scores["structure.floor"] > 80


def test_every_stage_that_roomcut_reports_has_a_benchmark(tmp_path):
    scan, report = tmp_path / "room.ply", tmp_path / "report.json"
    run([BIN / "roomcut", "generate", "-o", scan, "--points", POINTS])
    run([BIN / "roomcut", "segment", scan, "-o", tmp_path / "labels.npy", "--report", report])
    stages = {"stage/" + time["stage"] for time in json.loads(report.read_text())["scans"][0]["stages"]}
    stages -= {"stage/read", "stage/measure", "stage/write"}  # the program adds these

    options = ["--points", POINTS, "--benchmark_min_time=0.001", "--benchmark_format=json"]
    rows = json.loads(run([BIN / "roomcut_bench", *options]))["benchmarks"]
    frames = [row["name"] for row in rows if "frames" in row]
    assert frames == [
        f"{how}/{rules}/real_time" for rules in ("default", "paper") for how in ("frame", "stream")
    ]
    rows = [row for row in rows if "points" in row]
    assert {row["name"].split(f"/{POINTS}")[0] for row in rows} == {"segment"} | stages
    for row in rows:
        assert row["points"] * row["real_time"] / 1000 == pytest.approx(POINTS), row["name"]
