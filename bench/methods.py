"""The programs that are compared, each with the sizes that suit a scan."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from processes import Command

ROOMCUT = "roomcut"
ON_THREADS = {1: "roomcut --threads 1", 2: "roomcut --threads 2"}
LCCP = "PCL supervoxels + LCCP"
PCL_PLANES = "PCL planes + clusters"
OPEN3D = "Open3D planes + DBSCAN"
OPEN3D_PROGRAM = Path(__file__).parent / "peers/open3d_planes.py"

# The speed target is set against LCCP at these sizes, which need a room scanned about this densely.
DENSE_SIZES = {"voxel_m": 0.01, "seed_m": 0.07}
DENSE_POINTS, DENSE_SPACING_M = 1_000_000, 0.015
# LCCP's best sizes for whole objects. On a dense scan it is several times as fast with them.
COARSE_VOXEL_M = 0.06


@dataclass(frozen=True)
class Scan:
    path: Path
    points: int
    spacing_m: float

    @property
    def dense(self) -> bool:
        return self.points >= DENSE_POINTS and self.spacing_m <= DENSE_SPACING_M

    @property
    def reach_m(self) -> float:
        """The finest grid, or the shortest gap, that leaves the scan's surfaces connected."""
        return 2 * self.spacing_m


Method = Callable[[Scan, Path], Command]
Setting = dict[str, float]  # in the order of a peer's arguments


def lccp_setting(voxel_m: float) -> Setting:
    """A good one for real rooms. Merging small segments matters most, as f1_50 counts every crumb."""
    return {"voxel_m": voxel_m, "seed_m": 0.05 + 2.5 * voxel_m, "min_supervoxels": 10, "concavity_deg": 15}


def planes_setting(reach_m: float) -> Setting:
    """Likewise for both plane recipes."""
    return {
        "min_voxels": 150,
        "plane_share": 0.05,
        "gap_m": max(0.06, reach_m),
        "plane_m": 0.05,
        "voxel_m": 0.03,
    }


def methods(roomcut: Path, peers: Path, device: str) -> dict[str, Method]:
    """Each gives the command that labels a scan into a .npy file."""

    def lccp(scan: Scan, out: Path) -> Command:
        setting = lccp_setting(scan.reach_m) | (DENSE_SIZES if scan.dense else {})
        return [peers / "pcl_lccp", scan.path, out, *setting.values()]

    def coarse_lccp(scan: Scan, out: Path) -> Command:
        return [peers / "pcl_lccp", scan.path, out, *lccp_setting(max(COARSE_VOXEL_M, scan.reach_m)).values()]

    def planes(*program: str | Path) -> Method:
        return lambda scan, out: [*program, scan.path, out, *planes_setting(scan.reach_m).values()]

    def ours(*options: str | int) -> Method:
        return lambda scan, out: [roomcut, "segment", scan.path, "-o", out, "--quiet", *options]

    return {
        ROOMCUT: ours("--device", device),
        **{name: ours("--device", "cpu", "--threads", threads) for threads, name in ON_THREADS.items()},
        LCCP: lccp,
        f"{LCCP}, coarse": coarse_lccp,
        PCL_PLANES: planes(peers / "pcl_planes"),
        OPEN3D: planes(sys.executable, OPEN3D_PROGRAM),
    }
