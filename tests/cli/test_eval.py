"""Each score of `roomcut eval`, against a case worked out here or against another implementation."""

import json
from pathlib import Path

import numpy as np
import pytest
from clouds import records, write_ply
from PIL import Image
from scipy import ndimage, spatial, stats
from sklearn import metrics


@pytest.fixture
def score(roomcut):
    """Takes a prediction and a truth for each scene, and gives the pooled scores without their level."""

    def run(*scenes, options=()):
        for side, name in enumerate(("found", "true")):
            Path(name).mkdir(exist_ok=True)
            for number, scene in enumerate(scenes):
                np.save(f"{name}/{number}.npy", scene[side])
        scores = json.loads(roomcut("eval", "found", "true", "--json", *options).stdout)["scores"]
        return {name.split(".")[1]: value for name, value in scores.items()}

    return run


def runs(*pairs):
    """From (label, length) pairs."""
    return np.repeat(*zip(*pairs, strict=True))


def noisy_scene(random, size=60):
    truth = random.integers(0, 6, size)
    return np.where(
        random.random(size) < random.random() ** 0.3, 7 * (5 - truth), random.integers(0, 9, size)
    ), truth


def blobs(random, count, shape=(23, 31)):
    seeds = random.random((count, 2)) * shape
    return spatial.KDTree(seeds).query(np.indices(shape).transpose(1, 2, 0))[1] + 2


def assert_has(scores, **expected):
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_the_graph_papers_scores_on_a_case_worked_by_hand(score):
    # True 1 is found, 2 is cut in three, 3 and 4 are fused, and 5 has exactly 80% in its segment.
    truth = runs((1, 10), (2, 12), (3, 5), (4, 5), (5, 10))
    found = runs((1, 9), (2, 5), (3, 4), (4, 4), (5, 10), (6, 8), (0, 2))
    scores = score((found, truth))
    assert_has(scores, precision_80=100 / 6, recall_80=20, f1_80=200 / 11, under=100 / 6, unlabelled=200 / 42)
    # Segment 2 has only 80% of its points in true 2, so the pieces inside it make up just two thirds.
    assert scores["over"] == 0
    found[9] = 1
    assert_has(score((found, truth)), over=20, f1_50=400 / 11, cover=100 * (1 + 1 / 3 + 0.5 + 0.5 + 0.8) / 5)


def test_any_numbering_of_the_true_segments_is_perfect(score):
    scores = score(([9, 9, 2**62, 4], [1, 1, 2, 3]))
    assert_has(scores, f1_50=100, f1_80=100, cover=100, ap=100, over=0, under=0, pri=1, vi=0, gce=0)


def test_matches_equal_those_from_sets_of_points(score):
    random = np.random.default_rng(1)
    for _ in range(20):
        scenes, best, counted = [noisy_scene(random), noisy_scene(random)], [], 0
        for found, truth in scenes:
            known = set(np.flatnonzero(truth))
            segments = [set(np.flatnonzero(found == i)) for i in set(found) - {0}]
            segments = [points & known for points in segments if len(points & known) > len(points - known)]
            counted += len(segments)
            for points in (set(np.flatnonzero(truth == i)) for i in set(truth) - {0}):
                best.append(max((len(points & s) / len(points | s) for s in segments), default=0))
        hits = sum(iou > 0.5 for iou in best)
        assert_has(
            score(*scenes),
            f1_50=200 * hits / (counted + len(best)),
            recall_50=100 * hits / len(best),
            cover=100 * np.mean(best),
        )


def test_agreement_equals_scikit_learns_and_the_definition_of_gce(score):
    random = np.random.default_rng(3)
    scenes = [noisy_scene(random) for _ in range(5)]
    each = []
    for found, truth in scenes:
        a, b = found[truth != 0], truth[truth != 0]
        entropies = sum(stats.entropy(np.bincount(x)) for x in (a, b))
        same_a, same_b = a[:, None] == a, b[:, None] == b
        errors = [((x & ~y).sum(1) / x.sum(1)).mean() for x, y in [(same_a, same_b), (same_b, same_a)]]
        each.append(
            [
                metrics.rand_score(a, b),
                (entropies - 2 * metrics.mutual_info_score(a, b)) / np.log(2),
                min(errors),
            ]
        )
    assert_has(score(*scenes), **dict(zip(("pri", "vi", "gce"), np.mean(each, axis=0), strict=True)))


@pytest.mark.parametrize("by_confidence", [False, True])
def test_average_precision_equals_scikit_learns_times_the_recall(score, by_confidence):
    random = np.random.default_rng(4)
    scenes, ranks, ious = [], [], []
    for _ in range(3):
        # Each true segment has 40 points, of which one predicted segment takes the first few.
        sizes, confidence = random.integers(5, 41, 20), random.integers(0, 8, 20) / 10
        truth = np.repeat(np.arange(1, 21), 40)
        found = truth * (np.arange(800) % 40 < sizes[truth - 1])
        scenes.append((records(object=found, sure=confidence[truth - 1]), truth))
        ranks += list(confidence if by_confidence else sizes)
        ious += list(100 * sizes / 40)

    def ap(overlap):
        hits = np.array(ious) > overlap
        return 100 * metrics.average_precision_score(hits, ranks) * hits.mean() if hits.any() else 0

    scores = score(*scenes, options=["--confidence-field", "sure"] * by_confidence)
    assert_has(scores, ap_25=ap(25), ap_50=ap(50), ap=np.mean([ap(overlap) for overlap in range(50, 100, 5)]))


def test_a_true_segment_is_detected_only_once(score):
    assert_has(score((runs((1, 5), (2, 4), (3, 3)), runs((1, 9), (2, 3)))), ap_25=100 * (1 + 2 / 3) / 2)


def test_structure_is_pooled_without_unscored_points(score):
    scores = score(([1, 1, 1, 3], [1, 1, 255, 3]), ([0, 3, 1], [1, 0, 0]), options=["--level", "structure"])
    assert scores == {"floor": 50, "wall": 50}


def test_boundary_displacement_equals_scipys(score):
    def boundary(image):
        return (np.diff(image, axis=0, append=image[-1:]) != 0) | (
            np.diff(image, axis=1, append=image[:, -1:]) != 0
        )

    random = np.random.default_rng(5)
    for count in (2, 3, 9):
        scene = blobs(random, count), blobs(random, 4)
        a, b = map(boundary, scene)
        distances = ndimage.distance_transform_edt(~b)[a].mean(), ndimage.distance_transform_edt(~a)[b].mean()
        assert_has(score(scene), bde=np.mean(distances))


def test_a_floor_mask_whose_truth_has_a_gap_along_its_border(roomcut):
    for name, rows in {"true": [(0, 8), (128, 4), (255, 8)], "found": [(0, 15), (255, 5)]}.items():
        Image.fromarray(np.tile(runs(*rows)[:, None], 7).astype(np.uint8)).save(f"{name}.png")
    scores = json.loads(roomcut("eval", "found.png", "true.png", "--json").stdout)["scores"]
    scores = {name.removeprefix("floor."): value for name, value in scores.items()}
    pri = metrics.rand_score(runs((0, 77), (1, 35)), runs((0, 56), (1, 56)))
    assert_has(scores, iou=62.5, precision=100, recall=62.5, accuracy=100 * 13 / 16, bde=5, pri=pri)


def test_finding_no_floor_is_measured_from_the_images_frame(score):
    truth = np.zeros((3, 3), np.uint8)
    truth[2] = 255
    # The true boundary is the middle row: 1 of its 3 pixels is off the frame, and 6 of the frame's 8 off it.
    assert_has(score((0 * truth, truth)), iou=0, bde=(1 / 3 + 6 / 8) / 2)


def test_several_truths_are_averaged(roomcut):
    for name, labels in {"found": [1, 1, 2, 2], "one": [1, 1, 2, 2], "other": [1, 1, 1, 2]}.items():
        np.save(name, labels)
    scores = json.loads(roomcut("eval", "found.npy", "one.npy", "other.npy", "--json").stdout)["scores"]
    assert scores["object.pri"] == pytest.approx((1 + 3 / 6) / 2)


@pytest.mark.parametrize("kept_thirds", [2, 3])
def test_superpoints_purity_and_boundaries_equal_those_from_scipys_neighbours(roomcut, kept_thirds):
    random = np.random.default_rng(6)
    xyz = random.random((3000, 3)) ** 3
    found, truth = (
        spatial.KDTree(xyz[start : start + count]).query(xyz)[1] for start, count in [(0, 40), (50, 6)]
    )
    truth = truth.astype(np.int32) + 1
    # Parts that leave points out have other neighbours than the objects.
    levels = {"object": truth, "part": truth * (np.arange(len(xyz), dtype=np.int32) % 3 < kept_thirds)}
    write_ply("scan.ply", **dict(zip("xyz", xyz.T, strict=True)), **levels)
    np.savez("found.npz", superpoint=found, edges=np.zeros((4, 2)))
    scores = json.loads(roomcut("eval", "found.npz", "scan.ply", "--json").stdout)["scores"]
    assert scores["object.superpoints"] == 40
    assert scores["object.purity"] == pytest.approx(
        metrics.cluster.contingency_matrix(found, truth).max(1).sum() / 30
    )
    for level, ids in levels.items():
        near = spatial.KDTree(xyz[ids != 0]).query(xyz[ids != 0], 6)[1]
        a, b = ((labels[near] != labels[:, None]).any(1) for labels in (found[ids != 0], ids[ids != 0]))
        assert scores[f"{level}.boundary_recall"] == pytest.approx(100 * a[near].any(1)[b].mean())
        assert scores[f"{level}.boundary_precision"] == pytest.approx(100 * b[near].any(1)[a].mean())


def test_superpixels_find_a_boundary_within_one_pixel(score):
    found, truth = (
        np.tile(runs(*columns), (4, 1)) for columns in ([(0, 2), (1, 4), (2, 4)], [(2, 7), (3, 3)])
    )
    assert_has(
        score((found, truth), options=["--superpoints"]),
        purity=90,
        boundary_recall=100,
        boundary_precision=50,
    )


def test_boxes_are_extracted_at_an_iou_of_0_7(roomcut):
    # Three bars of 2 x 1 x 1 m at an angle, of which the first 1.8, 1.2 and 2 m are found.
    bar = np.indices((21, 11, 11)).reshape(3, -1).T / 10
    xyz = np.vstack([bar + np.array([0, 3 * i, 0]) for i in range(3)]) @ [
        [0.8, 0.6, 0],
        [-0.6, 0.8, 0],
        [0, 0, 1],
    ]
    truth = np.repeat([1, 2, 3], len(bar))
    write_ply("scan.ply", **dict(zip("xyz", xyz.T, strict=True)))
    np.savez("scan.truth.npz", part=truth)
    np.save(
        "found.npy", np.where(np.tile(bar[:, 0], 3) <= np.array([1.8, 1.2, 2])[truth - 1], truth, truth + 3)
    )
    scores = json.loads(roomcut("eval", "found.npy", "scan.truth.npz", "--json").stdout)["scores"]
    boxes = [scores[f"part.box_{name}"] for name in ("extraction", "error", "iou")]
    assert boxes == pytest.approx([200 / 3, 60, 95], abs=0.5)
    assert "box" not in roomcut("eval", "found.npy", "scan.truth.npz", "--no-points").stdout


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("options", [[], ["--superpoints"]])
def test_levels_that_share_segments_score_as_each_does_alone(roomcut, shuffled, options):
    random = np.random.default_rng(3)
    whole = np.repeat(np.arange(1, 9), 400)
    xyz = random.random((len(whole), 3)) + np.outer(whole, [1, 0, 0])
    # Objects 1 to 3 are one part each, 4 has lost points, and the rest are cut in two.
    part = np.where(whole > 4, whole + 10 * (xyz[:, 1] > 0.5), whole)
    part[(whole == 4) & (xyz[:, 1] > 0.6)] = 30
    order = random.permutation(len(whole)) if shuffled else slice(None)
    seen = xyz[:, 2] < 0.9
    write_ply("scan.ply", **dict(zip("xyz", xyz[order].T, strict=True)))
    np.savez("scan.truth.npz", object=whole[order], part=part[order])
    np.savez("found.npz", object=(whole * seen)[order], part=(np.where(part == 30, 4, part) * seen)[order])

    def scores(*more):
        return json.loads(roomcut("eval", "found.npz", "scan.truth.npz", "--json", *options, *more).stdout)[
            "scores"
        ]

    together = scores()
    assert together == scores("--level", "object") | scores("--level", "part")
    assert options or together["part.box_extraction"] == pytest.approx(100 * 11 / 13)


def write_graph(name, centres, edges):
    nodes = [{"id": key, "box": {"center": [x, 0, 0], "size": [1, 1, 1]}} for key, x in centres.items()]
    edges = [dict(zip(("source", "relation", "target"), edge.split(), strict=True)) for edge in edges]
    Path(name).write_text(json.dumps({"nodes": nodes, "edges": edges}))


def test_a_triplet_needs_both_boxes_and_its_relation(roomcut):
    write_graph(
        "true.json",
        {"a": 0, "b": 2, "c": 4},
        ["a supports b", "a touches b", "a left_front_of b", "b near c"],
    )
    # Unit cubes 0.15 apart have an IoU of 0.74, and 0.2 apart of 0.67.
    write_graph(
        "found.json",
        {"c": 4.2, "b": 2.15, "a": 0},
        ["b supports a", "b touches a", "b right_back_of a", "b near c", "a near b"],
    )
    scores = json.loads(roomcut("eval", "found.json", "true.json", "--json").stdout)["scores"]
    recalls = {"triplet": 50, "node": 200 / 3, "touches": 100, "near": 0, "supports": 0, "direction": 100}
    assert scores == pytest.approx(
        {f"graph.{name}_recall": value for name, value in recalls.items()} | {"graph.triplet_precision": 40}
    )


def test_roomcuts_own_graph_is_scored_against_that_of_the_true_labels(roomcut, generated):
    roomcut("graph", "room.ply", "-o", "found.json")
    roomcut("graph", "room.ply", "--labels", generated / "truth.npy", "-o", "true.json")
    found, same = (
        json.loads(roomcut("eval", name, "true.json", "--json").stdout)["scores"]
        for name in ("found.json", "true.json")
    )
    assert set(same.values()) == {100}
    assert 0 < found["graph.triplet_recall"] < 100
