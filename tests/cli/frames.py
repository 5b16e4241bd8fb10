"""RGB-D frames whose every point is known: a floor, a wall and a box, traced in NumPy."""

import json
import shutil
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from plyfile import PlyData

WIDTH, HEIGHT, FOCAL, CX, CY = 320, 240, 262.5, 159.5, 119.5
CAMERA = f"{FOCAL},{FOCAL},{CX},{CY}"
CAMERA_HEIGHT, PITCH = 1.1, np.radians(25)
# The camera's axes in a world whose z is up and whose y is ahead.
TO_WORLD = np.array(
    [[1, 0, 0], [0, -np.sin(PITCH), np.cos(PITCH)], [0, -np.cos(PITCH), -np.sin(PITCH)]],
)
FLOOR, WALL, BOX = 1, 3, 0
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="FFmpeg is not installed")


@dataclass
class Frame:
    z: np.ndarray  # metres; 0 in the hole
    rays: np.ndarray
    surface: np.ndarray
    rgb: np.ndarray

    @property
    def mm(self):
        return np.rint(1000 * self.z).astype(np.uint16)

    @property
    def xyz(self):
        return np.where(self.z[..., None] > 0, self.rays * self.z[..., None], np.nan)


def render(width=WIDTH, height=HEIGHT, focal=FOCAL):
    v, u = np.mgrid[:height, :width]
    rays = np.dstack([(u - (width - 1) / 2) / focal, (v - (height - 1) / 2) / focal, np.ones(u.shape)])
    along, eye = rays @ TO_WORLD.T, np.array([0, 0, CAMERA_HEIGHT])
    floor = np.where(along[..., 2] < 0, -CAMERA_HEIGHT / along[..., 2], np.inf)
    wall = 3.5 / along[..., 1]
    ends = np.array([(corner - eye) / along for corner in ([0.2, 1.8, 0], [0.7, 2.3, 0.5])])
    enter, leave = ends.min(0).max(-1), ends.max(0).min(-1)
    hits = np.array([floor, wall, np.where(enter < leave, enter, np.inf)])
    z = hits.min(0)
    z[height * 3 // 4 : height * 7 // 8, width // 8 : width * 3 // 8] = 0
    rgb = np.random.default_rng(1).integers(0, 256, (height, width, 3), np.uint8)
    return Frame(z, rays, np.array([FLOOR, WALL, BOX])[hits.argmin(0)], rgb)


def save(path, pixels, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)


def load(path):
    with Image.open(path) as image:
        return np.array(image)


def load_json(path):
    return json.loads(Path(path).read_text())


def load_cloud(path, shape=(HEIGHT, WIDTH)):
    """The points, and the colours or None."""
    vertex = PlyData.read(path)["vertex"].data.reshape(shape)
    colored = "red" in vertex.dtype.names
    xyz = np.dstack([vertex[axis] for axis in "xyz"])
    return xyz, np.dstack([vertex[name] for name in ("red", "green", "blue")]) if colored else None


def png(pixels, interlaced=False):
    """Takes the five filters in turn, which no library can be told to do."""

    def filtered(image):
        rows = image.astype(image.dtype.newbyteorder(">"), order="C").view(np.uint8)
        rows = rows.reshape(*image.shape[:2], -1).astype(int)
        padded = np.pad(rows, ((1, 0), (1, 0), (0, 0)))
        near = np.array([padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]])
        paeth = np.choose(abs(near[0] + near[1] - near[2] - near).argmin(0), near)
        guesses = [0 * rows, near[0], near[1], (near[0] + near[1]) // 2, paeth]
        return b"".join(
            bytes([y % 5]) + (row - guesses[y % 5][y]).astype(np.uint8).tobytes()
            for y, row in enumerate(rows)
        )

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    adam7 = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)]
    passes = [pixels[y::dy, x::dx] for y, dy, x, dx in adam7] if interlaced else [pixels]
    data = zlib.compress(b"".join(map(filtered, passes)), 1)
    kind = {(): 0, (3,): 2, (4,): 6}[pixels.shape[2:]]
    header = struct.pack(">2I5B", *pixels.shape[1::-1], 8 * pixels.itemsize, kind, 0, 0, interlaced)
    bodies = [b"IHDR" + header, b"IDAT" + data[:99], b"IDAT" + data[99:], b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, bodies))


def disparity(z):
    """A Kinect v1's raw values, and the depth that they stand for."""
    raw = np.rint((3.3309495 - 1 / np.where(z > 0, z, 1)) / 0.0030711)
    return np.where(z > 0, raw, 2047).astype(np.uint16), np.where(z > 0, 1 / (3.3309495 - 0.0030711 * raw), 0)


def tum_recording(folder, frame, count, title="mine"):
    """Frame i is i cm farther, and its colour, which is 12 ms early, is the grey 10 * i."""
    times = [1305031239.9 + i / 30 for i in range(count)]
    lines = {"depth": [], "rgb": []}
    for i, time in enumerate(times):
        depth = np.rint(5000 * np.where(frame.z > 0, frame.z + i / 100, 0)).astype(np.uint16)
        for kind, stamp, pixels in ("depth", time, depth), ("rgb", time - 0.012, 0 * frame.rgb + 10 * i):
            save(f"{folder}/{kind}/{stamp:.6f}.png", pixels, compress_level=1)
            lines[kind].append(f"{stamp:.6f} {kind}/{stamp:.6f}.png\n")
    for kind, listed in lines.items():
        Path(f"{folder}/{kind}.txt").write_text(
            f"# file: '{title}.bag'\n# timestamp filename\n" + "".join(listed)
        )
    return [f"{time:.6f}" for time in times]
