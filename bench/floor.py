"""Scores each stage of `roomcut floor` on photos with true masks, and times it on frames of 640 x 480."""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from compare import positive
from processes import Command, in_scratch, run
from tables import markdown, verdict

DEFAULT = "default (--refine merge)"
SCORES = {"IoU": ".1f", "PRI": ".3f", "VI": ".3f", "GCE": ".3f", "BDE": ".1f"}
TARGET_IOU = 80
TARGET_FRAMES_A_SECOND = 30
FLOOR, OTHER, UNMARKED = 255, 0, 128
STROKE_MARGIN_PX = 4
CROPS = {OTHER: ("no floor", 0.5), FLOOR: ("only floor", 0.25)}  # with their shares of the photo's width


def draw_strokes(truth: Path, strokes: Path) -> None:
    """Level lines, clear of the borders: one along the widest row of floor, and three across the rest."""
    mask = np.array(Image.open(truth).convert("L"))
    drawn = np.full_like(mask, UNMARKED)
    for kind in (FLOOR, OTHER):
        area = Image.fromarray(np.where(mask == kind, 255, 0).astype(np.uint8))
        inside = np.array(area.filter(ImageFilter.MinFilter(2 * STROKE_MARGIN_PX + 1))) != 0
        rows = (
            [int(inside.sum(axis=1).argmax())] if kind == FLOOR else [len(mask) * n // 6 for n in (1, 3, 5)]
        )
        for row in rows:
            drawn[row, inside[row]] = kind
    if (drawn != UNMARKED).any():
        Image.fromarray(drawn).save(strokes)


def floor_share(mask: Path) -> float:
    return float((np.array(Image.open(mask).convert("L")) == FLOOR).mean())


def find_crop(truth: Path, kind: int, width_share: float) -> tuple[int, int, int, int] | None:
    """The lowest box of the photo's shape that is nine tenths of this kind, and has none of the other."""
    mask = np.array(Image.open(truth).convert("L"))
    height, width = (round(side * width_share) for side in mask.shape)

    def counts(label: int) -> NDArray[np.int64]:
        sums = np.pad((mask == label).cumsum(0).cumsum(1), (1, 0))
        return (
            sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]
        )

    corners = np.argwhere((counts(FLOOR - kind) == 0) & (counts(kind) >= 0.9 * height * width))
    if not len(corners):
        return None
    top, left = map(int, corners[-1])
    return left, top, left + width, top + height


def cut_crops(photos: Path, folder: Path) -> None:
    for kind, (name, width_share) in CROPS.items():
        (folder / name).mkdir(parents=True)
        for photo in photos.glob("*.jpg"):
            if box := find_crop(photo.with_suffix(".png"), kind, width_share):
                Image.open(photo).convert("RGB").crop(box).save(folder / name / f"{photo.stem}.ppm")


def against(value: float, target: float) -> str:
    return f"{value:.1f}; target at least {target}: {verdict(value >= target)}"


class Bench:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options = options
        self.work = work
        self.report = work / "report.json"
        self.settings: dict[str, Command] = {
            "--refine none": ["--refine", "none"],
            "--refine prune": ["--refine", "prune"],
            DEFAULT: [],
            "--preset paper": ["--preset", "paper"],
        }

    def floor(self, *arguments: str | Path | float) -> None:
        options = self.options
        model: Command = ["--model", options.model] if options.model else []
        engine: Command = ["--device", options.device, "--threads", options.threads]
        run([options.roomcut, "floor", *arguments, *model, *engine, "--redo", "--quiet"])

    def print_scores(self, photos: Path) -> None:
        strokes, masks = self.work / "strokes", self.work / "masks"
        strokes.mkdir()
        for truth in photos.glob("*.png"):
            draw_strokes(truth, strokes / truth.name)
        marked: dict[str, Command] = {
            "--markers": ["--markers", strokes],
            "--markers --preset paper": ["--markers", strokes, "--preset", "paper"],
        }
        floorless = [truth.name for truth in photos.glob("*.png") if floor_share(truth) == 0]
        rows, ious = [["settings", *SCORES, f"empty, of {len(floorless)}"]], {}
        for name, arguments in (self.settings | marked).items():
            self.floor(photos, "-o", f"{masks}/", *arguments)
            scores = json.loads(run([self.options.roomcut, "eval", masks, photos, "--json"]))["scores"]
            rows.append([name, *(format(scores[f"floor.{s.lower()}"], form) for s, form in SCORES.items())])
            rows[-1].append(str(sum(floor_share(masks / mask) == 0 for mask in floorless)))
            ious[name] = scores["floor.iou"]
        print(markdown(rows))
        print("IoU:", against(ious[DEFAULT], TARGET_IOU))
        print(f"Best without strokes: {max(self.settings, key=ious.__getitem__)}\n")

    def print_crops(self, photos: Path) -> None:
        """Where the floor's usual place in a picture misleads."""
        crops, masks = self.work / "crops", self.work / "crop masks"
        cut_crops(photos, crops)
        rows = [["settings", "crops with no floor: empty", "crops of only floor: mostly floor"]]
        for name in ("--refine none", DEFAULT):
            self.floor(crops, "-o", f"{masks}/", *self.settings[name])
            none, only = ([*map(floor_share, masks.glob(f"{kind}/*.png"))] for kind, _ in CROPS.values())
            mostly = sum(share > 0.5 for share in only)
            rows.append([name, f"{none.count(0)} of {len(none)}", f"{mostly} of {len(only)}"])
        print(markdown(rows), end="\n\n")

    def make_clips(self, photos: Path, frames: int) -> Path:
        """A video that pans over one photo after another, and its frames as JPEGs."""
        folder = self.work / f"frames_{frames}"
        folder.mkdir()
        sources = sorted(photos.glob("*.jpg"))
        for frame in range(frames):
            photo = Image.open(sources[frame // 10 % len(sources)]).convert("RGB").resize((680, 510))
            left = 4 * (frame % 10)
            photo.crop((left, 15, left + 640, 495)).save(folder / f"{frame:06}.jpg", quality=90)
        encode: Command = ["-c:v", "mpeg4", "-q:v", 3, "-pix_fmt", "yuv420p"]
        run(["ffmpeg", "-nostdin", "-i", folder / "%06d.jpg", *encode, folder.with_suffix(".mp4")])
        return folder

    def seconds(self, source: Path, arguments: Command) -> float:
        times = []
        for _ in range(self.options.repeats):
            start = time.perf_counter()
            self.floor(source, "-o", f"{self.work}/timed/", *arguments)
            times.append(time.perf_counter() - start)
        return median(times)

    def print_speeds(self, photos: Path) -> None:
        """A warm frame costs what a long run takes beyond a short one, reading and writing included."""
        few, more = 10, self.options.frames
        short, long = self.make_clips(photos, few), self.make_clips(photos, few + more)
        rows, stages, rates = [["settings", "video, frames a second", "JPEGs a second"]], {}, {}
        for name, arguments in self.settings.items():
            rates[name] = [
                more
                / (
                    self.seconds(long.with_suffix(end), arguments)
                    - self.seconds(short.with_suffix(end), arguments)
                )
                for end in (".mp4", "")
            ]
            rows.append([name, *(f"{rate:.0f}" for rate in rates[name])])
            self.floor(
                long.with_suffix(".mp4"), "-o", f"{self.work}/timed/", "--report", self.report, *arguments
            )
            laps = json.loads(self.report.read_text())["photos"][0]["stages"]
            stages[name] = Counter({lap["stage"]: 1000 * lap["seconds"] / (few + more) for lap in laps})
        names = list(stages[DEFAULT])
        print(markdown(rows), end="\n\n")
        print(
            markdown(
                [["ms a frame", *names], *([n, *(f"{ms[s]:.1f}" for s in names)] for n, ms in stages.items())]
            )
        )
        print("Frames a second:", against(min(rates[DEFAULT]), TARGET_FRAMES_A_SECOND))

    def print_results(self, photos: Path) -> None:
        if self.options.only != "speed":
            self.print_scores(photos)
            self.print_crops(photos)
        if self.options.only != "scores":
            self.print_speeds(photos)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of NAME.jpg with NAME.png: 255 floor, 0 other")
    parser.add_argument("--roomcut", type=Path, default=Path("build/bin/roomcut"))
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=positive, default=2)
    parser.add_argument("--only", choices=["scores", "speed"])
    parser.add_argument("--frames", type=positive, default=200, help="how many are timed")
    parser.add_argument("--repeats", type=positive, default=3)
    options = parser.parse_args()
    if not any(options.photos.glob("*.jpg")):
        parser.error(f"{options.photos} holds no .jpg photo")
    return in_scratch(lambda work: Bench(options, work).print_results(options.photos))


if __name__ == "__main__":
    sys.exit(main())
