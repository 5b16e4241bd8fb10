"""Runs named steps against one deadline, keeps their output, and goes on after a failure."""

import contextlib
import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TextIO

# A hung kernel then costs one step, and leaves time for the others.
COMMAND_LIMIT_S = 150
LINES_SHOWN = 12

Step = Callable[[], None]


class StepError(Exception):
    """Why a step failed."""


class Runner:
    def __init__(self, limit_s: float, environment: Mapping[str, str], log: TextIO) -> None:
        self._start = time.monotonic()
        self._limit_s = limit_s
        self._environment = environment
        self._log = log
        self._lock = threading.Lock()
        self.passed: list[str] = []
        self.failed: list[str] = []

    def elapsed_s(self) -> float:
        return time.monotonic() - self._start

    def say(self, text: str, *, only_log: bool = False) -> None:
        with self._lock:
            print(text, file=self._log, flush=True)
            if not only_log:
                print(text, flush=True)

    def command(self, *words: str | Path, expected_status: int = 0) -> str:
        """Runs a program and returns its output. It is stopped, with its children, at its limit."""
        line = shlex.join(map(str, words))
        limit_s = min(COMMAND_LIMIT_S, self._limit_s - self.elapsed_s())
        if limit_s <= 0:
            raise StepError("no time was left to run it")
        with subprocess.Popen(
            words,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, _ = process.communicate(timeout=limit_s)
                end = f"exit status {process.returncode}"
            except subprocess.TimeoutExpired:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                output, _ = process.communicate()
                end = f"stopped after {limit_s:.0f} s"
        self.say(f"$ {line}\n{output}[{end}]\n", only_log=True)
        if process.returncode != expected_status:
            raise StepError("\n".join([f"{end}: {line}", *output.splitlines()[-LINES_SHOWN:]]))
        return output

    def native(self, *words: str | Path) -> str:
        """Runs one of this machine's programs, without the bundle's libraries."""
        return self.command("env", f"LD_LIBRARY_PATH={os.environ.get('LD_LIBRARY_PATH', '')}", *words)

    def run(self, steps: Sequence[tuple[str, Step]], workers: int = 1) -> None:
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(lambda step: self._run_one(*step), steps))

    def _run_one(self, name: str, step: Step) -> None:
        start = time.monotonic()
        try:
            step()
        except (StepError, OSError, ValueError, KeyError) as error:
            self.failed.append(name)
            self.say(f"FAILED  {name}: " + str(error).replace("\n", "\n        | "))
        else:
            self.passed.append(name)
            self.say(f"ok      {name} ({time.monotonic() - start:.1f} s)")
