#!/usr/bin/env python3
"""Checks roomcut on this machine's GPU: tests, labels against the CPU's, timings, sanitizers."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from network import NetworkCheck
from steps import Runner, Step, StepError
from targets import TARGETS, time_target

BUNDLE = Path(__file__).resolve().parent
ROOMCUT = BUNDLE / "bin/roomcut"
LIMIT_S = 540
SKIPPED_STATUS = 77
# Each holds a CUDA context, and a sanitizer's records besides.
MAX_WORKERS = 6

# In points. The first is for the sanitizers, and the last, which fills the pinned ring, is timed.
ROOMS = (20_000, 300_000, 2_000_000)
SETTINGS = {"defaults": [], "paper": ["--preset", "paper"]}
SANITIZERS = {
    "memcheck": ["--padding", "64", "--track-stream-ordered-races", "all"],
    "racecheck": [],
    # A buffer is downloaded to its capacity, of which the kernels fill only a part.
    "initcheck": ["--check-api-memory-access", "no"],
    "synccheck": [],
}


class Check:
    def __init__(self, runner: Runner, work: Path, *, rehearsal: bool) -> None:
        self.runner = runner
        self.work = work
        self.rehearsal = rehearsal
        self.device = "cpu" if rehearsal else "cuda"
        self.tests = (BUNDLE / "device_tests.txt").read_text().split()

    def room(self, points: int) -> Path:
        return self.work / f"room-{points}.ply"

    def generate(self, points: int, seed: int) -> None:
        size = ["--points", str(points), "--seed", str(seed)]
        self.runner.command(ROOMCUT, "generate", "-o", self.room(points), *size)

    def generate_recording(self) -> None:
        self.runner.command(ROOMCUT, "generate", "-o", f"{self.work}/recording/")

    def describe(self) -> None:
        revision = (BUNDLE / "revision.txt").read_text().strip()
        self.runner.say(f"revision {revision}\n{self.runner.command(ROOMCUT, 'info')}")

    def test(self, name: str, *under: str) -> None:
        status = SKIPPED_STATUS if self.rehearsal else 0
        program = BUNDLE / "bin" / name
        output = self.runner.command(*under, program, "--gtest_brief=1", expected_status=status)
        if "[  SKIPPED ]" in output:
            raise StepError("a test that needs a GPU was skipped")

    def segment(self, scan: Path, device: str, *options: str, under: tuple[str, ...] = ()) -> Path:
        """Returns a folder with labels.npy and report.json."""
        folder = Path(tempfile.mkdtemp(dir=self.work))
        outputs = ["-o", str(folder / "labels.npy"), "--report", str(folder / "report.json")]
        self.runner.command(*under, ROOMCUT, "segment", scan, "--device", device, *outputs, *options)
        return folder

    def stream(self, device: str, *options: str, under: tuple[str, ...] = ()) -> Path:
        """Returns a folder with a .npy file for each frame of the recording."""
        folder = Path(tempfile.mkdtemp(dir=self.work))
        call = ["--device", device, "-o", f"{folder}/", *options]
        self.runner.command(*under, ROOMCUT, "rgbd", self.work / "recording", *call)
        return folder

    def compare(self, label: Callable[..., Path], options: list[str]) -> None:
        def labels(*words: str) -> bytes:
            return b"".join(path.read_bytes() for path in sorted(label(*words, *options).glob("*.npy")))

        expected = labels("cpu", "--threads", "2")
        if not expected:
            raise StepError("no labels were written")
        # A race need not show on the first run.
        for _ in range(2):
            found = labels(self.device)
            if found != expected:
                differing = sum(a != b for a, b in zip(found, expected, strict=False))
                raise StepError(f"{differing:,} of {len(expected):,} bytes differ from the CPU's")

    def time_cold(self) -> None:
        for device in dict.fromkeys(["cpu", self.device]):
            folder = self.segment(self.room(ROOMS[-1]), device)
            scan = json.loads((folder / "report.json").read_text())["scans"][0]
            rows = [(time["stage"], time["seconds"]) for time in scan["stages"]]
            self.table(f"a new process on {scan['device']}", [*rows, ("all", scan["seconds"])])

    def time_warm(self) -> None:
        results = self.work / "bench.json"
        self.runner.command(
            BUNDLE / "bin/roomcut_bench",
            *("--device", self.device, "--points", str(ROOMS[-1])),
            *("--benchmark_filter=^(segment|stage|frame|stream)/", f"--benchmark_out={results}"),
        )
        bench = json.loads(results.read_text())
        rows = [
            (row["name"].split(f"/{ROOMS[-1]}")[0].removesuffix("/real_time"), row["real_time"] / 1000)
            for row in bench["benchmarks"]
        ]
        self.table(f"and frames of 640 x 480, a warm engine on {bench['context']['device']}", rows)

    def table(self, title: str, rows: list[tuple[str, float]]) -> None:
        lines = [f"{1000 * seconds:10.2f} ms  {name}" for name, seconds in rows]
        self.runner.say("\n".join([f"{ROOMS[-1]:,} points, {title}", *lines]))

    def sanitizer(self, tool: str) -> tuple[str, ...]:
        """The words that go before a command: none in a rehearsal, since the tool needs a GPU."""
        if self.rehearsal:
            return ()
        search = os.pathsep.join([*os.get_exec_path(), "/usr/local/cuda/bin"])
        program = shutil.which("compute-sanitizer", path=search) or "compute-sanitizer"
        return (program, "--tool", tool, "--error-exitcode", "1", "--print-limit", "20", *SANITIZERS[tool])

    def sanitize(self, tool: str, options: list[str]) -> None:
        self.segment(self.room(ROOMS[0]), self.device, *options, under=self.sanitizer(tool))

    def sanitize_frames(self, tool: str, options: list[str]) -> None:
        self.stream(self.device, "--frames", "2", *options, under=self.sanitizer(tool))

    def run(self, scans: list[Path]) -> None:
        workers = min(MAX_WORKERS, len(os.sched_getaffinity(0)))
        self.runner.run([("devices", self.describe)])
        self.runner.run(
            [(f"generate {n} points", partial(self.generate, n, i)) for i, n in enumerate(ROOMS, 1)], workers
        )

        network = NetworkCheck(self.runner, BUNDLE, self.work, self.device)
        self.runner.run(
            [
                ("generate a recording", self.generate_recording),
                ("build the libtorch plug-in", network.build),
            ],
            workers,
        )

        steps: list[tuple[str, Step]] = [(name, partial(self.test, name)) for name in self.tests]
        for scan in [*map(self.room, ROOMS), *scans]:
            for name, options in SETTINGS.items():
                compare = partial(self.compare, partial(self.segment, scan), options)
                steps.append((f"labels of {scan.name}, {name}", compare))
        for name, options in SETTINGS.items():
            compare = partial(self.compare, self.stream, [*options, "--frames", "10"])
            steps.append((f"labels of a recording, {name}", compare))
        steps.append(("floor masks of photos", network.compare_photos))
        steps.append(("floor masks of a clip", network.compare_clip))
        steps.append(("training the floor network", network.train))
        self.runner.run(steps, workers)

        # Alone, and ahead of the sanitizers, which may use up the time.
        self.runner.run([("cold timings", self.time_cold), ("warm timings", self.time_warm)])
        timed = partial(time_target, self.runner, BUNDLE, self.work, self.device)
        self.runner.run([(f"time of {target.title}", partial(timed, target)) for target in TARGETS])

        steps = []
        for tool in SANITIZERS:
            for name, options in SETTINGS.items():
                steps.append((f"{tool} of a room, {name}", partial(self.sanitize, tool, options)))
                steps.append((f"{tool} of frames, {name}", partial(self.sanitize_frames, tool, options)))
        for tool in SANITIZERS:
            for name in self.tests:
                steps.append((f"{tool} of {name}", partial(self.test, name, *self.sanitizer(tool))))
        self.runner.run(steps, workers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", nargs="*", type=Path, help="more scans whose labels to compare")
    parser.add_argument("--log", type=Path, default=Path("gpu-check.log"), help="every command's output")
    parser.add_argument("--rehearse", action="store_true", help="with no GPU: the CPU takes its place")
    arguments = parser.parse_args()

    libraries = filter(None, [str(BUNDLE / "lib"), os.environ.get("LD_LIBRARY_PATH")])
    environment = {**os.environ, "LD_LIBRARY_PATH": os.pathsep.join(libraries)}
    if arguments.rehearse:
        environment["CUDA_VISIBLE_DEVICES"] = ""
    try:
        log = arguments.log.open("w")
    except OSError as error:
        parser.error(f"{arguments.log}: {error.strerror}; name another file with --log")
    with log, tempfile.TemporaryDirectory() as work:
        runner = Runner(LIMIT_S, environment, log)
        Check(runner, Path(work), rehearsal=arguments.rehearse).run(arguments.scans)
        title = "Rehearsal, with nothing run on a GPU" if arguments.rehearse else "GPU check"
        counts = f"{len(runner.passed)} passed, {len(runner.failed)} failed"
        runner.say(f"\n{title}: {counts} in {runner.elapsed_s():.0f} s. The log is {arguments.log}.")
        for name in runner.failed:
            runner.say(f"  failed: {name}")
    return 1 if runner.failed else 0


if __name__ == "__main__":
    sys.exit(main())
