"""Many inputs: the mirrored tree, the manifest, resume and shards."""

import json
import os
import random
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from frames import render, save, tum_recording

MANIFEST = "roomcut-manifest.jsonl"
SMALL, SMALL_CAMERA = render(64, 48, 52.5), "52.5,52.5,31.5,23.5"


def scans(*names):
    """Each has one point more than the last, so that an output tells which it came from."""
    for count, name in enumerate(names, start=3):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("".join(f"{i} {i * i} 0\n" for i in range(count)))


def files(folder="out"):
    found = (path for path in Path(folder).rglob("*") if path.is_file() and "manifest" not in path.name)
    return {os.path.relpath(path, folder): path.read_bytes() for path in found}


def points(folder="out"):
    return {name: len(np.load(Path(folder, name))) for name in files(folder)}


def rows(folder="out", name=MANIFEST):
    return [json.loads(line) for line in Path(folder, name).read_text().splitlines()]


@pytest.fixture
def redone(roomcut):
    """Runs `segment ... -o out/ --format npy`, and gives the inputs that it worked on."""

    def run(*arguments, status=0):
        done = roomcut("segment", *arguments, "-o", "out/", "--format", "npy", status=status)
        return [
            line.split(": ")[0]
            for line in done.stdout.splitlines()
            if " objects " in line or " object (" in line
        ]

    return run


@pytest.mark.parametrize(
    ("inputs", "wanted"),
    [
        ("in", {"a/x.npy": 3, "a/y.npy": 4, "b/c/x.npy": 5, "b/z.xyz.npy": 6, "b/z.TXT.npy": 7}),
        ("in/a in/b/c/", {"a/x.npy": 3, "a/y.npy": 4, "b/c/x.npy": 5}),
        ("in/b/c", {"x.npy": 5}),
        ("in/a/x.xyz in/a/y.xyz ./in/a/x.xyz", {"x.npy": 3, "y.npy": 4}),
        ("in/a/y.xyz in/b/c/x.xyz", {"y.npy": 4, "x.npy": 5}),
        ("in/a/x.xyz in/a/y.xyz in/b/c/x.xyz", {"a/x.npy": 3, "a/y.npy": 4, "b/c/x.npy": 5}),
        ("in/b/z.xyz in/b/z.TXT", {"z.xyz.npy": 6, "z.TXT.npy": 7}),
    ],
)
def test_outputs_mirror_the_inputs_so_that_equal_names_never_collide(redone, inputs, wanted):
    scans("in/a/x.xyz", "in/a/y.xyz", "in/b/c/x.xyz", "in/b/z.xyz", "in/b/z.TXT")
    redone(*inputs.split())
    assert points() == wanted
    assert {row["outputs"][0]: row["counts"]["points"] for row in rows()} == wanted


def test_a_search_takes_dataset_folders_whole_and_leaves_what_is_no_scan(roomcut, generated):
    scans(
        "in/Area_1/hall/Annotations/floor_1.txt", "in/Area_1/hall/Annotations/wall_1.txt", "in/.cache/a.xyz"
    )
    Path("in/scene0000_00").mkdir()
    roomcut("generate", "-o", "in/scene0000_00/scene0000_00_vh_clean_2.ply", "--points", 500)
    scans("in/scene0000_00/scene0000_00.txt")
    Path("in/Area_1/Area_1_alignmentAngle.txt").write_text("## Global alignment angle\nhall 90\noffice 0\n")
    Path("in/photo.jpg").write_text("picture")
    Path("in/again").symlink_to(".")
    shutil.copy(generated / "truth.npy", "in")
    done = roomcut("segment", "in", "-o", "out/", "--format", "npy")
    assert points() == {"Area_1/hall.npy": 7, "scene0000_00.npy": 500}
    assert "alignmentAngle.txt: passed over" in done.stderr and "2 such files" in done.stderr

    scans("in/Area_1/hall/Annotations/wall_2.txt")
    assert "1 done, 1 up to date" in roomcut("segment", "in", "-o", "out/", "--format", "npy").stdout


def test_a_bad_file_has_its_row_and_is_tried_again_while_the_rest_stay(redone):
    scans("in/a.xyz", "in/c.xyz")
    Path("in/b.txt").touch()
    Path("in/d.ply").symlink_to("lost.ply")
    assert redone("in", status=1) == ["in/a.xyz", "in/c.xyz"]
    assert [row["status"] for row in rows()] == ["done", "failed", "done", "failed"]
    assert "in/b.txt" in rows()[1]["error"] and "empty" in rows()[1]["error"]
    scans("in/b.txt")
    Path("in/d.ply").unlink()
    assert redone("in") == ["in/b.txt"]
    assert [row["status"] for row in rows()] == ["done"] * 3


def test_only_what_changed_or_is_missing_or_damaged_is_redone(redone):
    names = [f"in/{name}.xyz" for name in "abcdef"] + [
        os.fsdecode(b"in/\xfc.xyz"),
        os.fsdecode(b"in/\xfd.xyz"),
    ]
    scans(*names)
    assert redone("in") == names
    assert redone("in", "--threads", 1, "--device", "cpu") == []
    whole = files()

    before = Path("in/a.xyz").stat()
    time.sleep(0.02)  # longer than a tick of the file system's clock
    Path("in/a.xyz").write_text(Path("in/a.xyz").read_text().replace("4", "5"))
    os.utime("in/a.xyz", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("in/b.xyz").touch()
    Path("out/c.npy").unlink()
    os.truncate("out/d.npy", 100)
    Path("out/e.npy").write_bytes(bytes(len(whole["e.npy"])))
    assert redone("in") == ["in/a.xyz", "in/c.xyz", "in/d.xyz", "in/e.xyz"]
    assert files() == whole

    shutil.copytree("in", "moved", copy_function=shutil.copyfile)
    assert redone("moved") == []
    assert redone("in", "--min-points", 1) == names == redone("in", "--min-points", 1, "--redo")
    assert len(rows()) == len(names)


@pytest.mark.parametrize("kept", [0, 0.9])
def test_an_output_that_a_power_cut_left_with_zeros_is_redone(redone, kept):
    scans("in/a.xyz")
    shutil.copy("room.ply", "in")
    redone("in")
    whole, before = files(), Path("out/room.npy").stat()
    os.truncate("out/room.npy", int(kept * before.st_size))
    os.truncate("out/room.npy", before.st_size)
    os.utime("out/room.npy", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert redone("in") == ["in/room.ply"]
    assert files() == whole


def test_a_manifest_of_an_earlier_release_is_read_and_its_inputs_are_redone(redone):
    scans("in/a.xyz", "in/b.xyz")
    redone("in")
    old = [row | {"output_stamp": row["output_stamp"].partition("-")[0]} for row in rows()]
    Path("out", MANIFEST).write_text("".join(json.dumps(row) + "\n" for row in old))
    assert sorted(redone("in")) == ["in/a.xyz", "in/b.xyz"]
    assert redone("in") == []


def test_a_damaged_manifest_costs_only_the_work_of_its_damaged_rows(redone):
    scans("in/a.xyz", "in/b.xyz", "in/c.xyz")
    redone("in")
    sound = Path("out", MANIFEST).read_bytes()
    Path("out", MANIFEST).write_bytes(b"[" * 100_000 + b"]" * 100_000 + b'\n7\n{"job":[]}\n' + sound[:-40])
    assert redone("in") == ["in/c.xyz"]
    whole, dice = files(), random.Random(1)
    for _ in range(25):
        spoiled = bytearray(sound)
        for _ in range(3):
            at = dice.randrange(len(spoiled))
            spoiled[at : at + dice.randrange(9)] = dice.choice(
                [b"", b'"', b"\n", b"\0\xff", b"[]", b'":{},"']
            )
        Path("out", MANIFEST).write_bytes(spoiled)
        redone("in")
        assert files() == whole
        assert {"a.npy", "b.npy", "c.npy"} <= {
            row["outputs"][0] for row in rows() if row.get("status") == "done"
        }


def test_a_later_releases_manifest_is_left_alone(roomcut, snapshot):
    scans("in/a.xyz")
    Path("out").mkdir()
    Path("out", MANIFEST).write_text('{"manifest_version": 2}\n')
    before = snapshot()
    assert "later release" in roomcut("segment", "in", "-o", "out/", status=1).stderr
    assert snapshot() == before


@pytest.mark.parametrize(("output", "pattern"), [("in/out", None), ("in/out", "in/*/*"), ("in", None)])
def test_outputs_among_the_inputs_are_not_taken_for_inputs(roomcut, output, pattern):
    scans("in/a/x.xyz", "in/b/x.xyz")
    for said in ("2 done, 0 up to date", "0 done, 2 up to date"):
        inputs = (
            sorted(path for path in Path().glob(pattern) if path.suffix != ".jsonl") if pattern else ["in"]
        )
        assert said in roomcut("segment", *inputs, "-o", f"{output}/", "--split", f"{output}/parts").stdout
    assert "2 done" in roomcut("graph", f"{output}/a/x.ply", f"{output}/b/x.ply", "-o", f"{output}/").stdout
    assert len(rows(output)) == 4


def test_outputs_beside_their_scans_are_no_inputs_to_any_later_call(roomcut):
    scans("in/a/x.xyz", "in/b/x.xyz")
    roomcut("segment", "in", "-o", "in/")
    assert "0 done, 2 up to date" in roomcut("segment", Path("in").absolute(), "-o", "in/").stdout
    roomcut("graph", "in", "-o", "out/")
    assert [row["input"] for row in rows()] == ["in/a/x.xyz", "in/b/x.xyz"]


def test_a_users_scan_in_the_output_folder_is_never_replaced(roomcut, snapshot):
    scans("in/x.xyz", "in/mine/x.csv")
    before = snapshot()
    assert "replace an input" in roomcut("segment", "in", "-o", "in/mine", "--format", "csv", status=2).stderr
    assert snapshot() == before


def test_labels_beside_a_scan_are_never_replaced(roomcut, snapshot, generated):
    scans("in/truth.xyz")
    shutil.copy(generated / "truth.npy", "in")
    before = snapshot()
    assert "truth.npy: writing" in roomcut("segment", "in", "-o", "in/", "--format", "npy", status=2).stderr
    assert snapshot() == before


@pytest.mark.parametrize("first", [0, 1])
def test_shards_at_work_in_one_folder_do_each_input_once(program, redone, first):
    names = [f"in/{i % 2}/{i // 2}.xyz" for i in range(10)]
    scans(*names)
    shards = [f"{i}/3" for i in range(first, first + 3)]
    call = [program, "segment", "in", "-o", "out/", "--format", "npy", "-q", "--shard"]
    assert [process.wait() for process in [subprocess.Popen([*call, shard]) for shard in shards]] == [0, 0, 0]
    shares = [rows(name=f"roomcut-manifest.{shard.replace('/', '-of-')}.jsonl") for shard in shards]
    assert sorted(map(len, shares)) == [3, 3, 4]
    assert sorted(row["input"] for share in shares for row in share) == sorted(names)
    assert redone("in", "--shard", "1/2") == redone("in") == []
    assert redone("in", "--shard", "15/16") == []


def test_a_resumed_runs_report_is_whole(redone):
    scans("in/a.xyz", "in/b.xyz")
    redone("in")
    assert len(redone("in", "--report", "first.json")) == 2
    Path("out/b.npy").unlink()
    assert redone("in", "--report", "second.json") == ["in/b.xyz"]
    first, second = (json.loads(Path(name).read_text())["scans"] for name in ("first.json", "second.json"))
    assert first[0] == second[0] and second[1]["counts"]["points"] == 4


def test_killed_at_any_moment_and_resumed_it_gives_the_files_of_single_runs(roomcut, program):
    Path("in").mkdir()
    for seed in range(8):
        roomcut("generate", "-o", f"in/{seed}.ply", "--points", 1000 * (1 + seed), "--seed", seed)
        roomcut("segment", f"in/{seed}.ply", "-o", "single/", "--split", "single/parts")
    single, dice = files("single"), random.Random(2)
    call = ["segment", "in", "-o", "out/", "--split", "out/parts", "--threads", "2"]
    for _ in range(8):
        with subprocess.Popen([program, *call], stdout=subprocess.PIPE) as process:
            if dice.random() < 0.6:
                process.stdout.readline()
            time.sleep(dice.uniform(0, 0.01))
            process.kill()
        assert all(single[name] == held for name, held in files().items() if ".roomcut-" not in name)
    roomcut(*call)
    assert files() == single
    assert [row["status"] for row in rows()] == ["done"] * 8


def test_recordings_are_mirrored_and_resumed_each_as_one_input(roomcut):
    names = tum_recording("in/tum", SMALL, 2)
    for i in range(2):
        save(f"in/hall/left/{i}.png", SMALL.mm)
    call = ["--camera", SMALL_CAMERA, "--format", "png", "-o"]
    roomcut("rgbd", "in/tum", *call, "single/tum/")
    roomcut("rgbd", "in/hall/left", *call, "single/hall/left/")
    assert "2 done" in roomcut("rgbd", "in", *call, "in/out/").stdout
    Path(f"in/out/tum/{names[1]}.png").unlink()
    assert "1 done, 1 up to date" in roomcut("rgbd", "in", *call, "in/out/").stdout
    assert files("in/out") == files("single")
    assert "2 done" in roomcut("rgbd", "in", "--no-carry-over", *call, "in/out/").stdout

    Path("in/hall/left/1.png").write_text("spoiled")
    done = roomcut("rgbd", "in/hall/left", "in/tum", *call, "out/", "--report", "r.json", status=1)
    assert "1 of 2 frames failed" in done.stderr and "left/1.png" in done.stderr
    assert json.loads(Path("r.json").read_text())["recordings"][1]["counts"]["labelled"] == 2


def test_depth_files_are_a_batch_and_recordings_share_a_calibration_beside_them(roomcut):
    for name in ("a/0", "a/1", "b/0"):
        save(f"in/{name}.png", SMALL.mm)
    Path("in/intrinsics.txt").write_text("52.5 0 31.5\n0 52.5 23.5\n0 0 1\n")
    roomcut("rgbd", "in", "-o", "out/")
    roomcut("rgbd", *sorted(Path("in").glob("*/*.png")), "--camera", SMALL_CAMERA, "-o", "each/")
    assert set(files()) == set(files("each")) == {"a/0.npy", "a/1.npy", "b/0.npy"}
    assert files()["b/0.npy"] == files("each")["b/0.npy"]
