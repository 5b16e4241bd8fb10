"""Every test runs the real program, with an empty environment, in a folder of its own."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("ROOMCUT_PROGRAM", Path(__file__).parents[2] / "build/bin/roomcut")).resolve()


@pytest.fixture
def sanitized():
    """A sanitizer reserves terabytes of addresses, which `ulimit -v` forbids, and holds freed memory back."""
    return bool(os.environ.get("ROOMCUT_SANITIZE"))


@pytest.fixture(scope="session")
def roomcut(program):
    def run(*arguments, status=0):
        command = [program, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, errors="surrogateescape", env={}, timeout=60)
        assert done.returncode == status, done.stderr
        # Whether progress is shown depends on how busy the machine is.
        done.stderr = re.sub(r"^[ \d]{3}% .*\n", "", done.stderr, flags=re.M)
        return done

    return run


@pytest.fixture(scope="session")
def generated(roomcut, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    roomcut("generate", "-o", folder / "room.ply", "--points", 100_000, "--truth", folder / "truth.npy")
    return folder


@pytest.fixture(autouse=True)
def folder(generated, tmp_path, monkeypatch):
    """The working directory, which starts with room.ply and tiny.xyz."""
    shutil.copy(generated / "room.ply", tmp_path)
    (tmp_path / "tiny.xyz").write_text("0 0 0\n1 0 0\n0 2 0.5\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def snapshot(folder):
    return lambda: {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
