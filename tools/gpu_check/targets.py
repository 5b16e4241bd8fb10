"""The times that an H100 should reach, each beside the one measured here."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from steps import Runner


class Target(NamedTuple):
    title: str
    work: str
    most_ms: float


PEERS = {"PyTorch": "torch", "Open3D": "open3d"}
TARGETS = (
    Target("a room of 2M points", "2000000", 10),
    Target("a room of 11M points", "11000000", 30),
    Target("a frame of 640 x 480", "frame", 1),
    Target("a floor mask in a batch, for 2,000 a second", "floor", 0.5),
)


def time_target(runner: Runner, bundle: Path, work: Path, device: str, target: Target) -> None:
    """A miss is no failure, since the GPU may be any."""
    call = (device, target.work, work / "sample")
    output = runner.command(bundle / "bin/roomcut_gpu_times", *call)
    pinned, pageable = (1000 * float(word) for word in output.split()[-2:])
    verdict = "met" if pinned <= target.most_ms else "MISSED"
    runner.say(
        f"{target.title} on {device}: {pinned:.2f} ms pinned, {pageable:.2f} ms pageable; "
        f"target on an H100 {target.most_ms} ms pinned: {verdict}"
    )
    if target.work == "floor":
        return
    for peer, module in PEERS.items():
        if find_spec(module) is None:
            runner.say(f"  {peer} is not installed")
            continue
        output = runner.native(sys.executable, bundle / f"{module}_peer.py", *call)
        times = re.findall(r"^(\S+) s for (.*)$", output, re.MULTILINE)
        for seconds, what in times:
            ms = 1000 * float(seconds)
            runner.say(f"  {peer} takes {ms:.2f} ms for {what}, {ms / pinned:.2f}x as long")
        if not times:
            runner.say(f"  {output.strip()}")
