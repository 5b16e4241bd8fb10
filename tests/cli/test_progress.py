import contextlib
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest


def progress_of_a_slow_batch(program, open_stderr):
    """Holds the program up for over a second after its first scan, by keeping its stdout full."""
    out_reader, out_writer = os.pipe()
    os.set_blocking(out_writer, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(out_writer, bytes(4096))
    os.set_blocking(out_writer, True)
    err_reader, err_writer = open_stderr()

    rooms = [shutil.copy("room.ply", f"room{i}.ply") for i in range(6)]
    command = [program, "segment", "tiny.xyz", *rooms, "-o", "out/", "--threads", "1"]
    with subprocess.Popen(command, stdout=out_writer, stderr=err_writer) as process:
        os.close(out_writer)
        while not Path("out/tiny.ply").exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(1.1)
        with os.fdopen(out_reader, "rb") as out:
            out.read()
    assert process.returncode == 0

    os.write(err_writer, b"$")
    text = b""
    while not text.endswith(b"$"):
        text += os.read(err_reader, 4096)
    os.close(err_reader)
    os.close(err_writer)
    return text[:-1].decode()


def test_short_work_shows_no_progress(program):
    start = time.monotonic()
    done = subprocess.run([program, "segment", "tiny.xyz", "-o", "out.npy"], capture_output=True, text=True)
    if time.monotonic() - start > 1:
        pytest.skip("this machine is too busy for any work to be short")
    assert done.stderr == ""


def test_long_work_logs_plain_lines(program):
    text = progress_of_a_slow_batch(program, os.pipe)
    assert re.fullmatch(
        r"([ \d]{3}% \d/7 scans, ([\d.]+/s|\d+ s each), \d+:\d\d left(, room\d.ply)?: [ -~]+\n)+", text
    )


def test_long_work_rewrites_one_line_of_a_terminal_and_then_erases_it(program):
    text = progress_of_a_slow_batch(program, os.openpty)
    shares = [int(share) for share in re.findall(r"(\d+)% \[[#.]{20}\] \d/7 scans", text)]
    assert len(shares) > 2 and shares == sorted(shares)
    assert "\n" not in text and text.endswith("\r\x1b[K")
