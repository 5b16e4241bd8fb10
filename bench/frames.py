"""Times `roomcut rgbd` beside PCL's real-time path, as whole processes on one recording."""

import argparse
import json
import shutil
import sys
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from compare import positive
from processes import Command, Cost, in_scratch, measure, run
from tables import markdown, verdict

PCL, DEFAULT, PAPER = "PCL organised", "roomcut", "roomcut --preset paper"
PRESETS = {DEFAULT: "default", PAPER: "paper"}
TARGET_TIMES_AS_FAST = 10
TARGET_PAPER_TIMES_AS_LONG = 3
TARGET_GROWTH = 1.05
JPEG_QUALITY = 90


def listed(recording: Path, kind: str) -> list[Path]:
    lines = (recording / f"{kind}.txt").read_text().splitlines()
    return [(recording / line.split()[1]).resolve() for line in lines if line.strip() and line[0] != "#"]


def replay(recording: Path, frames: int, folder: Path) -> Path:
    """A recording of any length that plays another forwards and backwards, through links."""
    folder.mkdir()
    files = {kind: listed(recording, kind) for kind in ("depth", "rgb")}
    turn = min(map(len, files.values()))
    order = [*range(turn), *reversed(range(turn))]
    for kind, paths in files.items():
        lines = []
        for frame in range(frames):
            path = paths[order[frame % len(order)]]
            link = folder / f"{kind}_{frame:06}{path.suffix}"
            link.symlink_to(path)
            lines.append(f"{frame / 30:.6f} {link.name}\n")
        (folder / f"{kind}.txt").write_text("".join(lines))
    return folder


def with_jpeg_colour(recording: Path, folder: Path) -> Path:
    """A copy whose colour is stored as most cameras store it."""
    copy = replay(recording, min(len(listed(recording, kind)) for kind in ("depth", "rgb")), folder)
    for link in sorted(copy.glob("rgb_*.png")):
        Image.open(link).convert("RGB").save(link.with_suffix(".jpg"), quality=JPEG_QUALITY)
    (copy / "rgb.txt").write_text((copy / "rgb.txt").read_text().replace(".png", ".jpg"))
    return copy


class Bench:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options = options
        self.work = work
        self.labels = work / "labels"
        self.report = work / "report.json"
        self.source = options.recording or work / "generated"
        if not options.recording:
            run([options.roomcut, "generate", "-o", f"{self.source}/"])
        run([options.roomcut, "rgbd", self.source, "--frames", 1, "--report", self.report, "-o", "-"])
        camera = json.loads(self.report.read_text())["camera"]
        self.lens = [camera["depth"][key] for key in ("fx", "fy", "cx", "cy")]
        self.units_a_metre = camera["depth_scale"]
        self.source = with_jpeg_colour(self.source, work / "jpeg")
        self.clip = replay(self.source, options.frames, work / "clip")

    def roomcut(self, recording: Path, name: str, output: str) -> Command:
        camera = ["--camera", ",".join(map(str, self.lens)), "--depth-scale", self.units_a_metre]
        settings = ["--preset", PRESETS[name], "--device", self.options.device, "--quiet"]
        return [self.options.roomcut, "rgbd", recording, *camera, *settings, "-o", output]

    def time(self, name: str) -> tuple[Cost, list[float]]:
        """Also gives the 50th and 99th percentiles of a frame's segmenting, and of its latency, in ms."""
        shutil.rmtree(self.labels, ignore_errors=True)
        self.labels.mkdir()
        if name == PCL:
            times = self.work / "seconds.txt"
            frames = sorted(self.clip.glob("depth_*"))
            peer = self.options.peers / "pcl_organised"
            cost = measure([peer, *self.lens, self.units_a_metre, self.labels, times, *frames])
            return cost, 2 * list(1000 * np.percentile(np.loadtxt(times), [50, 99]))
        cost = measure([*self.roomcut(self.clip, name, f"{self.labels}/"), "--report", self.report])
        report = json.loads(self.report.read_text())
        return cost, [report[key][share] for key in ("compute_ms", "latency_ms") for share in ("p50", "p99")]

    def peak_bytes(self) -> list[float]:
        """Early in a long recording and at its end, writing JSON: the labels would take 37 GB."""
        recording = replay(self.source, self.options.long, self.work / "long")
        command = self.roomcut(recording, DEFAULT, str(self.work / "frames.jsonl"))
        ends = (self.options.frames, self.options.long)
        return [measure([*command, "--frames", frames]).peak_bytes for frames in ends]


def print_results(bench: Bench) -> None:
    options = bench.options
    turns = [{name: bench.time(name) for name in (DEFAULT, PAPER, PCL)} for _ in range(options.repeats)]
    seconds = {name: median(turn[name][0].seconds for turn in turns) for name in turns[0]}
    rows = [["method", "ms a frame", "x roomcut", "p50", "p99", "latency p50", "latency p99", "peak MB"]]
    for name, total in seconds.items():
        times = np.median([turn[name][1] for turn in turns], axis=0)
        peak = max(turn[name][0].peak_bytes for turn in turns)
        figures = [1000 * total / options.frames, total / seconds[DEFAULT], *times, peak / 1e6]
        rows.append([name, *(f"{figure:.1f}" for figure in figures)])
    print(markdown(rows), end="\n\n")

    pcl_ms = median(turn[PCL][1][0] for turn in turns)
    fast, slow = pcl_ms * options.frames / (1000 * seconds[DEFAULT]), seconds[PAPER] / seconds[PCL]
    target = TARGET_TIMES_AS_FAST
    print(
        f"Default, as a whole process: {fast:.2f}x as fast as PCL's segmenting alone (p50); "
        f"target at least {target}x: {verdict(fast >= target)}"
    )
    target = TARGET_PAPER_TIMES_AS_LONG
    print(f"Paper: {slow:.1f}x as long as PCL; target at most {target}x: {verdict(slow <= target)}")
    short, long = bench.peak_bytes()
    print(
        f"Memory: {short / 1e6:.1f} MB after {options.frames:,} frames and {long / 1e6:.1f} MB after "
        f"{options.long:,}; target at most {TARGET_GROWTH}x: {verdict(long <= TARGET_GROWTH * short)}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", nargs="?", type=Path, help="in TUM's layout; else one is generated")
    parser.add_argument("--roomcut", type=Path, default=Path("build/bin/roomcut"))
    parser.add_argument("--peers", type=Path, default=Path("build/peers"))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--frames", type=positive, default=120, help="how many are timed")
    parser.add_argument("--long", type=positive, default=10_000, help="over how many memory must stay flat")
    parser.add_argument("--repeats", type=positive, default=3)
    options = parser.parse_args()
    return in_scratch(lambda work: print_results(Bench(options, work)))


if __name__ == "__main__":
    sys.exit(main())
