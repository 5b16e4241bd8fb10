"""The times that an H100 should reach, each beside the one measured here."""

import sys
from pathlib import Path
from typing import NamedTuple

from steps import Runner


class Target(NamedTuple):
    title: str
    work: str
    most_ms: float
    peer_does: str | None


TARGETS = (
    Target("a room of 2M points", "2000000", 10, "its voxels"),
    Target("a room of 11M points", "11000000", 30, "its voxels"),
    Target("a frame of 640 x 480", "frame", 1, "its normals"),
    Target("a floor mask in a batch, for 2,000 a second", "floor", 0.5, None),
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
    if target.peer_does:
        peer = 1000 * float(runner.native(sys.executable, bundle / "torch_peer.py", *call).split()[-1])
        runner.say(
            f"  PyTorch takes {peer:.2f} ms for {target.peer_does} alone, {peer / pinned:.2f}x as long"
        )
