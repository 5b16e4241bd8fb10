"""Times the floor network in roomcut's plug-in against the same network in PyTorch's eager mode."""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from processes import run
from tables import verdict

ROOT = Path(__file__).resolve().parents[1]
TOLERANCE = 2e-3  # of a probability
WARM_UP_FRAMES = 5
ROUNDS = 3
HALVING_BLOCKS = (1, 3, 6, 12)
FIRST_HARDSWISH_BLOCK = 6

Images = NDArray[np.uint8]
Probabilities = NDArray[np.float32]


class EagerNetwork:
    """With `cached`, it takes frames one by one, in the fastest way found: 2D convolutions, channels last.
    Without, it takes a whole clip, through `conv3d`."""

    def __init__(self, model: Path, *, cached: bool) -> None:
        self.cached = cached
        self.past: dict[str, list[Tensor]] = {}
        self.weights = {name: tensor.float() for name, tensor in load_file(model).items()}
        for name in [name.removesuffix(".now.weight") for name in self.weights if ".now.weight" in name]:
            oldest, older = self.weights[f"{name}.past.weight"].chunk(2, 1)
            taps = [oldest, older, self.weights[f"{name}.now.weight"] - oldest - older]
            self.weights[f"{name}.weight"] = torch.cat(taps, 1) if cached else torch.stack(taps, 2)
            self.weights[f"{name}.bias"] = self.weights[f"{name}.now.bias"]
        for name, tensor in self.weights.items():
            if tensor.dim() == 4:
                self.weights[name] = tensor.contiguous(memory_format=torch.channels_last)
        self.mean = 255 * torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
        self.deviation = 255 * torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)

    def conv(self, x: Tensor, name: str, stride: int = 1) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        groups = x.shape[1] // weight.shape[1]
        return functional.conv2d(x, weight, bias, stride, weight.shape[-1] // 2, groups=groups)

    def causal_conv(self, x: Tensor, name: str) -> Tensor:
        if self.cached:
            stack = [*self.past.get(name, [x, x]), x]
            self.past[name] = stack[1:]
            return self.conv(torch.cat(stack, 1), name)
        clip = torch.cat([x[:1], x[:1], x]).transpose(0, 1)
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.conv3d(clip, weight, bias, padding=(0, 1, 1)).transpose(0, 1)

    def encode(self, x: Tensor, block: int) -> Tensor:
        name = f"encoder{block}"
        activate = functional.relu if block < FIRST_HARDSWISH_BLOCK else functional.hardswish
        y = activate(self.conv(x, f"{name}.expand"), inplace=True) if block > 0 else x
        y = activate(self.conv(y, f"{name}.filter", 2 if block in HALVING_BLOCKS else 1), inplace=True)
        if f"{name}.gate.weight" in self.weights:
            squeezed = self.conv(y.mean((2, 3), keepdim=True), f"{name}.squeeze").relu_()
            y *= functional.hardsigmoid(self.conv(squeezed, f"{name}.gate"))
        y = self.conv(y, f"{name}.project")
        return y.add_(x) if y.shape == x.shape else y

    @torch.inference_mode()
    def __call__(self, images: Images) -> Probabilities:
        x = (torch.from_numpy(images).permute(0, 3, 1, 2) - self.mean) / self.deviation
        x = functional.hardswish(self.conv(x, "stem", 2), inplace=True)
        skipped = []
        for block in range(15):
            if block in HALVING_BLOCKS:
                skipped.append(x)
            x = self.encode(x, block)
        skipped.append(functional.hardswish(self.conv(x, "top"), inplace=True))
        x = skipped[-1].mean((2, 3), keepdim=True)
        for name in (f"decoder{level}" for level in range(4)):
            skip = self.conv(skipped.pop(), f"{name}.skip")
            x = skip.add_(
                functional.interpolate(self.conv(x, f"{name}.lift"), skip.shape[2:], mode="bilinear")
            )
            x = self.conv(self.causal_conv(x, f"{name}.mix").relu_(), f"{name}.refine").add_(x).relu_()
        logits = functional.pixel_shuffle(self.conv(x, "head").contiguous(), 2)
        probabilities: Probabilities = (
            functional.interpolate(logits, scale_factor=2, mode="bilinear").sigmoid_()[:, 0].numpy()
        )
        return probabilities


def run_plugin(
    program: Path, mode: str, model: Path, images: Images, threads: int
) -> tuple[Probabilities, list[float]]:
    """`mode` is "photos" or "frames". Also returns each image's seconds."""
    count, height, width, _ = images.shape
    with tempfile.TemporaryDirectory() as folder:
        images.tofile(f"{folder}/rgb")
        printed = run([program, mode, model, threads, width, height, f"{folder}/rgb", f"{folder}/out"])
        probabilities = np.fromfile(f"{folder}/out", np.float32).reshape(count, height, width)
    return probabilities, [float(line) for line in printed.split()]


def run_eager(model: Path, images: Images) -> tuple[Probabilities, list[float]]:
    network = EagerNetwork(model, cached=True)
    probabilities, seconds = [], []
    for image in images:
        start = time.perf_counter()
        probabilities.append(network(image[None]))
        seconds.append(time.perf_counter() - start)
    return np.concatenate(probabilities), seconds


def make_clip(frames: int, width: int, height: int) -> Images:
    """A noisy wall over a chequered floor that slides by."""
    time_step, row, column = np.ogrid[:frames, :height, :width]
    depth = height / np.maximum(row - 0.45 * height, 1)
    squares = (np.floor(depth + 0.1 * time_step) + np.floor(depth * (column / width - 0.5) * 3)) % 2
    grey = np.where(row > 0.6 * height, 90 + 60 * squares, 200)
    noise = np.random.default_rng(0).normal(0, 6, (frames, height, width, 3))
    clip: Images = (grey[..., None] + noise).clip(0, 255).astype(np.uint8)
    return clip


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/roomcut_floor_net")
    parser.add_argument("--model", type=Path, default=ROOT / "models/floor.safetensors")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--frames", type=int, default=60)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    with safe_open(arguments.model, "pt") as model:
        width, height = (int(model.metadata()[side]) for side in ("width", "height"))
    clip = make_clip(WARM_UP_FRAMES + arguments.frames, width, height)

    ours, eager = [], []
    for _ in range(ROUNDS):
        found, seconds = run_plugin(arguments.program, "frames", arguments.model, clip, arguments.threads)
        ours += seconds[WARM_UP_FRAMES:]
        expected, seconds = run_eager(arguments.model, clip)
        eager += seconds[WARM_UP_FRAMES:]
    difference = float(np.abs(found - expected).max())
    ratio = median(eager) / median(ours)
    print(f"A frame of {width}x{height}, with --threads {arguments.threads}, as medians:")
    print(
        f"  plug-in {1000 * median(ours):.1f} ms, PyTorch {torch.__version__} {1000 * median(eager):.1f} ms"
    )
    print(f"The probabilities differ by at most {difference:.1e}.")
    met = ratio >= 1 and difference <= TOLERANCE
    print(f"{ratio:.2f}x as fast as eager mode; target at least 1x: {verdict(met)}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
