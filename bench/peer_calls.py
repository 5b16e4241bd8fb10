"""The Python peers of speed.py. They also write the files that the readers are timed on."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import laspy
import numpy as np
import open3d as o3d

from workers import Work, serve

NEIGHBOURS = 5


def open_e57(path: str, mode: str) -> Any:
    import pye57  # only pip has it, and all else runs without

    return pye57.E57(path, mode=mode)


def check(written: bool) -> None:
    if not written:
        raise OSError("Open3D could not write its file")


def read_las(path: str) -> tuple[Any, ...]:
    las = laspy.read(path)  # which leaves the coordinates as integers
    channels = [(channel >> 8).astype(np.uint8) for channel in (las.red, las.green, las.blue)]
    return np.asarray(las.x), np.asarray(las.y), np.asarray(las.z), *channels


def read_npy(path: str) -> tuple[Any, ...]:
    table = np.load(path)
    return table[:, 0], table[:, 3:].astype(np.uint8)


# Each ends, like roomcut, with real coordinates and with colours on a known range. The first column is x.
READERS: dict[str, Callable[[str], Any]] = {
    "Open3D": lambda path: np.asarray(o3d.io.read_point_cloud(path).points).T,
    "laspy": read_las,
    "pye57": lambda path: [open_e57(path, "r").read_scan_raw(0)["cartesianX"]],
    "numpy.load": read_npy,
    "numpy.loadtxt": lambda path: np.loadtxt(path, delimiter=",", skiprows=1).T,
}


class Scan:
    """With labels like roomcut's: a few dozen, each of a region."""

    def __init__(self, path: str) -> None:
        self.cloud = o3d.io.read_point_cloud(path)
        self.xyz = np.asarray(self.cloud.points)
        self.rgb = np.round(255 * np.asarray(self.cloud.colors)).astype(np.uint8)
        ids = (np.floor(self.xyz - self.xyz.min(0)) @ [1, 10, 100]).astype(np.int32)
        self.labels = {"part": ids, "object": ids, "structure": (ids % 4).astype(np.uint8)}

    def write_las(self, path: str, labels: dict[str, Any]) -> None:
        las = laspy.create(point_format=7 if labels else 2)
        las.add_extra_dims([laspy.ExtraBytesParams(name, ids.dtype) for name, ids in labels.items()])
        las.header.scales = [0.0001] * 3
        las.x, las.y, las.z = self.xyz.T
        las.red, las.green, las.blue = 257 * self.rgb.astype(np.uint16).T
        for name, ids in labels.items():
            las[name] = ids
        las.write(path)

    def make(self, path: str) -> None:
        """As the format's usual writer does, with no labels."""
        table = np.hstack([self.xyz, self.rgb])
        if path.endswith((".las", ".laz")):
            self.write_las(path, {})
        elif path.endswith(".e57"):
            names = ["cartesianX", "cartesianY", "cartesianZ", "colorRed", "colorGreen", "colorBlue"]
            with open_e57(path, "w") as file:
                file.write_scan_raw(dict(zip(names, table.T, strict=True)))
        elif path.endswith(".csv"):
            np.savetxt(path, table, fmt="%.4f,%.4f,%.4f,%d,%d,%d", header="x,y,z,r,g,b", comments="")
        elif path.endswith(".npy"):
            np.save(path, self.xyz if path.endswith("plain.npy") else table.astype(np.float32))
        else:
            o3d.io.write_point_cloud(
                path, self.cloud, write_ascii="ascii." in path, compressed="compressed." in path
            )

    def writer(self, peer: str, path: str) -> Work:
        if peer == "laspy":
            return lambda: self.write_las(path, self.labels)
        if peer == "numpy.save":
            record = np.dtype([(name, ids.dtype) for name, ids in self.labels.items()], align=True)
            return lambda: np.save(path, np.rec.fromarrays(list(self.labels.values()), dtype=record))
        if path.endswith(".csv"):  # the nearest that Open3D has, which lacks the labels
            return lambda: check(o3d.io.write_point_cloud(f"{path}.xyzrgb", self.cloud))
        fields: dict[str, Any] = {"positions": self.xyz.astype(np.float32), "colors": self.rgb}
        cloud = o3d.t.geometry.PointCloud(
            {
                name: o3d.core.Tensor(values.reshape(len(values), -1))
                for name, values in (fields | self.labels).items()
            }
        )
        return lambda: check(o3d.t.io.write_point_cloud(path, cloud))

    def find_neighbours(self) -> None:
        """All that the boundary scores would take from Open3D."""
        points = o3d.core.Tensor(self.xyz)
        search = o3d.core.nns.NearestNeighborSearch(points)
        search.knn_index()
        search.knn_search(points, NEIGHBOURS + 1)


def read(peer: str, path: str) -> Work:
    x = READERS[peer](path)[0]
    return lambda: np.sum(x, dtype=np.float64)


held = lru_cache(1)(Scan)


def prepare(request: str, source: str, output: str) -> Work:
    call, _, peer = request.partition(" ")
    if call == "read":
        return lambda: read(peer, source)
    scan = held(source)
    if call == "write":
        return scan.writer(peer, output)
    return {"make": lambda: scan.make(output), "boundaries": scan.find_neighbours}[call]


if __name__ == "__main__":
    serve(prepare)
