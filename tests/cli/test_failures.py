import json
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        pytest.param(lambda scan: scan[: len(scan) // 2], "100,000", id="cut off"),
        pytest.param(lambda scan: scan[:60], "header", id="cut off in the header"),
        pytest.param(lambda scan: b"", "empty", id="empty"),
        pytest.param(
            lambda scan: scan.replace(b"vertex 100000", b"vertex 1900000000"), "promises", id="lying"
        ),
        pytest.param(lambda scan: b"<html>Not found</html>\n", "<html>", id="not a scan"),
    ],
)
def test_a_bad_file_exits_1_with_its_name_and_cause_and_changes_nothing(roomcut, snapshot, spoil, cause):
    Path("bad.ply").write_bytes(spoil(Path("room.ply").read_bytes()))
    for name in ("out.npy", "report.json"):
        Path(name).write_text("earlier")
    before = snapshot()
    for call in ("segment bad.ply -o out.npy -o new.ply --report report.json", "info bad.ply"):
        done = roomcut(*call.split(), status=1)
        assert "bad.ply" in done.stderr and cause in done.stderr
        assert done.stdout == ""
    assert snapshot() == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("", "name a command"),
        ("segmnet", "segmnet"),
        ("segment room.ply", "--output"),
        ("segment -o out.npy", "scans"),
        ("segment lost.ply -o out.npy -o out.docx", "out.docx"),
        ("segment room.ply -o out/ --format docx", "docx"),
        ("segment room.ply -o out.npy --format ply", "--format"),
        ("segment room.ply tiny.xyz -o out.npy", "DIR/"),
        ("segment room.ply room.xyz room.ply.pcd -o out/", "out/room.ply.ply"),
        ("segment room.ply tiny.xyz -o out/ --shard 3/2", "I/N"),
        ("segment room.ply tiny.xyz -o out/ --shard 2", "I/N"),
        ("segment room.ply tiny.xyz -o out/ --memory lots", "--memory"),
        ("segment room.ply tiny.xyz -o out/ --device cpu,tpu", "tpu"),
        ("segment . -o .", "replace an input"),
        ("segment . -o out.npy", "folder"),
        ("segment room.ply -o out.npy -o ./out.npy", "two outputs"),
        ("segment room.ply -o ./room.ply", "replace an input"),
        ("segment room.ply -o .", "replace an input"),
        ("segment link.ply -o room.ply", "replace an input"),
        ("segment room.ply -o link.ply", "replace an input"),
        ("segment room.ply -o out.npy --report room.ply", "replace an input"),
        ("segment room.ply -o out.npy --report tiny.xyz", ".json"),
        ("segment room.ply -o out.npy --config lost.toml", "lost.toml"),
        ("segment room.ply -o out.npy --method magic", "magic"),
        ("segment room.ply -o out.npy --preset magic", "magic"),
        ("segment room.ply -o out.npy --ablation 6", "--ablation"),
        ("segment room.ply -o out/ --device tpu", "tpu"),
        ("segment room.ply -o out.npy --threads -1", "--threads"),
        ("segment room.ply -o out/ --voxel-m 9", "voxel"),
        ("segment room.ply -o out.npy --convexity-deg nan", "convexity"),
        ("generate -o new.npy", ".ply"),
        ("generate -o new.ply --truth new.ply", "two outputs"),
        ("generate -o new.ply --truth truth.docx", "truth.docx"),
        ("generate -o new.ply --noise -1", "noise"),
        ("generate -o new.ply --points 3000000000", "at most"),
    ],
)
def test_a_wrong_call_exits_2_with_its_cause_and_changes_nothing(roomcut, snapshot, call, cause):
    Path("link.ply").symlink_to("room.ply")
    before = snapshot()
    done = roomcut(*call.split(), status=2)
    assert cause in done.stderr
    assert done.stdout == ""
    assert snapshot() == before


@pytest.mark.parametrize("output", ["lost/out.npy", "room.ply/out/"])
def test_an_output_that_cannot_be_written_exits_1_with_its_name(roomcut, output):
    assert output in roomcut("segment", "tiny.xyz", "-o", output, status=1).stderr


def test_a_gpu_that_is_not_there_is_a_clear_error(roomcut):
    devices = json.loads(roomcut("info", "--json").stdout)["devices"]
    absent = "cuda:99" if devices[1]["usable"] else "cuda"
    done = roomcut("segment", "room.ply", "-o", "out.npy", "--device", absent, status=1)
    assert f"cannot use device {absent}" in done.stderr
    assert not Path("out.npy").exists()


def test_a_result_that_cannot_be_printed_exits_1(program):
    with Path("tiny.xyz").open() as read_only:
        done = subprocess.run(
            [program, "info", "room.ply"], stdout=read_only, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert "standard output" in done.stderr


def test_running_out_of_memory_exits_1(program, sanitized):
    if sanitized:
        pytest.skip("it limits the address space")
    script = 'ulimit -v 500000 && exec "$0" generate -o new.ply --points 2000000000 --threads 1'
    done = subprocess.run(["sh", "-c", script, program], capture_output=True, text=True)
    assert done.returncode == 1
    assert "out of memory" in done.stderr


def test_a_scan_that_is_not_in_metres_gets_a_warning(roomcut):
    Path("mm.xyz").write_text("".join(f"{1000 * i} {1000 * j} 0\n" for i in range(20) for j in range(20)))
    done = roomcut("segment", "mm.xyz", "-o", "out.npy")
    assert "400 points of 400" in done.stderr and "--unit" in done.stderr
    assert "warning" not in roomcut("segment", "room.ply", "-o", "out.npy").stderr
