"""The floor network's plug-in, for the torch that is installed.

libtorch's C++ interface changes with each release, so a wheel carries the plug-in for the release that it was
built beside, if any, and the sources, which are compiled once for any other. Import this module only where it
is used: its own imports take as long as the rest of the package.
"""

import ctypes
import hashlib
import importlib.metadata
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from ._core import Error

_NAME = "libroomcut_torch.so"
_BUNDLE = Path(__file__).parent / "plugin"
_LEAST_TORCH = (2, 7)


def _find_torch() -> tuple[Path, str]:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        raise Error("the floor network needs torch; run `pip install torch`, or install roomcut[floor]")
    version = importlib.metadata.version("torch")
    if tuple(map(int, version.split(".")[:2])) < _LEAST_TORCH:
        raise Error(f"the floor network needs torch 2.7 or later, not {version}; run `pip install -U torch`")
    return Path(spec.origin).parent, version


def _compile(libraries: Path, version: str) -> Path:
    sources = sorted(_BUNDLE.glob("host/**/*.?pp"))
    digest = hashlib.sha256(
        bytes(libraries) + b"".join(source.read_bytes() for source in sources)
    ).hexdigest()
    folder = (
        Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        / f"roomcut/torch-{version}-{digest[:16]}"
    )
    if (folder / _NAME).exists():
        return folder / _NAME
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    if not shutil.which(compiler[0]):
        raise Error(
            f"the floor network has to be compiled once for torch {version}, "
            f"but there is no {compiler[0]}; install g++"
        )
    print(f"roomcut: compiling the floor network for torch {version}, once, into {folder}", file=sys.stderr)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as draft:
            command = [
                *compiler,
                "-std=c++20",
                "-shared",
                "-fPIC",
                "-fvisibility=hidden",
                "-o",
                f"{draft}/{_NAME}",
            ]
            command += [
                f"-I{_BUNDLE}",
                f"-isystem{libraries.parent}/include",
                f"-isystem{libraries.parent}/include/torch/csrc/api/include",
            ]
            command += [str(source) for source in sources if source.suffix == ".cpp"]
            command += [
                f"-Wl,-soname,{_NAME},--no-as-needed",
                f"-L{libraries}",
                "-ltorch",
                "-ltorch_cpu",
                "-lc10",
            ]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode != 0:
                raise Error(
                    f"the floor network does not compile for torch {version}; "
                    f"it needs gcc 12 or later, which CXX may name:\n{done.stderr[-2000:]}"
                )
            return Path(draft, _NAME).replace(folder / _NAME)
    except OSError as error:
        raise Error(
            f"{folder}: {error.strerror}; set XDG_CACHE_HOME to a folder that can be written"
        ) from None


@cache
def load_plugin(*, for_program: bool = False) -> list[Path]:
    """Loads it into this process, and returns the folders in which another process finds it and libtorch."""
    if not _BUNDLE.exists():  # a build tree, where the library finds its own
        return []
    torch, version = _find_torch()
    libraries = (torch / "lib/libtorch.so").resolve().parent
    if for_program:
        ctypes.CDLL(str(libraries / "libtorch.so"))
    else:
        importlib.import_module("torch")  # which loads CUDA's libraries in the order that it needs
    plugin = _BUNDLE / ".".join(version.split(".")[:2]) / _NAME
    with suppress(OSError):  # there is none, or it needs a later C++ runtime than this process has
        ctypes.CDLL(str(plugin))
        return [plugin.parent, libraries]
    plugin = _compile(libraries, version)
    try:
        ctypes.CDLL(str(plugin))
    except OSError as error:
        raise Error(
            f"{error}; remove that folder, and set CXX to the compiler of this Python's environment"
        ) from None
    return [plugin.parent, libraries]
