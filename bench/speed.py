"""Times every feature through C++, Python and the command line, beside a floor and its fastest peer.

docs/performance.md says what the columns mean. The worst ratios come first.
"""

import argparse
import compileall
import importlib.util
import json
import math
import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import inputs
import speed_tables
from cases import NUMPY_IMPORT, PCL_FRAMES, PCL_READER, ROOM, Case, all_cases
from compare import find_scans, positive
from methods import PCL_PLANES, methods
from processes import Command, in_scratch, measure, run
from speed_tables import CPP, FLOOR, PROGRAM, PYTHON, Row
from workers import Answer, Worker, timed

HERE = Path(__file__).parent
# What has taken so long is run only twice: the first run may wait for the system to find it memory.
ENOUGH_SECONDS = 1.0
# A short call is still warming up in its second run, and any pause counts, so it gets more runs.
SHORT_SECONDS, MOST_RUNS = 0.1, 20

Timer = Callable[[], Answer]


def files_in(path: Path) -> list[Path]:
    return [file for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()]


def time_reading(path: Path) -> Answer:
    """The file's bytes into a buffer that is already in memory."""
    buffer = bytearray(b"x") * path.stat().st_size
    with path.open("rb", buffering=0) as file:
        return timed(lambda: file.readinto(buffer))


def time_writing(size: int, path: Path) -> Answer:
    block = b"x" * size
    return timed(lambda: path.write_bytes(block))


def compile_package() -> None:
    """As pip does. Otherwise, where Python may write no bytecode, each import compiles the sources."""
    spec = importlib.util.find_spec("roomcut")
    assert spec and spec.origin
    compileall.compile_dir(Path(spec.origin).parent, quiet=1)


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path, stack: ExitStack) -> None:
        self.options = options
        self.roomcut = options.bin / "roomcut"
        self.inputs = inputs.Inputs(self.roomcut, options.inputs or scratch)
        self.out = scratch / "out"
        self.cpp = Worker([options.bin / "roomcut_calls", options.device, options.threads])
        self.python = Worker([sys.executable, HERE / "calls.py", options.device, options.threads])
        self.peers = Worker([options.peers_python, HERE / "peer_calls.py"])
        for worker in (self.cpp, self.python, self.peers):
            stack.callback(worker.close)
        self.peak_bytes = 0.0  # of the last whole process
        self.written_bytes = 0  # by the last timer

    def whole(self, command: Command) -> Answer:
        cost = measure(command)
        self.peak_bytes = cost.peak_bytes
        return Answer(cost.seconds, cost.cpu_seconds)

    def arguments(self, case: Case, source: Path, output: str) -> Command:
        paths = {"IN": source, "OUT": output, "TRUTH": source.with_suffix(".truth.npy")}
        words = case.command.split()
        settings: Command = [] if words[0] in ("eval", "info") else ["--device", self.options.device]
        return [
            *(paths.get(word, word) for word in words),
            *settings,
            "--threads",
            self.options.threads,
        ]

    def peer(self, name: str, case: Case, source: Path, output: str) -> tuple[str, Timer]:
        """Also gives the interface that the peer is held against."""
        programs = self.options.peers
        if name == PCL_PLANES:
            (scan,) = find_scans(self.roomcut, source)
            return PROGRAM, lambda: self.whole(
                methods(self.roomcut, programs, "cpu")[name](scan, Path(output))
            )
        if name == PCL_FRAMES:
            fx, _, _, _, fy, _, cx, cy, _ = json.loads((source / "camera.json").read_text())[
                "intrinsic_matrix"
            ]
            depths = sorted(source.glob("depth/*.png"))
            places = [self.out, self.out / "seconds.txt", *depths]
            return PROGRAM, lambda: self.whole(
                [programs / "pcl_organised", fx, fy, cx, cy, inputs.DEPTH_SCALE, *places]
            )
        if name == PCL_READER:
            return CPP, lambda: Answer(*map(float, run([programs / "pcl_read", source]).split()))
        if name == NUMPY_IMPORT:
            return PYTHON, lambda: self.whole([sys.executable, "-c", name])
        return CPP, lambda: self.peers.ask(f"{case.call} {name}", source, output)

    def timers(self, case: Case, source: Path, output: str) -> dict[str, Timer]:
        timers: dict[str, Timer] = {}
        if case.call:
            timers[CPP] = lambda: self.cpp.ask(case.call, source, output)
            timers[PYTHON] = lambda: self.python.ask(case.call, source, output)
        if case.command:
            timers[PROGRAM] = lambda: self.whole([self.roomcut, *self.arguments(case, source, output)])
        if not timers:
            compile_package()
            return {PYTHON: lambda: self.whole([sys.executable, "-c", case.feature])}
        floors: dict[str, Timer] = {
            "sort": lambda: self.cpp.ask("sort", inputs.items_in(case.input)),
            "read": lambda: time_reading(source),
            "write": lambda: time_writing(self.written_bytes, self.out / "bytes"),
        }
        return {name: timer for name, timer in timers.items() if name in self.options.through} | {
            FLOOR: floors[case.floor]
        }

    def paths(self, case: Case) -> tuple[Path, str]:
        source = self.inputs.get(case.input)
        if case.made_as:
            name = f"{source.stem}_{case.made_as}"
            return self.inputs.made(name, lambda path: self.peers.ask("make", source, path)), ""
        if case.command.startswith("eval"):
            return source, str(
                self.inputs.prediction(source, "superpoints" if case.call == "boundaries" else "segment")
            )
        return source, f"{self.out}/{case.output}"

    def time(self, case: Case) -> Row:
        row = Row(case)
        source, output = self.paths(case)
        timers = self.timers(case, source, output)
        for name in () if self.options.no_peers else case.peers:
            row.against[name], timers[name] = self.peer(name, case, source, output)
        spent, sums = dict.fromkeys(timers, 0.0), {}
        # They take turns, so that a slow spell of the machine falls on them all.
        for turn in range(max(self.options.repeats, MOST_RUNS)):
            if (
                turn >= self.options.repeats
                and min(t for name, t in spent.items() if name != FLOOR) > SHORT_SECONDS
            ):
                break
            for name, timer in timers.items():
                if (
                    turn >= min(2, self.options.repeats)
                    and spent[name] > ENOUGH_SECONDS * self.options.repeats / 3
                ):
                    continue
                self.out.mkdir()
                answer = timer()
                seconds = answer.cpu_seconds if self.options.cpu_time else answer.seconds
                row.seconds[name] = min(row.seconds.get(name, math.inf), seconds)
                spent[name] += seconds
                if answer.sum_of_x:
                    sums[name] = answer.sum_of_x
                if name == PROGRAM:
                    row.peak_bytes = self.peak_bytes
                self.written_bytes = sum(file.stat().st_size for file in files_in(self.out))
                shutil.rmtree(self.out)
        if sums and not math.isclose(min(sums.values()), max(sums.values()), rel_tol=1e-6):
            raise RuntimeError(f"{case.name}: the readers' sums of x differ: {sums}")
        return row

    def time_stages(self, scan: str) -> str:
        """From the program's own report, at each stage's best."""
        report, runs = self.out.with_suffix(".json"), []
        case = Case("stages", scan, "", "segment IN --report OUT")
        for _ in range(self.options.repeats):
            run([self.roomcut, *self.arguments(case, self.inputs.get(scan), str(report))])
            runs.append(json.loads(report.read_text())["scans"][0])
        path = self.inputs.get(scan)
        bytes_a_second = path.stat().st_size / min(time_reading(path).seconds for _ in runs)
        return speed_tables.stages(runs, bytes_a_second)


def interfaces_of(case: Case) -> set[str]:
    return ({CPP, PYTHON} if case.call else set()) | ({PROGRAM} if case.command else set()) or {PYTHON}


def chosen_cases(options: argparse.Namespace) -> list[Case]:
    cases = [
        case
        for case in all_cases()
        if all(re.search(pattern, case.name) for pattern in options.only)
        and not any(re.search(pattern, case.name) for pattern in options.skip)
        and not (options.no_peers and case.made_as)
        and interfaces_of(case) & {*options.through}
    ]
    if not cases:
        raise ValueError("no case is left; --list names them")
    return sorted(cases, key=lambda case: case.input)  # a worker holds one input at a time


def conditions(options: argparse.Namespace) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{'CPU' if options.cpu_time else 'Wall'} time, best of {options.repeats} or more; "
        f"device: {options.device}; "
        f"threads: {options.threads or len(os.sched_getaffinity(0))} of {model[1] if model else 'the CPU'}."
    )


def report(options: argparse.Namespace, scratch: Path) -> None:
    rows = []
    with ExitStack() as stack:
        bench = Bench(options, scratch, stack)
        for case in chosen_cases(options):
            rows.append(bench.time(case))
            times = ", ".join(f"{name} {1000 * seconds:.1f}" for name, seconds in rows[-1].seconds.items())
            print(f"{case.name}: {times} ms", file=sys.stderr, flush=True)
        print(conditions(options), end="\n\n")
        print(speed_tables.report(rows, options.brief))
        if not options.cpu_time and any(row.case.name == f"segment: {ROOM}" for row in rows):
            print("", bench.time_stages(ROOM), sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--only", action="append", default=[], metavar="REGEX", help='keep cases such as "read .las: room 2M"'
    )
    add("--skip", action="append", default=[], metavar="REGEX", help="leave such cases out")
    add("--brief", action="store_true", help="for the scans other than the 2M room, only a grid of ratios")
    add("--list", action="store_true", help="only name the cases")
    add("--through", nargs="+", choices=[CPP, PYTHON, PROGRAM], default=[CPP, PYTHON, PROGRAM])
    add("--no-peers", action="store_true", help="also leaves out the files that peers write")
    add("--cpu-time", action="store_true", help="for a busy machine; best with --threads 1")
    add("--threads", type=positive, default=0, help="roomcut's (default: every core)")
    add("--device", default="cpu")
    add(
        "--repeats",
        type=positive,
        default=3,
        help="the best run counts; short calls get more (default: %(default)s)",
    )
    add("--inputs", type=Path, help="a folder that keeps the inputs, about 4 GB, for the next run")
    add("--bin", type=Path, default=Path("build/bin"), help="has roomcut and roomcut_calls")
    add("--peers", type=Path, default=Path("build/peers"), help="the build folder of bench/peers")
    add("--peers-python", type=Path, default=Path(".env-peers/bin/python"))
    options = parser.parse_args()
    if options.list:
        return in_scratch(lambda _: print(*(case.name for case in chosen_cases(options)), sep="\n"))
    return in_scratch(lambda scratch: report(options, scratch))


if __name__ == "__main__":
    sys.exit(main())
