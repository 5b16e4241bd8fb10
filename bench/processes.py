"""Runs programs, and measures what a whole process costs."""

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


def run(command: Command) -> str:
    """Returns the standard output, or raises RuntimeError with what the program said."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"`{shlex.join(words)}` ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def measure(command: Command) -> Cost:
    # A child's peak starts at its parent's size, so GNU time, which is tiny, has to be the parent.
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        start = time.perf_counter()
        run(["time", "--format=%M", f"--output={peak_kib.name}", *command])
        return Cost(time.perf_counter() - start, 1024 * int(peak_kib.read()))


def in_scratch(work: Callable[[Path], None]) -> int:
    """Calls `work` with a temporary folder, and returns the exit status. A failure is one message."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            work(Path(folder))
        except (OSError, RuntimeError, ValueError) as error:
            print(error, file=sys.stderr)
            return 1
    return 0
