"""Times Open3D's tensor API, from host memory to host memory: its first stages, and then its segments.

Voxels, normals and the maps of a frame run on the GPU. `segment_plane` and `cluster_dbscan` take a
cloud there too, but copy it and run on the CPU.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import open3d as o3d
from peer_timing import FOCAL_PX, HEIGHT, VOXEL_M, WIDTH, median_seconds, parse_call

NORMAL_NEIGHBOURS, NORMAL_RADIUS_M = 30, 3 * VOXEL_M
PLANES, PLANE_M, RANSAC_ITERATIONS = 6, 0.02, 500
GAP_M, CORE_NEIGHBOURS = 2.5 * VOXEL_M, 5
FARTHEST_M = 64


def voxels_of(points: o3d.core.Tensor, device: o3d.core.Device) -> o3d.t.geometry.PointCloud:
    return o3d.t.geometry.PointCloud(points.to(device)).voxel_down_sample(VOXEL_M)


def normal_of_each_voxel(points: o3d.core.Tensor, device: o3d.core.Device) -> o3d.core.Tensor:
    voxels = voxels_of(points, device)
    voxels.estimate_normals(NORMAL_NEIGHBOURS, NORMAL_RADIUS_M)
    return voxels.point.normals.cpu()


def cluster_of_each_voxel(points: o3d.core.Tensor, device: o3d.core.Device) -> o3d.core.Tensor:
    """Of those that are left once the room's planes are taken out."""
    voxels = voxels_of(points, device)
    for _ in range(PLANES):
        _, inliers = voxels.segment_plane(PLANE_M, 3, RANSAC_ITERATIONS)
        voxels = voxels.select_by_index(inliers, invert=True)
    return voxels.cluster_dbscan(GAP_M, CORE_NEIGHBOURS).cpu()


def normal_of_each_pixel(millimetres: o3d.core.Tensor, device: o3d.core.Device) -> o3d.core.Tensor:
    camera = o3d.core.Tensor([[FOCAL_PX, 0, WIDTH / 2], [0, FOCAL_PX, HEIGHT / 2], [0, 0, 1]])
    depth = o3d.t.geometry.Image(millimetres.to(device)).clip_transform(1000, 0, FARTHEST_M)
    return depth.create_vertex_map(camera).create_normal_map().as_tensor().cpu()


def main() -> None:
    call = parse_call(__doc__)
    if call.device != "cpu" and not o3d.core.cuda.is_available():
        print("this Open3D has no CUDA")
        return
    device = o3d.core.Device(f"{call.device.upper()}:0")
    stages: dict[str, Callable[..., object]]
    if call.work == "frame":
        given = o3d.core.Tensor(np.fromfile(call.sample, np.uint16).reshape(HEIGHT, WIDTH))
        stages = {"its normals alone": normal_of_each_pixel}
    else:
        given = o3d.core.Tensor(np.fromfile(call.sample, np.float32).reshape(-1, 3))
        stages = {
            "its voxels and their normals alone": normal_of_each_voxel,
            "its voxels, then planes and clusters on the CPU": cluster_of_each_voxel,
        }
    for title, stage in stages.items():
        print(f"{median_seconds(partial(stage, given, device))} s for {title}")


if __name__ == "__main__":
    main()
