"""Runs programs, and measures what a whole process costs."""

import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path | float]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float
    cpu_seconds: float = 0


def run(command: Command) -> str:
    """Returns the standard output, or raises RuntimeError with what the program said."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"`{shlex.join(words)}` ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Command) -> Cost:
    # A child's peak starts at its parent's size, so GNU time, which is tiny, has to be the parent.
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        start, cpu_start = time.perf_counter(), children_cpu_seconds()
        run(["time", "--format=%M", f"--output={peak_kib.name}", *command])
        return Cost(
            time.perf_counter() - start, 1024 * int(peak_kib.read()), children_cpu_seconds() - cpu_start
        )


def in_scratch(work: Callable[[Path], None]) -> int:
    """Calls `work` with a temporary folder, and returns the exit status. A failure is one message."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            work(Path(folder))
        except (OSError, RuntimeError, ValueError) as error:
            print(error, file=sys.stderr)
            return 1
    return 0
