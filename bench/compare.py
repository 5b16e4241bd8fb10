"""Times and scores roomcut beside PCL and Open3D, as whole processes from PLY to .npy labels.

Each file or folder is a set with a table of its own. A scan is scored if NAME.truth.npz or
NAME.truth.npy lies beside it, with any of the fields part, object and structure. With no scan named,
generated rooms are used.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

import tables
from methods import ROOMCUT, Method, Scan, methods
from processes import Cost, in_scratch, measure, run
from scoring import levels_of, pooled, truth_of

# A method that has taken so long on a scan is not run on it again.
ENOUGH_SECONDS = 5


def generate_rooms(roomcut: Path, folder: Path, rooms: int, points: int) -> Path:
    folder.mkdir()
    for seed in range(1, rooms + 1):
        scan = folder / f"room{seed}.ply"
        truth = scan.with_suffix(".truth.npy")
        run([roomcut, "generate", "-o", scan, "--points", points, "--seed", seed, "--truth", truth])
    return folder


def find_scans(roomcut: Path, place: Path) -> list[Scan]:
    scans = []
    for path in sorted(place.glob("*.ply")) if place.is_dir() else [place]:
        facts = json.loads(run([roomcut, "info", path, "--json"]))
        if not facts["valid_points"]:
            raise ValueError(f"{path}: it has no valid point to segment")
        scans.append(Scan(path, facts["points"], facts["spacing_m"]))
    if not scans:
        raise ValueError(f"{place}: it holds no .ply file; name the folder that the scans are in")
    return scans


def compare(
    roomcut: Path, scans: list[Scan], field: dict[str, Method], repeats: int, scratch: Path
) -> dict[str, tables.Results]:
    results = {name: tables.Results() for name in field}
    truths = scratch / "truths"
    folders = {name: scratch / f"method{number}" for number, name in enumerate(field)}
    for folder in (truths, *folders.values()):
        folder.mkdir()
    for scan in scans:
        print(
            f"{scan.path.name}: {scan.points:,} points, {1000 * scan.spacing_m:.1f} mm apart", file=sys.stderr
        )
        if truth := truth_of(scan.path):
            (truths / truth.name).symlink_to(truth.resolve())
        costs: dict[str, list[Cost]] = {name: [] for name in field}
        # The methods take turns, so that a slow spell of the machine falls on them all.
        for _ in range(repeats):
            for name, command in field.items():
                if sum(cost.seconds for cost in costs[name]) > ENOUGH_SECONDS:
                    continue
                out = folders[name] / f"{scan.path.stem}.npy"
                out.unlink(missing_ok=True)
                costs[name].append(measure(command(scan, out)))
        for name, runs in costs.items():
            cost = Cost(median(each.seconds for each in runs), median(each.peak_bytes for each in runs))
            results[name].costs[scan] = cost
            print(f"  {name}: {cost.seconds:.3f} s, {cost.peak_bytes / 1e6:.0f} MB", file=sys.stderr)
    levels = levels_of(roomcut, truths) if any(truths.iterdir()) else set()
    for name, folder in folders.items():
        if levels - ({"structure"} if name != ROOMCUT else set()):  # the peers label no structure
            results[name].scores = pooled(roomcut, folder, truths, "--no-points")
    return results


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def sizes(text: str) -> list[int]:
    return [positive(size) for size in text.split(",")]


def report(args: argparse.Namespace, scratch: Path) -> None:
    field = methods(args.roomcut, args.peers, args.device)
    places = args.scans or [
        generate_rooms(args.roomcut, scratch / f"generated rooms of {points:,} points", args.rooms, points)
        for points in args.points
    ]
    for place, scans in [(place, find_scans(args.roomcut, place)) for place in places]:
        with tempfile.TemporaryDirectory() as labels:
            results = compare(args.roomcut, scans, field, args.repeats, Path(labels))
        print(f"\n{place.name} (scans: {len(scans)}, runs of each: {args.repeats})")
        print("", tables.table(results), "", tables.targets(results), sep="\n", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", nargs="*", type=Path, help="PLY files, or folders of them")
    parser.add_argument("--roomcut", type=Path, required=True, help="the program")
    parser.add_argument("--peers", type=Path, required=True, help="the build folder of bench/peers")
    parser.add_argument("--device", default="cpu", help="roomcut's device (default: %(default)s)")
    parser.add_argument("--repeats", type=positive, default=3, help="runs a scan (default: %(default)s)")
    parser.add_argument("--rooms", type=positive, default=2, help="of each size (default: %(default)s)")
    parser.add_argument(
        "--points",
        type=sizes,
        default=[2_000_000, 11_000_000],
        help="those sizes, with commas (default: 2M and 11M)",
    )
    args = parser.parse_args()
    return in_scratch(lambda scratch: report(args, scratch))


if __name__ == "__main__":
    sys.exit(main())
