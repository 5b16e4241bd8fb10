"""Scans as people have them: in any unit, any way up, far away, dirty, stacked, or from one station."""

import json
from pathlib import Path

import numpy as np
import pytest
from plyfile import PlyData


@pytest.fixture(scope="module")
def room(generated):
    vertices = PlyData.read(generated / "room.ply")["vertex"]
    return np.column_stack([vertices[axis] for axis in "xyz"]).astype(float)


@pytest.fixture(scope="module")
def truth(generated):
    return np.load(generated / "truth.npy")["structure"]


@pytest.fixture
def segment(roomcut):
    def run(points, *options):
        np.save("scan.npy", points)
        roomcut("segment", "scan.npy", "-o", "labels.npy", "--report", "report.json", *options)
        return np.load("labels.npy"), json.loads(Path("report.json").read_text())["scans"][0]

    return run


def ious(found, truth):
    return np.array(
        [100 * ((found == s) & (truth == s)).sum() / ((found == s) | (truth == s)).sum() for s in (1, 2, 3)]
    )


def turned(points, axis, degrees):
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix[np.ix_([a, b], [a, b])] = [[cos, -sin], [sin, cos]]
    return points @ matrix.T


def beside(points, *offsets):
    return np.vstack(
        [points, *(points + np.multiply(offset, np.ptp(points, axis=0) + 0.25) for offset in offsets)]
    )


RANDOM = np.random.default_rng(1)
COPIES = {
    "millimetres": (lambda p: p * 1000, "mm", "z"),
    "centimetres": (lambda p: p * 100, "cm", "z"),
    "feet": (lambda p: p / 0.3048, "ft", "z"),
    "inches": (lambda p: p / 0.0254, "in", "z"),
    "y up": (lambda p: turned(p, 0, -90), "m", "y"),
    "a phone's": (lambda p: turned(turned(p, 2, 70), 0, -90) * 1000, "mm", "y"),
    "upside down": (lambda p: turned(p, 1, 180), "m", "-z"),
    "tilted": (lambda p: turned(turned(p, 2, 33), 0, 10), "m", "z"),
    "on a map": (lambda p: np.add(p, [691232.1, 5334569.7, 412.3]), "m", "z"),
    "doubled": (lambda p: np.vstack([p, p]), "m", "z"),
    "invalid": (lambda p: np.vstack([p, np.resize([np.nan, 0, 0, 1, np.inf, 2], (30_000, 3))]), "m", "z"),
    "strays": (lambda p: np.vstack([p, RANDOM.normal(0, 5000, (1000, 3))]), "m", "z"),
    "many strays": (lambda p: np.vstack([p, RANDOM.uniform(1000, 3000, (60_000, 3))]), "m", "z"),
    "beside a raised room": (lambda p: beside(p, (1, 0, 0.17)), "m", "z"),
    "in a row": (lambda p: beside(p, (1, 0, 0), (-1, 0, 0), (0, 1, 0)), "m", "z"),
    "in a building": (lambda p: turned(beside(p, (0, 0, 1), (0, 0, -1)), 0, -90) * 100, "cm", "y"),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_scores_like_the_clean_room_with_no_option(segment, room, truth, name):
    change, unit, up = COPIES[name]
    clean = ious(segment(room)[0]["structure"], truth)
    labels, report = segment(change(room))
    assert clean.min() > 80
    assert ious(labels["structure"][: len(room)], truth) == pytest.approx(clean, abs=4)
    assert (report["unit"], report["up_axis"]) == (unit, up)
    assert report["unit_source"] == report["up_axis_source"] == "measured"


def test_the_reported_vertical_is_the_tilted_rooms(segment, room):
    _, report = segment(turned(room, 0, 10))
    assert report["up"] == pytest.approx(turned(np.array([0, 0, 1]), 0, 10), abs=0.005)


def test_each_storey_has_its_own_floor_and_ceiling(segment, room):
    labels, report = segment(beside(room, (0, 0, 1), (0, 0, 2)))
    assert (report["counts"]["floors"], report["counts"]["ceilings"], len(report["storeys"])) == (3, 3, 3)
    storeys = [set(part) - {0} for part in labels["object"].reshape(3, -1)]
    assert sum(map(len, storeys)) == len(set.union(*storeys))


def test_the_ceilings_of_rooms_on_steps_are_not_tables_in_feet(segment):
    def box(low, high):
        grid = (
            np.mgrid[tuple(slice(a, b + 0.01, 0.05) for a, b in zip(low, high, strict=True))].reshape(3, -1).T
        )
        return grid[(np.isclose(grid, low) | np.isclose(grid, high)).any(axis=1)]

    shell = box((0, 0, 0), (4, 4, 2.6))
    cabinets = [box((x, y, 0), (x + 0.6, y + 0.6, 1)) for x in (0.5, 2.5) for y in (0.5, 2.5)]
    room = np.vstack([shell[(shell[:, 2] < 2.59) | (shell[:, 1] < 0.8)], *cabinets])
    _, report = segment(np.vstack([room + np.multiply([4.2, 0, 0.6], step) for step in range(3)]))
    assert (report["unit"], report["up_axis"]) == ("m", "z")


def test_options_override_what_is_measured(roomcut, segment, room):
    labels, report = segment(room, "--unit", "ft", "--up", "-z")
    assert [report[key] for key in ("unit", "up_axis", "unit_source", "up_axis_source")] == [
        "ft",
        "-z",
        "given",
        "given",
    ]
    assert room[labels["structure"] == 1, 2].min() > 2
    info = json.loads(roomcut("info", "scan.npy", "--json", "--up", "x").stdout)
    assert (info["up_axis"], info["up_axis_source"]) == ("x", "given")


@pytest.mark.parametrize("scale", [1, 1000])
def test_a_lone_thing_is_cut_but_settles_neither_unit_nor_up(segment, scale):
    sheet = np.random.default_rng(2).random((10_000, 3))
    chair = np.vstack([sheet * [0.45, 0.45, 0] + [0, 0, 0.45], sheet * [0, 0.45, 0.9]])
    labels, report = segment(chair * scale)
    assert [report[key] for key in ("unit", "up_axis", "unit_source", "up_axis_source")] == [
        "m",
        "z",
        "assumed",
        "assumed",
    ]
    assert (labels["part"] != 0).mean() > 0.98
    assert labels["part"].max() < 6


def station_scan():
    """Rings 1.5 degrees apart, from near one end of a hall of 12 x 5 x 3 m. Also each point's structure."""
    yaw, pitch = np.radians(np.mgrid[0:360:0.7, -60:90:1.5]).reshape(2, -1)
    rays = np.column_stack([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)]) + 1e-9
    reach = np.where(rays > 0, [10, 3, 1.5], [-2, -2, -1.5]) / rays
    points = rays * (reach.min(axis=1) + np.random.default_rng(3).normal(0, 0.003, len(rays)))[:, None]
    return points, np.where(reach.argmin(axis=1) < 2, 3, np.where(rays[:, 2] > 0, 2, 1))


def test_a_single_station_scan_is_whole_far_from_the_scanner(segment):
    points, truth = station_scan()
    labels, report = segment(points)
    far = np.linalg.norm(points, axis=1) > 5
    assert ious(labels["structure"][far], truth[far]).min() > 75
    assert [report["counts"][key] for key in ("floors", "ceilings", "walls")] == [1, 1, 4]


def test_ranges_leave_out_the_tripod_and_far_returns(roomcut, segment):
    points, _ = station_scan()
    points = np.vstack([points, np.random.default_rng(4).normal(0, 0.1, (3000, 3))])
    labels, _ = segment(points, "--min-range", 0.8, "--max-range", 4)
    ranges = np.linalg.norm(points, axis=1)
    kept = (ranges > 0.8) & (ranges < 4)
    assert not labels["object"][~kept].any()
    assert (labels["object"][kept] != 0).mean() > 0.99

    np.save("scan.npy", points + 1000)
    assert (
        "within the range"
        in roomcut("segment", "scan.npy", "-o", "far.npy", "--max-range", 4, status=1).stderr
    )


def test_map_coordinates_that_floats_have_ruined_are_named(roomcut, room):
    np.save("scan.npy", np.add(room, [691232, 5334569, 0]).astype(np.float32))
    assert "32-bit" in roomcut("segment", "scan.npy", "-o", "labels.npy").stderr
