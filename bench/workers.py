"""Processes that stay warm and time one call after another.

A request is three lines: a call's name, its input and its output. The worker prepares, makes the call, and
answers with its wall and CPU seconds and, for a reader, the sum of x, to show that all have read the same.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from processes import Command

Work = Callable[[], object]


class Answer(NamedTuple):
    seconds: float
    cpu_seconds: float
    sum_of_x: float = 0


def timed(work: Work) -> Answer:
    """A reader's work returns a function that sums x, which is not timed."""
    start, cpu_start = time.perf_counter(), time.process_time()
    result = work()
    seconds = time.perf_counter() - start, time.process_time() - cpu_start
    return Answer(*seconds, float(result()) if callable(result) else 0)


def serve(prepare: Callable[[str, str, str], Work]) -> None:
    """A worker's main loop. Whatever a library prints goes to stderr."""
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        lines = (line.removesuffix("\n") for line in sys.stdin)
        for request in zip(lines, lines, lines, strict=True):
            print(*timed(prepare(*request)), file=answers, flush=True)


class Worker:
    """It starts at its first request."""

    def __init__(self, command: Command) -> None:
        self.command = [str(word) for word in command]
        self.process: subprocess.Popen[str] | None = None

    def ask(self, call: str, source: Path | int, output: Path | str = "") -> Answer:
        if self.process is None:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
        assert self.process.stdin and self.process.stdout
        print(call, source, output, sep="\n", file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            raise RuntimeError(f"`{' '.join(self.command)}` ended during `{call}` of {source}")
        return Answer(*map(float, answer.split()))

    def close(self) -> None:
        if self.process:
            self.process.communicate()
