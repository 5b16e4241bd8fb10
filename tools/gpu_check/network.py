"""The floor network's steps: the plug-in is built for this machine's PyTorch, and held to the CPU's masks."""

import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from steps import Runner, StepError

# A GPU sums in another order, and by default multiplies in TF32, so a mask's edge may move by a pixel.
MAX_DIFFERING_SHARE = 0.002
PHOTOS = 12
FLOOR = 255
FIND_TORCH = "import torch; print(torch.__version__, torch.cuda.is_available(), torch.__path__[0])"


class NetworkCheck:
    def __init__(self, runner: Runner, bundle: Path, work: Path, device: str) -> None:
        self.runner = runner
        self.bundle = bundle
        self.work = work
        self.device = device
        self.roomcut = bundle / "bin/roomcut"

    def build(self) -> None:
        version, has_cuda, torch = (
            self.runner.native(sys.executable, "-c", FIND_TORCH).splitlines()[-1].split(" ", 2)
        )
        if self.device == "cuda" and has_cuda != "True":
            raise StepError(f"PyTorch {version} has no CUDA; run the check with a Python whose torch has")
        libraries = Path(torch, "lib/libtorch.so").resolve().parent
        headers = libraries.parent / "include"  # conda keeps them with the libraries, outside the package
        source = self.bundle / "source"
        self.runner.native(
            *shlex.split(os.environ.get("CXX", "c++")),
            *("-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", f"-I{source}"),
            *(f"-isystem{headers}", f"-isystem{headers}/torch/csrc/api/include"),
            *(source / "host/net/torch/plugin.cpp", "-o", self.bundle / "lib/roomcut/libroomcut_torch.so"),
            *(f"-L{libraries}", f"-Wl,-rpath,{libraries},--no-as-needed", "-ltorch", "-ltorch_cpu", "-lc10"),
        )
        self.runner.say(f"the plug-in is built for PyTorch {version}")

    def photos(self) -> list[Path]:
        return sorted(self.work.glob("recording/rgb_*.png"))[:PHOTOS]

    def masks(self, device: str) -> bytes:
        folder = Path(tempfile.mkdtemp(dir=self.work))
        options = ["--device", device, "--format", "npy", "-o", f"{folder}/"]
        self.runner.command(self.roomcut, "floor", *self.photos(), *options)
        return b"".join(path.read_bytes() for path in sorted(folder.glob("*.npy")))

    def compare_photos(self) -> None:
        expected, found = self.masks("cpu"), self.masks(self.device)
        if expected.count(FLOOR) < 0.01 * len(expected) or not expected:
            raise StepError("the CPU found no floor")
        self.judge("photos", sum(a != b for a, b in zip(found, expected, strict=True)) / len(expected))

    def compare_clip(self) -> None:
        gpu = "0" if self.device == "cuda" else "-1"
        self.judge(
            "a clip",
            float(self.runner.command(self.bundle / "bin/roomcut_floor_net", "gpu", gpu).split()[-1]),
        )

    def judge(self, what: str, differing_share: float) -> None:
        verdict = f"in {what}, {differing_share:.4%} of the pixels differ from the CPU's"
        if differing_share > MAX_DIFFERING_SHARE:
            raise StepError(verdict)
        self.runner.say(verdict)

    def train(self) -> None:
        data = Path(tempfile.mkdtemp(dir=self.work))
        (data / "images").mkdir()
        for photo in self.photos():
            shutil.copy(photo, data / "images")
        self.runner.command(self.roomcut, "floor", *self.photos(), "--device", "cpu", "-o", f"{data}/masks/")
        options = ["--device", self.device, "--steps", "12", "--rendered", "4", "-o", f"{data}/model"]
        self.runner.command(self.roomcut, "train", "floor", data, *options)
