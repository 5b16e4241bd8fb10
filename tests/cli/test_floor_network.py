"""`roomcut floor` with the shipped model: rendered rooms, any size, and video."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from frames import load, needs_ffmpeg

FRAMES, WIDTH, HEIGHT = 5, 161, 121


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def ffmpeg(*arguments):
    command = ["ffmpeg", "-v", "error", "-nostdin", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def room(roomcut, program, tmp_path_factory):
    """A rendered frame, and where its floor is."""
    if not any((program.parents[1] / "lib/roomcut").glob("*.so")):
        pytest.skip("the plug-in was not built, for want of libtorch")
    folder = tmp_path_factory.mktemp("recording")
    roomcut("generate", "-o", f"{folder}/", "--frames", 1, "--camera-height", 0.6)
    return Image.fromarray(load(next(folder.glob("rgb_*")))), np.load(next(folder.glob("truth_*.npy")))[
        "structure"
    ] == 1


def test_the_floor_is_found_at_any_size_and_only_where_there_is_one(roomcut, room):
    photo, truth = room
    photo.save("a.jpg")
    photo.resize((2000, 1500)).save("b.jpg")
    above = np.flatnonzero(truth.any(axis=1))[0]
    photo.crop((0, 0, 640, above - 20)).save("wall.jpg")
    Image.new("RGB", (320, 240), "gray").save("blank.png")
    odd = {"dot": (1, 1), "row": (5000, 1), "column": (2, 3000)}
    for name, size in odd.items():
        photo.resize(size).save(f"{name}.png")
    inputs = ["a.jpg", "b.jpg", "wall.jpg", "blank.png", *(f"{name}.png" for name in odd)]
    for settings in ([], ["--refine", "prune"]):
        roomcut("floor", *inputs, "-o", "out/", "--format", "png", "--format", "probability.npy", *settings)
        assert iou(load("out/a.png") == 255, truth) > 0.7
        assert iou(np.load("out/a.probability.npy") > 0.5, truth) > 0.7
        assert iou(np.array(Image.fromarray(load("out/b.png")).resize((640, 480), 0)) == 255, truth) > 0.7
        assert not load("out/wall.png").any()
        assert not load("out/blank.png").any()
        assert {name: load(f"out/{name}.png").shape[::-1] for name in odd} == odd


def test_the_program_leaves_no_file_of_openmps_behind(program, room):
    room[0].save("a.jpg")
    with subprocess.Popen([program, "floor", "a.jpg", "-o", "a.png", "-q"]) as process:
        pattern = f"__KMP_REGISTERED_LIB_{process.pid}_*"
    assert process.returncode == 0
    assert not list(Path("/dev/shm").glob(pattern))


def test_a_missing_model_is_named(roomcut, room):
    room[0].save("a.jpg")
    assert "absent" in roomcut("floor", "a.jpg", "--model", "absent", "-o", "out/", status=1).stderr
    assert not Path("out/a.png").exists()


@pytest.fixture
def clip(room):
    room[0].resize((WIDTH, HEIGHT)).save("still.png")
    ffmpeg(
        "-loop", 1, "-framerate", 12, "-i", "still.png", "-frames:v", FRAMES, "-c:v", "ffv1", "file:a: $b.mkv"
    )
    return "a: $b.mkv"


@needs_ffmpeg
def test_a_video_gives_a_mask_for_each_frame_as_files_or_as_video(roomcut, room, clip):
    roomcut("floor", clip, "-o", "out/", "-o", "masks.mkv", "-o", "seen.mp4")
    names = sorted(Path("out/a: $b").iterdir())
    assert [path.name for path in names] == [f"{frame:06}.png" for frame in range(FRAMES)]
    masks = np.stack([load(path) for path in names])
    truth = np.array(Image.fromarray(room[1]).resize((WIDTH, HEIGHT), 0))
    assert all(iou(mask == 255, truth) > 0.7 for mask in masks)
    assert ffmpeg("-i", "masks.mkv", "-f", "rawvideo", "-") == masks.tobytes()
    assert b" F12:1 " in ffmpeg("-i", "seen.mp4", "-f", "yuv4mpegpipe", "-")[:40]


@needs_ffmpeg
def test_a_videos_folder_is_replaced_only_if_it_is_roomcuts(roomcut, clip):
    ffmpeg("-i", "still.png", "-c:v", "mjpeg", "flat.mov")
    ffmpeg("-display_rotation", 90, "-i", "flat.mov", "-c", "copy", "turned.mov")
    for _ in range(2):
        roomcut("floor", "turned.mov", "-o", ".")
    assert load("turned/000000.png").shape == (WIDTH, HEIGHT)
    shutil.copy("still.png", "turned/000000.png")
    assert "roomcut did not write 000000.png" in roomcut("floor", "turned.mov", "-o", ".", status=1).stderr
    assert load("turned/000000.png").ndim == 3


@needs_ffmpeg
@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_a_video_in_the_output_folder_is_replaced_only_if_it_is_roomcuts(roomcut, room, kind):
    room[0].resize((WIDTH, HEIGHT)).save("still.png")
    ffmpeg("-i", "still.png", "-c:v", "mjpeg", "walk.mov")
    call = ("floor", "walk.mov", "-o", "out/", "--format", kind)
    for _ in range(2):
        roomcut(*call)
    shutil.copy("walk.mov", f"out/walk.{kind}")
    assert "a video of yours" in roomcut(*call, status=1).stderr
    assert Path(f"out/walk.{kind}").read_bytes() == Path("walk.mov").read_bytes()


@needs_ffmpeg
def test_damaged_videos_and_playlists_leave_nothing(roomcut, clip):
    whole = Path(clip).read_bytes()
    Path("cut.mkv").write_bytes(whole[: len(whole) // 2])
    Path("text.mp4").write_text("not a video")
    shutil.copy(clip, "other.mkv")
    Path("list.avi").write_text("ffconcat version 1.0\nfile other.mkv\n")
    message = roomcut("floor", "cut.mkv", "text.mp4", "list.avi", "-o", "out/", status=1).stderr
    assert "cut.mkv: the video is damaged" in message
    assert "text.mp4: it is no video" in message
    assert "list.avi: it is no video" in message
    assert not list(Path("out").rglob("*.png"))
