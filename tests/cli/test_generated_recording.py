"""`roomcut generate -o DIR/`, read by Pillow and NumPy, and then by `roomcut rgbd`."""

import json

import numpy as np
import pytest
from PIL import Image

FLOOR = 1


def test_depth_poses_and_truth_agree_and_roomcut_reads_them(roomcut, tmp_path):
    walk = tmp_path / "walk"
    roomcut("generate", "-o", f"{walk}/", "--frames", 2)
    fx, _, _, _, fy, _, cx, cy, _ = json.loads((walk / "camera.json").read_text())["intrinsic_matrix"]
    _, *eye, qx, qy, qz, qw = np.loadtxt(walk / "groundtruth.txt")[-1]
    z = np.array(Image.open(walk / "depth_000001.png")) / 5000
    rows, columns = np.indices(z.shape)
    points = np.dstack([(columns - cx) * z / fx, (rows - cy) * z / fy, z])
    axis = np.array([qx, qy, qz])
    world = eye + points + 2 * np.cross(axis, np.cross(axis, points) + qw * points)

    floor = (np.load(walk / "truth_000001.npy")["structure"] == FLOOR) & (z > 0)
    assert floor.mean() > 0.05
    assert np.percentile(abs(world[floor][:, 2]), 90) < 0.02

    labels = tmp_path / "labels"
    roomcut("rgbd", walk, "--poses", walk / "groundtruth.txt", "-o", f"{labels}/")
    found = np.load(labels / "depth_000001.npy")["structure"] == FLOOR
    assert (found & floor).sum() / (found | floor).sum() > 0.85
    scored = json.loads(roomcut("eval", labels, walk, "--json", "--each", "--level", "structure").stdout)
    assert [one["scene"] for one in scored["each"]] == ["000000", "000001"]
    true_floor = np.load(walk / "truth_000001.npy")["structure"] == FLOOR
    iou = 100 * (found & true_floor).sum() / (found | true_floor).sum()
    assert scored["each"][1]["scores"]["structure.floor"] == pytest.approx(iou)


def test_a_folder_that_holds_files_is_left_alone(roomcut, snapshot):
    before = snapshot()
    assert "not empty" in roomcut("generate", "-o", "./", status=2).stderr
    assert snapshot() == before
