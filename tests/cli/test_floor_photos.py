"""`roomcut floor` on photos and markers. With strokes, the paper's preset needs no network."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from frames import load, needs_ffmpeg

WIDTH, HEIGHT, HORIZON = 90, 60, 40
FLOOR = np.repeat(np.where(np.arange(HEIGHT) >= HORIZON, 255, 0)[:, None], WIDTH, axis=1)
BY_STROKES = ("--preset", "paper", "--markers", "strokes.png")


def scene():
    """A pale wall with a blue picture on its left, over a brown floor."""
    pixels = np.where(FLOOR[..., None] != 0, [120, 70, 40], [200, 205, 215])
    pixels[8:24, 8:32] = [90, 110, 170]
    return Image.fromarray((pixels + np.random.default_rng(1).integers(0, 6, pixels.shape)).astype(np.uint8))


def drawn_on(canvas, floor, other):
    pen = ImageDraw.Draw(canvas)
    pen.line([(10, 52), (60, 52)], floor, 2)
    pen.line([(50, 30), (80, 5)], other, 2)
    return canvas


@pytest.fixture(autouse=True)
def photo(folder):
    scene().save("photo.png")
    drawn_on(Image.new("L", (WIDTH, HEIGHT), 128), 255, 0).save("strokes.png")


@pytest.mark.parametrize(
    "kind",
    [
        "RGB.jpg",
        "L.jpg",
        "CMYK.jpg",
        "RGB.png",
        "RGBA.png",
        "L.png",
        "LA.png",
        "P.png",
        "I;16.png",
        "RGB.ppm",
        *(pytest.param(kind, marks=needs_ffmpeg) for kind in ("RGB.webp", "RGBA.webp", "P.bmp")),
    ],
)
def test_each_kind_of_image_is_read_as_pillow_reads_it(roomcut, kind):
    mode = kind.split(".")[0]
    image = (
        Image.fromarray(np.array(scene().convert("L")).astype(np.uint16) * 257) if mode == "I;16" else scene()
    )
    image = image.quantize() if mode == "P" else image.convert(mode)
    image.save(kind, quality=98, subsampling=0, lossless=True)
    roomcut("floor", kind, *BY_STROKES, "-o", "mask.png", "-o", "seen.overlay.png")
    with Image.open(kind) as saved:
        expected = np.array((scene().convert("L") if mode == "I;16" else saved).convert("RGB")).astype(int)
    assert np.array_equal(load("mask.png"), FLOOR)
    change = np.abs(load("seen.overlay.png") - expected).max(axis=2)
    assert change[:HORIZON].max() <= 1
    assert change[HORIZON:].min() > 30


@pytest.mark.parametrize("bits", [10, 12])
def test_a_camera_may_use_only_the_low_bits_of_sixteen(roomcut, bits):
    grey = np.array(scene().convert("L"))
    Image.fromarray(grey.astype(np.uint16) << (bits - 8)).save("raw.png")
    roomcut("floor", "raw.png", *BY_STROKES, "-o", "overlay.png")
    assert np.abs(load("overlay.png")[..., 0].astype(int) - grey)[:HORIZON].max() <= 1


@pytest.mark.parametrize("name", ["turned.jpg", "turned.png"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_photo_is_turned_as_its_exif_data_says(roomcut, name, orientation):
    exif = Image.Exif()
    exif[0x112] = {6: 8, 8: 6}.get(orientation, orientation)
    upright = scene()
    upright.info["exif"] = exif.tobytes()
    exif[0x112] = orientation
    ImageOps.exif_transpose(upright).save(name, exif=exif, quality=98, subsampling=0)
    roomcut("floor", name, *BY_STROKES, "-o", "overlay.png")
    assert np.abs(load("overlay.png").astype(int) - np.array(scene()))[:HORIZON].max() < 12


@pytest.mark.parametrize(
    "strokes",
    [
        lambda: drawn_on(scene(), (34, 177, 76), (237, 28, 36)),
        lambda: drawn_on(Image.new("RGB", (WIDTH, HEIGHT), "white"), "lime", "blue"),
        lambda: drawn_on(Image.new("RGB", (WIDTH, HEIGHT), "black"), "green", "red").quantize(),
        lambda: drawn_on(Image.new("LA", (WIDTH, HEIGHT)), (255, 255), (0, 255)),
    ],
)
def test_strokes_may_be_drawn_in_colour_or_on_transparency(roomcut, strokes):
    strokes().save("strokes.png")
    roomcut("floor", "photo.png", *BY_STROKES, "-o", "mask.png")
    assert np.array_equal(load("mask.png"), FLOOR)


@pytest.mark.parametrize(
    ("strokes", "cause"),
    [
        (lambda: drawn_on(Image.new("L", (WIDTH, HEIGHT)), 255, 0), "cannot be told from its background"),
        (scene, "cannot be told from its background"),
        (lambda: Image.new("L", (WIDTH, HEIGHT), 128), "has no strokes"),
        (lambda: Image.new("L", (HEIGHT, WIDTH), 128), "60x90 but the photo"),
    ],
)
def test_unclear_markers_are_refused(roomcut, strokes, cause):
    strokes().save("strokes.png")
    message = roomcut("floor", "photo.png", *BY_STROKES, "-o", "mask.png", status=1).stderr
    assert "strokes.png" in message
    assert cause in message
    assert not Path("mask.png").exists()


def test_every_format_tells_of_the_same_floor(roomcut):
    formats = ["png", "npy", "probability", "probability.npy", "regions", "regions.npy"]
    Path("settings.toml").write_text("clusters = 3\n")
    options = [word for name in formats for word in ("--format", name)]
    roomcut(
        "floor",
        "photo.png",
        *BY_STROKES,
        "-o",
        "out/",
        *options,
        "--report",
        "r.json",
        "--config",
        "settings.toml",
    )
    assert np.array_equal(np.load("out/photo.npy"), FLOOR)
    assert np.array_equal(load("out/photo.probability.png"), FLOOR)
    assert np.array_equal(np.load("out/photo.probability.npy"), FLOOR / 255)
    regions = np.load("out/photo.regions.npy")
    assert np.array_equal(load("out/photo.regions.png"), regions)
    assert regions[[0, 10, 50], 10].tolist() == [1, 2, 3]
    report = json.loads(Path("r.json").read_text())
    assert report["settings"]["clusters"] == 3
    assert report["photos"][0]["counts"]["floor_pixels"] == (FLOOR != 0).sum()
    assert {"fuzzy c-means", "regions", "merging"} < {lap["stage"] for lap in report["photos"][0]["stages"]}


@pytest.fixture
def album(photo):
    """Photos, one with a true mask and one named like a format, and strokes for each."""
    for name in ["a", "overlay", "deep/a"]:
        for kind in ("album", "marks"):
            Path(kind, name).parent.mkdir(exist_ok=True)
        scene().save(f"album/{name}.jpg", quality=98, subsampling=0)
        shutil.copy("strokes.png", f"marks/{name}.png")
    Image.new("L", (WIDTH, HEIGHT), 7).save("album/a.png")
    return ("--preset", "paper", "--markers", "marks")


def test_a_folder_is_mirrored_and_a_corrupt_photo_fails_alone(roomcut, album):
    Path("album/cut.jpg").write_bytes(Path("album/a.jpg").read_bytes()[:1200])
    Path("album/text.png").write_text("not a picture")
    message = roomcut("floor", "album", *album, "-o", "out/", status=1).stderr
    assert "cut.jpg: the JPEG cannot be decoded" in message
    assert "text.png: it starts with" in message
    masks = sorted(map(str, Path("out").rglob("*.png")))
    assert masks == ["out/a.png", "out/deep/a.png", "out/overlay.png"]
    assert all(np.array_equal(load(mask), FLOOR) for mask in masks)


@pytest.mark.parametrize("name", ["a.JPG", "a.Jpeg", "a.jfif"])
def test_a_true_mask_is_no_photo_however_its_jpeg_is_spelled(roomcut, album, name):
    Path("album/a.jpg").rename(f"album/{name}")
    assert "a.png: passed over" in roomcut("floor", "album", *album, "-o", "out/").stderr
    assert sorted(path.name for path in Path("out").glob("*.png")) == ["a.png", "overlay.png"]


@needs_ffmpeg
def test_a_folders_webp_is_read_unless_it_is_cut_or_a_twin(roomcut, album):
    for name in ("web", "a"):
        scene().save(f"album/{name}.webp", quality=95)
    scene().save("album/web.bmp")
    shutil.copy("strokes.png", "marks/web.png")
    Path("album/cut.webp").write_bytes(Path("album/web.webp").read_bytes()[:200])
    message = roomcut("floor", "album", *album, "-o", "out/", status=1).stderr
    assert "cut.webp: FFmpeg cannot decode this WebP" in message
    assert sorted(path.name for path in Path("out").glob("*.png")) == ["a.png", "overlay.png", "web.png"]
    assert (load("out/web.png") == FLOOR).mean() > 0.97


@pytest.mark.parametrize("kind", ["npy", "probability.npy", "regions.npy"])
def test_an_array_in_the_output_folder_is_replaced_only_if_it_is_roomcuts(roomcut, kind):
    call = ("floor", "photo.png", *BY_STROKES, "-o", "out/", "--format", kind, "--redo")
    for _ in range(2):
        roomcut(*call)
    corrected = np.load(f"out/photo.{kind}") + 1
    np.save(f"out/photo.{kind}", corrected)
    assert "so it is kept" in roomcut(*call, status=1).stderr
    assert np.array_equal(np.load(f"out/photo.{kind}"), corrected)


def test_a_true_mask_beside_its_photo_is_replaced_only_by_name(roomcut, album):
    for _ in range(2):
        message = roomcut("floor", "album", *album, "-o", "album/", "--redo", status=1).stderr
        assert message.count("may be its true mask") == 1
        assert (load("album/a.png") == 7).all()
        assert np.array_equal(load("album/deep/a.png"), FLOOR)
    roomcut("floor", "album/a.jpg", *album, "-o", "album/a.png")
    assert np.array_equal(load("album/a.png"), FLOOR)


def test_a_true_or_corrected_mask_in_the_output_folder_is_kept(roomcut, album):
    roomcut("floor", "album", *album, "-o", "masks/")
    shutil.copy("album/a.png", "masks/a.png")
    for again in ([], ["--redo"]):
        message = roomcut("floor", "album", *album, "-o", "masks/", *again, status=1).stderr
        assert message.count("may be its true mask") == 1
        assert (load("masks/a.png") == 7).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["photo.png", "-o", "."], "would replace an input"),
        (["photo.png", "--markers", "strokes.png", "-o", "strokes.png"], "would replace an input"),
        (["photo.png", "strokes.png", "--markers", "strokes.png", "-o", "out/"], "is for one photo"),
        (["photo.png", "-o", "mask.tiff"], "no format"),
        (["photo.png", "-o", "mask.mp4"], "makes no video"),
        (["clip.mp4", "-o", "mask.png"], "cannot hold a video"),
        (["photo.png", "-o", "out/", "--format", "gif"], "unknown"),
        (["photo.png", "-o", "out/", "--threshold", "nan"], "threshold"),
        (["photo.png"], "--output is required"),
    ],
)
def test_a_wrong_call_changes_nothing(roomcut, snapshot, arguments, cause):
    before = snapshot()
    assert cause in roomcut("floor", *arguments, status=2).stderr
    assert snapshot() == before
