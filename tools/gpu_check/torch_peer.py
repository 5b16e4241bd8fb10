"""Times the first stages, which are all that PyTorch has, from pinned memory to pinned memory."""

import torch
from peer_timing import FOCAL_PX, HEIGHT, VOXEL_M, WIDTH, median_seconds, parse_call


def voxel_of_each_point(coordinates: torch.Tensor) -> torch.Tensor:
    points = coordinates.view(-1, 3)
    cells = ((points - points.amin(0)) / VOXEL_M).long()
    keys, voxel = torch.unique(cells[:, 0] << 42 | cells[:, 1] << 21 | cells[:, 2], return_inverse=True)
    points.new_zeros(len(keys), 3).index_add_(0, voxel, points)
    numbers: torch.Tensor = voxel.int()
    return numbers


def normal_of_each_pixel(millimetres: torch.Tensor) -> torch.Tensor:
    z = millimetres.view(HEIGHT, WIDTH) / 1000
    x, y = ((torch.arange(size, device=z.device) - size / 2) / FOCAL_PX for size in (WIDTH, HEIGHT))
    points = torch.stack([x * z, y[:, None] * z, z], dim=-1)
    down, right = torch.gradient(points, dim=(0, 1))
    return torch.nn.functional.normalize(torch.cross(down, right, dim=-1), dim=-1)


def main() -> None:
    options = parse_call(__doc__)
    is_frame = options.work == "frame"
    stage = normal_of_each_pixel if is_frame else voxel_of_each_point
    given = torch.frombuffer(
        bytearray(options.sample.read_bytes()), dtype=torch.int16 if is_frame else torch.float32
    )
    result = stage(given.to(options.device)).cpu()
    if options.device != "cpu":
        given, result = given.pin_memory(), result.pin_memory()
    # The copy into the result waits.
    seconds = median_seconds(lambda: result.copy_(stage(given.to(options.device, non_blocking=True))))
    print(f"{seconds} s for its {'normals' if is_frame else 'voxels'} alone")


if __name__ == "__main__":
    main()
