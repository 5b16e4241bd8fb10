"""What the peers' programs share. Each prints a line `SECONDS s for WHAT` for each thing that it times."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

VOXEL_M = 0.02
WIDTH, HEIGHT, FOCAL_PX = 640, 480, 525
MOST_CALLS, ENOUGH_S = 7, 2


def parse_call(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("work", help="frame, or a number of points")
    parser.add_argument("sample", type=Path, help="as roomcut_gpu_times wrote it")
    return parser.parse_args()


def median_seconds(call: Callable[[], object]) -> float:
    """Of warm calls, each of which must wait for its result."""
    call()
    seconds: list[float] = []
    while len(seconds) < MOST_CALLS and sum(seconds) < ENOUGH_S:
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return median(seconds)
