"""Makes the scans and recordings that are timed, each on first use. Nothing was tuned on their seeds."""

import json
import math
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from processes import Command, run

SEED = 4711
VERTEX = np.dtype([("xyz", "<f4", 3), ("rgb", "u1", 3)])
NOISE_M = 0.002
BUILDING_ROOM_POINTS = 1_000_000
KINDS_OF_ROOM, ROOMS_IN_A_ROW, ROOMS_ON_A_STOREY, STOREY_M = 5, 5, 25, 3.6
PLANE_SPACING_M = 0.01
CLUTTER_POINTS_A_BOX, CLUTTER_PITCH_M = 800, 0.3
IMAGES = 12  # in a recording, and in a folder of photos
DEPTH_SCALE = 5000  # as in TUM's layout
# A batch's folder has these over and over.
BATCH = [("20k", "ply"), ("50k", "csv"), ("100k", "pcd"), ("200k", "las"), ("1M", "ply")]


def ply_header(points: int) -> bytes:
    fields = [f"float {axis}" for axis in "xyz"] + [f"uchar {hue}" for hue in ("red", "green", "blue")]
    properties = "".join(f"property {field}\n" for field in fields)
    return f"ply\nformat binary_little_endian 1.0\nelement vertex {points}\n{properties}end_header\n".encode()


def vertices_of(scan: Path) -> NDArray[np.void]:
    """Of any scan that is made here."""
    with scan.open("rb") as file:
        while file.readline() != b"end_header\n":
            pass
        return np.fromfile(file, VERTEX)


def save(path: Path, xyz: NDArray[np.floating], rgb: NDArray[np.generic] | int) -> None:
    vertices = np.empty(len(xyz), VERTEX)
    vertices["xyz"], vertices["rgb"] = xyz, rgb
    path.write_bytes(ply_header(len(xyz)) + vertices.tobytes())


def resized(path: Path, size: str, resampling: Image.Resampling) -> Image.Image:
    """Cropped about its middle to the new shape."""
    width, height = map(int, size.split("x"))
    with Image.open(path) as image:
        return ImageOps.fit(image, (width, height), resampling)


def count_of(size: str) -> int:
    """As in "10k", "2M" or "640x480"."""
    return math.prod(int(side.replace("k", "000").replace("M", "000000")) for side in size.split("x"))


def items_in(name: str) -> int:
    """An input's points or pixels."""
    kind, size = name.split()
    if kind == "folder":
        return sum(count_of(BATCH[i % len(BATCH)][0]) for i in range(int(size)))
    return count_of(size) * (IMAGES if kind in ("recording", "photos") else 1)


class Inputs:
    def __init__(self, roomcut: Path, folder: Path) -> None:
        self.roomcut = roomcut
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """An input gets its name only once it is whole, so a folder may serve many runs."""
        path = self.folder / name
        if not path.exists():
            draft = path.with_name(f"draft.{name}")
            shutil.rmtree(draft, ignore_errors=True)
            make(draft)
            draft.rename(path)
        return path

    def get(self, name: str) -> Path:
        """A binary PLY or a folder, named for its kind and size, as in "room 2M"."""
        kind, size = name.replace("frame ", "recording ").split()
        if kind == "nothing":
            return self.folder
        ending = "" if kind in ("recording", "photos", "folder") else ".ply"
        return self.made(f"{kind}_{size}{ending}", lambda path: getattr(self, f"write_{kind}")(path, size))

    def prediction(self, scan: Path, command: str) -> Path:
        """Also lays a truth beside the scan. Any labels cost as much to score, so it is a coarse run's."""
        self.made(
            f"{scan.stem}.truth.npy",
            lambda path: run([self.roomcut, "segment", scan, "-o", path, "--voxel-m", 0.06]),
        )
        return self.made(
            f"{scan.stem}_{command}.npy", lambda path: run([self.roomcut, command, scan, "-o", path])
        )

    def write_room(self, path: Path, size: str) -> None:
        run([self.roomcut, "generate", "-o", path, "--points", count_of(size), "--seed", SEED])

    def write_shuffled(self, path: Path, size: str) -> None:
        vertices = np.random.default_rng(SEED).permutation(vertices_of(self.get(f"room {size}")))
        save(path, vertices["xyz"], vertices["rgb"])

    def write_plane(self, path: Path, size: str) -> None:
        """A bare, square floor, in rows."""
        points = count_of(size)
        rows, columns = np.divmod(np.arange(points), round(points**0.5))
        xyz = PLANE_SPACING_M * np.stack([columns, rows, 0 * rows], 1)
        save(path, xyz + np.random.default_rng(SEED).normal(0, NOISE_M, xyz.shape), 128)

    def write_clutter(self, path: Path, size: str) -> None:
        """Boxes of 8 to 24 cm, turned at random, that stand 30 cm apart on a floor."""
        points, random = count_of(size), np.random.default_rng(SEED)
        side = max(1, round((points / CLUTTER_POINTS_A_BOX) ** 0.5))
        box = np.arange(points) * side**2 // points
        sizes, turns = random.uniform(0.08, 0.24, (side**2, 3)), random.uniform(0, np.pi, side**2)
        local = random.uniform(-0.5, 0.5, (points, 3))
        face = random.integers(0, 7, points)  # four sides, the top, and twice the floor around
        for number, (axis, end) in enumerate([(0, -0.5), (0, 0.5), (1, -0.5), (1, 0.5), (2, 0.5)]):
            local[face == number, axis] = end
        xyz = (local + np.array([0, 0, 0.5])) * sizes[box]
        turned = (xyz[:, 0] + 1j * xyz[:, 1]) * np.exp(1j * turns[box])
        xyz[:, 0], xyz[:, 1] = turned.real, turned.imag
        xyz[face > 4] = local[face > 4] * [CLUTTER_PITCH_M, CLUTTER_PITCH_M, 0]
        xyz[:, :2] += CLUTTER_PITCH_M * np.stack(np.divmod(box, side), 1)
        rgb = np.where((face > 4)[:, None], 128, random.integers(0, 256, (side**2, 3))[box])
        save(path, xyz + random.normal(0, NOISE_M, xyz.shape), rgb)

    def write_building(self, path: Path, size: str) -> None:
        """Rooms of 1M points side by side, 25 to a storey."""
        kinds = []
        for seed in range(SEED, SEED + KINDS_OF_ROOM):
            run([self.roomcut, "generate", "-o", path, "--points", BUILDING_ROOM_POINTS, "--seed", seed])
            kinds.append(vertices_of(path))
        pitch = max(np.ptp(kind["xyz"][:, axis]) for kind in kinds for axis in (0, 1)) + 0.2
        rooms = count_of(size) // BUILDING_ROOM_POINTS
        with path.open("wb") as file:
            file.write(ply_header(rooms * BUILDING_ROOM_POINTS))
            for room in range(rooms):
                vertices = kinds[room % KINDS_OF_ROOM].copy()
                storey, place = divmod(room, ROOMS_ON_A_STOREY)
                row, column = divmod(place, ROOMS_IN_A_ROW)
                vertices["xyz"] += np.array([pitch * column, pitch * row, STOREY_M * storey], np.float32)
                file.write(vertices.tobytes())

    def write_folder(self, folder: Path, count: str) -> None:
        folder.mkdir()
        for number in range(int(count)):
            size, ending = BATCH[number % len(BATCH)]
            room = self.get(f"room {size}")
            scan = self.made(f"room_{size}.{ending}", partial(self.convert, room))
            os.link(scan, folder / f"{number}.{ending}")

    def convert(self, scan: Path, path: Path) -> None:
        run([self.roomcut, "segment", scan, "-o", path])

    def generated_frames(self) -> Path:
        generate: Command = [self.roomcut, "generate", "--frames", IMAGES, "--seed", SEED]
        return self.made("generated_frames", lambda path: run([*generate, "-o", f"{path}/"]))

    def write_photos(self, folder: Path, size: str) -> None:
        folder.mkdir()
        for number, path in enumerate(sorted(self.generated_frames().glob("rgb_*.png"))):
            resized(path, size, Image.Resampling.BICUBIC).save(folder / f"{number:06}.jpg", quality=90)

    def write_recording(self, folder: Path, size: str) -> None:
        """JPEG colour and PNG depth, in TUM's layout."""
        (folder / "depth").mkdir(parents=True)
        shutil.copytree(self.get(f"photos {size}"), folder / "rgb")
        for number, path in enumerate(sorted(self.generated_frames().glob("depth_*.png"))):
            resized(path, size, Image.Resampling.NEAREST).save(folder / f"depth/{number:06}.png")
        for kind, ending in (("depth", "png"), ("rgb", "jpg")):
            lines = (f"{number / 30:.6f} {kind}/{number:06}.{ending}\n" for number in range(IMAGES))
            (folder / f"{kind}.txt").write_text("".join(lines))
        camera = json.loads((self.generated_frames() / "camera.json").read_text())
        width, height = map(int, size.split("x"))
        focal = camera["intrinsic_matrix"][0] * width / camera["width"]
        matrix = [focal, 0, 0, 0, focal, 0, (width - 1) / 2, (height - 1) / 2, 1]
        (folder / "camera.json").write_text(
            json.dumps({"width": width, "height": height, "intrinsic_matrix": matrix})
        )
