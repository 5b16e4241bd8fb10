import os
import sys
from pathlib import Path

import numpy as np
import pytest

import tables
from compare import compare
from methods import LCCP, ON_THREADS, PCL_PLANES, ROOMCUT, Scan, methods
from processes import Cost, measure

PROGRAM = Path(os.environ.get("ROOMCUT_BIN", "build/bin"), "roomcut")
DENSE = Scan(Path("dense.ply"), 2_000_000, 0.008)
SPARSE = Scan(Path("sparse.ply"), 50_000, 0.03)


def test_peak_memory_is_the_childs_own():
    ballast = np.ones(200_000_000, np.uint8)
    cost = measure([sys.executable, "-c", "block = b'x' * 50_000_000"])
    assert 50e6 < cost.peak_bytes < ballast.nbytes / 2


def test_a_failed_program_is_reported_with_its_message():
    with pytest.raises(RuntimeError, match="status 1:\nno luck"):
        measure([sys.executable, "-c", "raise SystemExit('no' + ' luck')"])


def test_lccp_gets_sizes_that_suit_the_spacing():
    lccp = methods(Path("roomcut"), Path("peers"), "cpu")[LCCP]
    assert lccp(DENSE, Path("out"))[3:5] == [0.01, 0.07]
    assert lccp(SPARSE, Path("out"))[3:5] == pytest.approx([0.06, 0.2])


def test_targets_are_judged_on_the_worst_dense_scan_of_each_size():
    slow, large = Scan(Path("slow.ply"), 2_000_000, 0.008), Scan(Path("large.ply"), 11_000_000, 0.004)
    ours = {DENSE: Cost(0.1, 1e8), slow: Cost(0.2, 1.2e8), large: Cost(0.25, 5.5e8), SPARSE: Cost(9, 9e9)}
    results = {
        ROOMCUT: tables.Results(ours),
        ON_THREADS[1]: tables.Results(dict.fromkeys(ours, Cost(0.36, 0))),
        ON_THREADS[2]: tables.Results(ours),
        LCCP: tables.Results(dict.fromkeys(ours, Cost(8, 1e9))),
        PCL_PLANES: tables.Results(dict.fromkeys(ours, Cost(3, 1e9))),
    }
    rows = [[cell.strip() for cell in line.split("|")[3:-1]] for line in tables.targets(results).splitlines()]
    assert rows[2:] == [
        ["40.00", "at least 50", "MISSED"],
        ["15.00", "at least 12", "met"],
        ["1.80", "at least 1.7", "met"],
        ["60.0", "at most 64", "met"],
        ["32.00", "at least 30", "met"],
        ["1.44", "at least 1.7", "MISSED"],
        ["50.0", "at most 40", "MISSED"],
    ]


def test_each_method_is_scored_on_what_it_wrote(tmp_path):
    np.savez(tmp_path / "room.truth.npz", object=[1, 1, 1, 2], structure=[1, 1, 1, 0])
    np.save(tmp_path / "ours.npy", np.rec.fromarrays([[5, 5, 5, 6], [1, 1, 1, 1]], names="object,structure"))
    np.save(tmp_path / "theirs.npy", [1, 1, 1, 1])
    field = {
        ROOMCUT: lambda _, out: ["cp", tmp_path / "ours.npy", out],
        LCCP: lambda _, out: ["cp", tmp_path / "theirs.npy", out],
    }
    results = compare(PROGRAM, [Scan(tmp_path / "room.ply", 4, 1)], field, 2, tmp_path)
    rows = [[cell.strip() for cell in line.split("|")[5:-1]] for line in tables.table(results).splitlines()]
    assert rows[0] == ["object.f1_50", "object.cover", "structure.floor"]
    assert rows[2:] == [["100.0", "100.0", "75.0"], ["66.7", "50.0", ""]]


def test_a_truth_of_another_length_is_refused_by_name(tmp_path):
    np.savez(tmp_path / "room.truth.npz", object=[1, 2])
    np.save(tmp_path / "ours.npy", [1, 1, 2])
    field = {ROOMCUT: lambda _, out: ["cp", tmp_path / "ours.npy", out]}
    with pytest.raises(RuntimeError, match=r"room\.truth\.npz.* 3 labels"):
        compare(PROGRAM, [Scan(tmp_path / "room.ply", 3, 1)], field, 1, tmp_path)
