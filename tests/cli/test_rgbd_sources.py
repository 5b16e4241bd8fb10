"""Recordings, folders, pipes and a replayed Kinect."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from frames import CAMERA, CAMERA_HEIGHT, PITCH, disparity, load_cloud, load_json, render, save, tum_recording

FRAME = render()
SMALL = render(64, 48, 52.5)
SMALL_CAMERA = "52.5,52.5,31.5,23.5"


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_tum_recording_needs_no_option_and_pairs_by_time(roomcut):
    frame = render(640, 480, 525)
    names = tum_recording("tum", frame, 3, "rgbd_dataset_freiburg2_x")
    listed = Path("tum/rgb.txt").read_text().splitlines()
    Path("tum/rgb.txt").write_text("\r\n".join(["1305031200.0 rgb/long before.png", *listed[::-1]]))
    done = roomcut("rgbd", "tum", "-o", "out/", "--format", "ply", "--report", "report.json")
    assert "3 frames, floor seen in 3" in done.stdout and done.stderr == ""
    for i, name in enumerate(names):
        xyz, rgb = load_cloud(f"out/{name}.ply", frame.z.shape)
        assert xyz[0, 0, 2] == pytest.approx(frame.z[0, 0] + i / 100, abs=2e-4) and rgb[0, 0, 0] == 10 * i
    report = load_json("report.json")
    assert report["camera"]["depth"]["fx"] == 520.9 and report["counts"]["labelled"] == 3
    assert 0 < report["latency_ms"]["p50"] <= report["latency_ms"]["p99"] <= 1010 * report["seconds"]


@pytest.mark.parametrize("threads", [1, 6])
def test_corrupt_frames_are_reported_and_the_rest_go_on(roomcut, threads):
    names = tum_recording("tum", SMALL, 7)
    depths, colors = (sorted(Path("tum", kind).iterdir()) for kind in ("depth", "rgb"))
    depths[0].unlink()
    for path in depths[2], colors[4]:
        path.write_bytes(path.read_bytes()[:-20])
    call = ["rgbd", "tum", "--camera", SMALL_CAMERA, "--threads", threads, "-o", "out/", "-o", "all.jsonl"]
    done = roomcut(*call, "--report", "report.json", status=1)
    assert all(str(path) in done.stderr for path in (depths[0], depths[2], colors[4]))
    assert "3 of 7 frames failed" in done.stderr and len(load_json("report.json")["errors"]) == 3
    sound = [names[i] for i in (1, 3, 5, 6)]
    assert sorted(path.stem for path in Path("out").iterdir()) == sound
    assert [line["frame"] for line in lines_of(Path("all.jsonl").read_text())] == sound


def test_a_damaged_line_of_a_list_loses_no_other_frame(roomcut):
    names = tum_recording("tum", SMALL, 3)
    for listed in Path("tum/depth.txt"), Path("tum/rgb.txt"):
        listed.write_text(listed.read_text() + "1305031240.5")
    call = ["rgbd", "tum", "--camera", SMALL_CAMERA, "-o", "-"]
    done = roomcut(*call, status=1)
    assert [line["frame"] for line in lines_of(done.stdout)] == names
    assert all(cause in done.stderr for cause in ("depth.txt: line 6", "rgb.txt: line 6", "1 of 4 frames"))
    Path("tum/depth.txt").write_text("no list\nat all\n")
    (error,) = roomcut(*call, status=1).stderr.splitlines()
    assert "depth.txt: line 1" in error


STRAYS = np.zeros_like(SMALL.mm)
STRAYS[0, :8] = 9000


@pytest.mark.parametrize(
    ("first", "rest", "labelled"),
    [(STRAYS, 1, 4), (SMALL.mm * 5, 1, 4), (SMALL.mm * 5, 5, 0), (STRAYS, 5, 1)],
)
def test_the_scale_is_not_judged_by_one_odd_frame(roomcut, first, rest, labelled):
    for i, depth in enumerate([first, *[SMALL.mm * rest] * 3]):
        save(f"in/{i}.png", depth)
    done = roomcut("rgbd", "in", "--camera", SMALL_CAMERA, "-o", "-", status=int(rest != 1))
    assert len(lines_of(done.stdout)) == labelled and ("--depth-scale" in done.stderr) == (rest != 1)


def test_poses_are_interpolated_and_give_a_floor_that_is_out_of_sight(roomcut):
    blind = render(64, 48, 52.5)
    blind.z[:] = 0
    (name,) = tum_recording("tum", blind, 1)
    poses = ""
    for late, sign in (-0.01, 1), (0.03, -1):
        half = -(np.pi / 2 + PITCH + 5 * late) / 2
        poses += f"{float(name) + late:.6f} 0 0 1 {sign * np.sin(half)} 0 0 {sign * np.cos(half)}\n"
    Path("poses.txt").write_text(poses)
    call = ["rgbd", "tum", "--camera", SMALL_CAMERA, "--poses", "poses.txt", "-o", "-"]
    (frame,) = lines_of(roomcut(*call, "--camera-height", 0.3).stdout)
    assert frame["up"] == pytest.approx([0, -np.cos(PITCH), -np.sin(PITCH)], abs=2e-3)
    assert frame["floor"]["equation"][3] == pytest.approx(0.3) and not frame["floor_seen"]

    rows = [row.split() for row in poses.splitlines()]
    for head, row in (
        ("t,x,y,z,qx,qy,qz,qw", "{0},{1},{2},{3},{4},{5},{6},{7}"),
        ("# time [s] tx ty tz qw qx qy qz", "{0} {1} {2} {3} {7} {4} {5} {6}"),
        ("sec,x,y,z,qw,qx,qy,qz", "{0},{1},{2},{3},{7},{4},{5},{6}"),
        ("Walk 2 of May\n;;\nNote;Q_X;Q_Y;Q_Z;Q_W;X;Y;Z;Time", 'ok;"{4}";{5};{6};{7};{1};{2};{3};{0}\n;;'),
    ):
        Path("poses.txt").write_text("\n".join([head, *(row.format(*values) for values in rows)]))
        assert lines_of(roomcut(*call, "--camera-height", 0.3).stdout)[0]["up"] == frame["up"]

    for text, cause in (
        ("t,px,py,pz,w,x,y,z\n" + poses, "starts with w"),
        ("index,x,y,z,qw,qx,qy,qz\n" + poses, "starts with w"),
        ("5 0 0 1 0 0 0 1", "no pose"),
        ("#\n5 0 0 1", "line 2"),
        ("5 0 0 0 1 2 3 4", "quaternion"),
    ):
        Path("poses.txt").write_text(text)
        assert cause in roomcut(*call, status=1).stderr


@pytest.mark.parametrize(
    ("depth", "color"),
    [
        ("depth/{}.png", "color/{}.ppm"),
        ("{}_depth.png", "{}_rgb.png"),
        ("depth{}.pgm", "color{}.png"),
        ("frame-{}.depth.png", "frame-{}.color.png"),
        ("{}-d.pgm", "{}-c1.ppm"),
        ("{}.png", "{}.ppm"),
    ],
)
def test_a_folders_frames_are_paired_and_in_natural_order(roomcut, depth, color):
    for i in 1, 2, 10:
        save("in/" + depth.format(i), SMALL.mm)
        save("in/" + color.format(i), 0 * SMALL.rgb + i)
    Path("in/intrinsics.txt").write_text(SMALL_CAMERA)
    done = roomcut("rgbd", "in", "-o", "-", "-o", "out/", "--format", "ply")
    names = [Path(depth.format(i)).stem for i in (1, 2, 10)]
    assert [line["frame"] for line in lines_of(done.stdout)] == names
    assert [load_cloud(f"out/{name}.ply", SMALL.z.shape)[1][0, 0, 0] for name in names] == [1, 2, 10]


def test_sun_rgbds_folders_each_bring_their_camera_and_packing(roomcut):
    for name, frame, camera in ("a", SMALL, SMALL_CAMERA), ("b", FRAME, CAMERA):
        save(f"sun/{name}/depth/img_abs.png", frame.mm << 3)
        save(f"sun/{name}/image/img.jpg", frame.rgb)
        Path(f"sun/{name}/extrinsics").mkdir()
        Path(f"sun/{name}/intrinsics.txt").write_text(camera)
    roomcut("rgbd", "sun", "-o", "out/", "--format", "ply")
    for name, frame in ("a", SMALL), ("b", FRAME):
        np.testing.assert_allclose(
            load_cloud(f"out/{name}_img_abs.ply", frame.z.shape)[0], frame.xyz, atol=6e-4
        )


@pytest.mark.parametrize(
    ("output", "cause"),
    [("one.npy", "DIR/"), ("tum/depth/ --format png", "replace"), ("out/ --live", "--live")],
)
def test_outputs_that_do_not_suit_a_recording_are_refused_first(roomcut, snapshot, output, cause):
    tum_recording("tum", SMALL, 2)
    before = snapshot()
    assert cause in roomcut("rgbd", "tum", "--camera", SMALL_CAMERA, "-o", *output.split(), status=2).stderr
    assert snapshot() == before


def test_a_failed_write_ends_the_run(roomcut):
    names = tum_recording("tum", SMALL, 12)
    Path(f"out/{names[1]}.npy").mkdir(parents=True)
    assert (
        "cannot be written" in roomcut("rgbd", "tum", "--camera", SMALL_CAMERA, "-o", "out/", status=1).stderr
    )
    assert sorted(path.stem for path in Path("out").iterdir()) == names[:2]


def start(program, *arguments, env=None):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([program, "rgbd", *map(str, arguments)], env=env or {}, **pipes)


PIPED = ["-", "--camera", SMALL_CAMERA, "--size", "64x48"]


def test_piped_frames_are_read_until_one_is_cut_short(program):
    data = (SMALL.z.astype("f4").tobytes() + SMALL.rgb.tobytes()) * 3
    process = start(
        program, *PIPED, "--depth-format", "float", "--with-color", "-o", "out/", "--format", "ply"
    )
    _, errors = process.communicate(data[:-1], timeout=60)
    assert process.returncode == 1 and b"frame 000002 ends after 21,503 of 21,504 bytes" in errors
    assert sorted(path.name for path in Path("out").iterdir()) == ["000000.ply", "000001.ply"]
    xyz, rgb = load_cloud("out/000001.ply", SMALL.z.shape)
    np.testing.assert_allclose(xyz, SMALL.xyz, atol=1e-5)
    np.testing.assert_array_equal(rgb[SMALL.z > 0], SMALL.rgb[SMALL.z > 0])


def test_a_live_pipe_never_waits_and_counts_what_it_drops(program):
    process = start(program, *PIPED, "--live", "-o", "-", "--report", "report.json")
    process.stdin.write(SMALL.mm.tobytes() * 2000)  # would block if its unread results held it up
    results, summary = process.communicate(timeout=60)
    names, counts = [line["frame"] for line in lines_of(results)], load_json("report.json")["counts"]
    assert names == sorted(set(names)) and names[-1] == "001999"
    assert counts["labelled"] == len(names) and counts["dropped"] == 2000 - len(names) > 0
    assert f"{counts['dropped']} dropped".encode() in summary


def test_ctrl_c_ends_a_waiting_pipe_with_its_outputs_whole(program):
    with start(program, *PIPED, "-o", "-", "-o", "all.jsonl", "--report", "report.json") as process:
        process.stdin.write(SMALL.mm.tobytes() + b"half a frame")
        process.stdin.flush()
        line = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert Path("all.jsonl").read_bytes() == line and load_json("report.json")["counts"]["labelled"] == 1


def test_ctrl_c_does_not_let_half_a_recording_pass_for_the_whole(program):
    save("tum/d.png", SMALL.mm)
    Path("tum/depth.txt").write_text("".join(f"{i / 30} d.png\n" for i in range(5000)))
    process = start(program, "tum", "--camera", SMALL_CAMERA, "-o", "-", "--report", "report.json")
    process.stdout.read(1)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == -signal.SIGINT and 0 < load_json("report.json")["counts"]["labelled"] < 5000


def test_memory_does_not_grow_with_the_frames(program, sanitized):
    if sanitized:
        pytest.skip("it measures memory")

    def resident_kb(frames):
        for _ in range(frames):
            process.stdin.write(SMALL.mm.tobytes())
        return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4

    with start(program, *PIPED, "--threads", 1, "-o", "all.jsonl", "--report", "report.json") as process:
        warm = resident_kb(200)
        assert resident_kb(2000) - warm < 256
        process.communicate(timeout=60)  # a line of progress into a closed pipe would end it
    assert load_json("report.json")["counts"]["labelled"] == 2200


@pytest.mark.skipif(
    not shutil.which("fakenect"), reason="needs libfreenect's fakenect (Debian's libfreenect-bin)"
)
def test_a_replayed_kinect_gives_its_floor_and_colour(program):
    frame = render(640, 480, 580)
    Path("dump").mkdir()
    index = []
    for i in range(4):
        index += [f"r-{1 + i / 30:.6f}-{i}.ppm", f"d-{1.01 + i / 30:.6f}-{i}.pgm"]
        Path("dump", index[-2]).write_bytes(b"P6 640 480 255\n" + bytes([200, 100, 50]) * (640 * 480))
        Path("dump", index[-1]).write_bytes(b"P5 640 480 65535\n" + disparity(frame.z)[0].tobytes())
    Path("dump/INDEX.txt").write_text("\n".join(index) + "\n")
    outputs = ["-o", "out/", "--format", "ply", "--format", "json", "--report", "report.json"]
    call = ["fakenect", "dump", program, "rgbd", "kinect", "--frames", "4", *outputs]
    subprocess.run(call, check=True, timeout=60, capture_output=True)
    counts = load_json("report.json")["counts"]
    assert counts["labelled"] + counts["dropped"] == 4
    assert load_json("out/000003.json")["floor"]["equation"][3] == pytest.approx(CAMERA_HEIGHT, abs=0.02)
    assert load_cloud("out/000003.ply", frame.z.shape)[1][240, 320].tolist() == [200, 100, 50]
