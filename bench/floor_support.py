"""Of the true objects that stand on a scan's floor, how many does the scene graph's floor support?

Each SCAN needs NAME.truth.npz beside it, with `object` and `structure` for each point. An object stands on
the floor if it is no floor, ceiling, wall or unscored thing, and its lowest point is within 10 cm of the
height of the nearest true floor. End to end, the object that holds most of its points must be supported.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from plyfile import PlyData

from processes import run

STANDING_M = 0.1
FLOOR_POINTS = 50  # the nearest ones, whose median height is the floor's


def standing_objects(
    xyz: NDArray[np.float64], objects: NDArray[np.int32], structure: NDArray[np.uint8]
) -> list[int]:
    floor = xyz[structure == 1]
    found = []
    for label in np.unique(objects[(structure == 0) & (objects != 0)]):
        own = xyz[objects == label]
        lowest = own[own[:, 2].argmin()]
        nearest = np.linalg.norm(floor[:, :2] - lowest[:2], axis=1).argsort()[:FLOOR_POINTS]
        if lowest[2] - np.median(floor[nearest, 2]) <= STANDING_M:
            found.append(int(label))
    return found


def supported_by_floor(program: Path, scan: Path, labels: Path) -> set[int]:
    output = labels.with_suffix(".json")
    run([program, "graph", scan, "--labels", labels, "-o", output, "--quiet"])
    graph = json.loads(output.read_text())
    nodes = graph["nodes"]
    supports = (edge for edge in graph["edges"] if edge["relation"] == "supports")
    return {nodes[edge["target"]]["object"] for edge in supports if nodes[edge["source"]]["kind"] == "floor"}


def score(program: Path, scan: Path, folder: Path) -> tuple[int, int, int]:
    """The standing objects, and those that are supported with true labels and end to end."""
    vertices = PlyData.read(scan)["vertex"]
    truth = np.load(scan.with_suffix(".truth.npz"))
    objects, structure = truth["object"].astype(np.int32), truth["structure"].astype(np.uint8)
    standing = standing_objects(np.stack([vertices[axis] for axis in "xyz"], 1), objects, structure)
    given = np.rec.fromarrays([objects, objects, structure * (objects != 0)], names="part,object,structure")
    np.save(folder / "true.npy", given)
    run([program, "segment", scan, "-o", folder / "found.npy", "--quiet"])
    found = np.load(folder / "found.npy")["object"]
    by_truth = supported_by_floor(program, scan, folder / "true.npy")
    by_found = supported_by_floor(program, scan, folder / "found.npy")
    return (
        len(standing),
        sum(label in by_truth for label in standing),
        sum(int(np.bincount(found[objects == label]).argmax()) in by_found for label in standing),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roomcut", type=Path)
    parser.add_argument("scans", type=Path, nargs="+", metavar="SCAN")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scores = [score(arguments.roomcut.resolve(), scan, Path(folder)) for scan in arguments.scans]
    standing, by_truth, by_found = np.sum(scores, 0)
    print(f"{standing} objects stand on a floor, which supports", end=" ")
    print(f"{by_truth / standing:.1%} with true labels and {by_found / standing:.1%} end to end")


if __name__ == "__main__":
    main()
