"""The Python side of speed.py, which makes the calls of calls.cpp. usage: calls.py DEVICE THREADS"""

import sys
import warnings
from collections import deque
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

import roomcut
from workers import Work, serve

DEVICE, THREADS = sys.argv[1], int(sys.argv[2])
engine = roomcut.Engine(DEVICE, threads=THREADS)


@lru_cache(1)
def labelled(scan: str) -> tuple[roomcut.Cloud, roomcut.Labels]:
    cloud = roomcut.read_cloud(scan, threads=THREADS)
    return cloud, roomcut.segment(cloud, device=engine)


@lru_cache(1)
def first_frame(recording: str) -> roomcut.RgbdFrame:
    return next(iter(roomcut.read_frames(recording)))


@cache
def finder() -> roomcut.FloorFinder:
    return roomcut.FloorFinder(device=engine)


def read(scan: str) -> Work:
    total = np.sum(roomcut.read_cloud(scan, threads=THREADS).points[:, 0], dtype=np.float64)
    return lambda: total


def prepare_scan(call: str, scan: str, output: str) -> Work:
    cloud, labels = labelled(scan)
    calls: dict[str, Work] = {
        "segment": lambda: roomcut.segment(cloud.points, cloud.colors, device=engine),
        "slices": lambda: roomcut.segment(cloud, method="slices", device=engine),
        "superpoints": lambda: roomcut.write_superpoints(output, roomcut.superpoints(cloud, device=engine)),
        "measure": lambda: roomcut.measure(cloud, labels, device=engine),
        "write": lambda: roomcut.write_labels(output, cloud, labels, threads=THREADS),
        "split": lambda: roomcut.write_objects(output, cloud, labels, threads=THREADS),
        "graph": lambda: roomcut.write_graph(
            output, cloud, roomcut.graph(cloud, labels, device=engine), threads=THREADS
        ),
    }
    return calls[call]


def prepare(call: str, source: str, output: str) -> Work:
    match call:
        case "read":
            return lambda: read(source)
        case "frame":
            frame = first_frame(source)
            return lambda: roomcut.segment_frame(frame, device=engine)
        case "rgbd":
            return lambda: deque(
                roomcut.Stream(device=engine).map(roomcut.read_frames(source, threads=THREADS)), 0
            )
        case "floor":
            warm = finder()
            return lambda: [warm.find(photo) for photo in Path(source).iterdir()]
        case "batch":
            return lambda: roomcut.process_dataset(
                source, output, formats="npy", device=DEVICE, threads=THREADS
            )
        case "eval" | "boundaries":
            truth = Path(source).with_suffix(".truth.npy")
            return lambda: roomcut.evaluate(output, truth, superpoints=call == "boundaries", threads=THREADS)
    return prepare_scan(call, source, output)


if __name__ == "__main__":
    warnings.simplefilter("ignore", roomcut.Note)
    serve(prepare)
