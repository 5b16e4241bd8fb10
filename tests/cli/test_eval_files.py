"""The files that `roomcut eval` reads and writes, and how it pairs them."""

import csv
import json
import os
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from clouds import records, write_ply
from PIL import Image

TRUTH = np.repeat([1, 2, 3, 0], 6)
FOUND = np.repeat([4, 5, 0, 6], [6, 10, 2, 6])
XYZ = dict(zip("xyz", np.random.default_rng(0).random((3, 24)), strict=True))


@pytest.fixture
def score(roomcut):
    return lambda *arguments: json.loads(roomcut("eval", *arguments, "--json").stdout)["scores"]


def image(name, values, dtype=np.uint8):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.reshape(values, (4, 6, *np.shape(values)[1:])).astype(dtype)).save(name)


def palette_image(name):
    picture = Image.fromarray(FOUND.reshape(4, 6).astype(np.uint8))
    picture.putpalette([0, 0, 0, *range(1, 40)])
    picture.save(name)


WRITERS = {
    "int8.npy": lambda name: np.save(name, FOUND.astype(np.int8)),
    "big_endian.npy": lambda name: np.save(name, FOUND.astype(">u4")),
    "floats.npy": lambda name: np.save(name, FOUND.astype(np.float32)[:, None]),
    "fortran.npy": lambda name: np.save(name, np.asfortranarray(FOUND.reshape(4, 6))),
    "fields.npy": lambda name: np.save(name, records(weight=0.5 * TRUTH, Object=FOUND)),
    "dbscan.npy": lambda name: np.save(name, np.where(FOUND == 0, -1, FOUND - 4)),
    "stored.npz": lambda name: np.savez(name, FOUND),
    "packed.npz": lambda name: np.savez_compressed(name, names=["a"], object=FOUND),
    "grey.PNG": lambda name: image(name, FOUND),
    "deep.png": lambda name: image(name, 9000 * FOUND, np.uint16),
    "colours.png": lambda name: image(name, FOUND[:, None] * [0, 0, 40]),
    "palette.png": palette_image,
    "list.txt": lambda name: np.savetxt(name, FOUND),
    "titled.csv": lambda name: Path(name).write_text(
        "\ufeffsegment id\r\n" + "\r\n\r\n".join(map(str, FOUND))
    ),
    "pandas.csv": lambda name: Path(name).write_text(
        ",0\n" + "".join(f"{i},{v}\n" for i, v in enumerate(FOUND))
    ),
    "columns.csv": lambda name: Path(name).write_text(
        "Export of 4 May\n;;\nnote;Object;\n" + "".join(f'"a b";"{v}";\n' for v in FOUND) + ";;\n"
    ),
    "frame.csv": lambda name: Path(name).write_text(
        ",score,label,class\n" + "".join(f"{i},0.5,{v},chair\n" for i, v in enumerate(FOUND))
    ),
    "named.csv": lambda name: Path(name).write_text(
        ",inferred,label\n" + "".join(f'"a,{i}",1,{v}\n' for i, v in enumerate(FOUND))
    ),
    "inferred.csv": lambda name: Path(name).write_text(
        "inferred,label\n" + "".join(f"1,{v}\n" for v in FOUND)
    ),
    "ended.txt": lambda name: np.savetxt(name, FOUND, footer="the end"),
    "columns.txt": lambda name: np.savetxt(name, np.column_stack([0 * FOUND, FOUND]), header="size label"),
    "table.csv": lambda name: np.savetxt(
        name, np.column_stack([*XYZ.values(), FOUND]), delimiter=";", header="X;Y;Z;Label", comments=""
    ),
    "pcl.ply": lambda name: write_ply(name, **XYZ, label=FOUND.astype(np.uint32)),
    "cloudcompare.ply": lambda name: write_ply(name, **XYZ, scalar_Object=FOUND.astype(np.float32)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_way_to_save_labels_gives_the_same_scores(score, name):
    WRITERS[name](name)
    np.save("truth.npy", TRUTH)
    assert score(name, "truth.npy", "--metrics", "f1_50,cover") == pytest.approx(
        {"object.f1_50": 80, "object.cover": 100 * (1 + 0.6 + 1 / 3) / 3}
    )


def test_one_colour_on_black_is_a_mask(score):
    image("found.png", (FOUND == 5)[:, None] * [0, 200, 0])
    image("truth.png", (TRUTH == 2)[:, None] * [128, 0, 0])
    assert score("found.png", "truth.png")["floor.iou"] == pytest.approx(60)


def test_options_name_the_fields_and_the_values_that_are_no_label(score):
    write_ply(
        "both.ply",
        **XYZ,
        mine=np.where(FOUND == 0, 99, FOUND - 4).astype("i4"),
        theirs=TRUTH.astype("i4") + 10,
    )
    fields = ["--field", "mine", "--truth-field", "part=theirs", "--metrics", "f1_50"]
    assert score("both.ply", "both.ply", *fields, "--unlabelled", "99", "--ignore", "-1,10") == {
        "part.f1_50": 80
    }
    assert score("both.ply", "both.ply", *fields, "--unlabelled", "none", "--ignore", "none") == {
        "part.f1_50": 75
    }


@pytest.mark.parametrize("extension", ["ply", "pcd", "las", "csv"])
def test_roomcuts_clouds_score_as_its_arrays_do(roomcut, score, generated, extension):
    roomcut("segment", "room.ply", "-o", "labels.npy", "-o", f"labels.{extension}")
    expected = score("labels.npy", generated / "truth.npy")
    assert expected["structure.floor"] > 80
    assert expected.items() < score(f"labels.{extension}", generated / "truth.npy").items()


def test_an_s3dis_folder_is_a_truth_and_so_is_an_output_made_from_it(roomcut, score):
    for area in (1, 2):
        room = Path(f"s3dis/Area_{area}/office_1/Annotations")
        room.mkdir(parents=True)
        plan = np.indices((30 * area, 30, 1)).reshape(3, -1).T / 10
        for name, height in [("floor_1", 0), ("ceiling_1", 2.6)]:
            np.savetxt(room / f"{name}.txt", np.hstack([plan + np.array([0, 0, height]), 0 * plan]), "%g")
        Path(f"out/Area_{area}").mkdir(parents=True)
        roomcut("segment", room.parent, "-o", f"out/Area_{area}/office_1.ply")
    assert score("out", "s3dis") == score("out", "out")
    assert score("out/Area_1/office_1.ply", "s3dis/Area_1/office_1")["object.f1_50"] == 100


def test_a_frames_truths_are_paired_by_name_among_its_other_files(score):
    for name, values in {"color": TRUTH, "depth": TRUTH, "object": TRUTH, "structure": TRUTH}.items():
        image(f"data/a_{name}.png", values)
    Path("data/camera.json").write_text("{}")
    image("out/a.png", FOUND)
    image("out/a.structure.png", np.minimum(TRUTH, 2))
    image("out/a.overlay.png", TRUTH)
    assert score("out", "data", "--metrics", "f1_50,floor,ceiling") == {
        "object.f1_50": 80,
        "structure.floor": 100,
        "structure.ceiling": 50,
    }
    image("masks/a_color.png", 255 * (FOUND == 5))
    assert score("masks", "data", "--metrics", "iou") == {"floor.iou": 0}


def test_structure_is_scored_against_a_floor_mask(score):
    image("truth.png", np.array([0, 255, 255, 128])[TRUTH])
    np.save("labels.npy", records(object=FOUND, structure=TRUTH).reshape(4, 6))
    assert score("labels.npy", "truth.png", "--metrics", "iou") == {"floor.iou": 50}


def test_a_missing_prediction_is_refused_unless_that_is_allowed(roomcut, score):
    Path("data").mkdir()
    for name in "ab":
        np.savez(f"data/{name}.truth.npz", object=TRUTH)
    np.save("data/a.npy", FOUND)
    assert "no prediction for 1 of the 2 truths" in roomcut("eval", "data", "data", status=1).stderr
    assert "left out" in roomcut("eval", "data", "data", "--partial").stderr
    assert (
        score("data", "data", "--partial")
        == score("data/a.npy", "data")
        == score("data/a.npy", "data/a.truth.npz")
    )


def test_the_table_the_csv_and_the_json_agree_and_names_stay_text(roomcut):
    names = ['=1+1,"x"', "b"]
    for side, values in [("found", [FOUND, TRUTH]), ("true", [TRUTH, TRUTH])]:
        Path(side).mkdir()
        for name, labels in zip(names, values, strict=True):
            np.save(f"{side}/{name}.npy", labels)
    table = roomcut(
        "eval", "found", "true", "--each", "--metrics", "f1_50", "-o", "s.csv", "-o", "s.json"
    ).stdout
    assert table.split() == ["object", "f1_50", names[0], "80.0", "b", "100.0", "(all)", "90.9"]
    rows = list(csv.reader(Path("s.csv").read_text().splitlines()))
    assert rows[:3] == [["scene", "object.f1_50"], ["'" + names[0], "80"], ["b", "100"]]
    stored = json.loads(Path("s.json").read_text())
    assert [one["scene"] for one in stored["each"]] == names
    assert stored["scores"] == {"object.f1_50": float(rows[3][1])}


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("short.npy truth.npy", 1, "has 23 labels but the truth 24"),
        ("turned.npy mask.png", 1, "has 4 x 6 labels but the truth 6 x 4"),
        ("halves.npy truth.npy", 1, "halves.npy: label 1 is 0.5"),
        ("ids.png mask.png", 1, "predicted mask holds 4"),
        ("ids.png a_structure.png", 1, "--level"),
        ("room.ply truth.npy", 1, "name one with --field"),
        ("truth.npy truth.npy --field a", 1, "has no field"),
        ("truth.npy truth.npy --scan room.ply", 1, "100,000 points"),
        ("truth.npy truth.npy --ignore 0,1,2,3", 1, "no point of the truth has a label"),
        ("shuffled.ply scan.ply", 1, "their points differ"),
        ("truth.npy absent", 1, "no such file"),
        ("graph.json truth.npy", 1, "against a graph"),
        ("graph.json graph.json", 1, "not a scene graph"),
        ("empty.json empty.json -o empty.json", 2, "empty.json"),
        ("truth.npy truth.npy --metrics f2", 2, "no score 'f2'"),
        ("truth.npy truth.npy --ignore x", 2, "not a whole number"),
        ("truth.npy truth.npy --field a --field b", 2, "object=NAME"),
        ("truth.npy truth.npy -o scores.txt", 2, ".csv or .json"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_cause(roomcut, arguments, status, words):
    for name, values in {
        "truth": TRUTH,
        "short": TRUTH[1:],
        "halves": TRUTH / 2,
        "turned": 0 * TRUTH.reshape(6, 4),
    }.items():
        np.save(name, values)
    for name, values in {"mask": 255 * (TRUTH == 1), "ids": FOUND, "a_structure": TRUTH}.items():
        image(f"{name}.png", values)
    write_ply("scan.ply", **XYZ, object=TRUTH.astype("i4"))
    write_ply(
        "shuffled.ply", **{axis: values[::-1] for axis, values in XYZ.items()}, object=TRUTH.astype("i4")
    )
    Path("graph.json").write_text('{"nodes": [{"id": 0}]}')
    Path("empty.json").write_text('{"nodes": [], "edges": []}')
    done = roomcut("eval", *arguments.split(), status=status)
    assert words in done.stderr and not done.stdout


def test_too_many_segments_for_boxes_are_refused(roomcut, score):
    np.save("each.npy", np.arange(100_001) + 1)
    write_ply("scan.ply", **{axis: np.arange(100_001.0) for axis in "xyz"})
    assert "--no-points" in roomcut("eval", "each.npy", "each.npy", "--scan", "scan.ply", status=1).stderr
    assert score("each.npy", "each.npy")["object.f1_50"] == 100


def zip64_archive(name):
    np.save("plain.npy", FOUND)
    with pytest.MonkeyPatch.context() as patch, zipfile.ZipFile(name, "w") as archive:
        patch.setattr(zipfile, "ZIP64_LIMIT", 0)
        archive.write("plain.npy", "object.npy")
        archive.close()


def small_graph(name):
    box = {"center": [0, 0, 0], "size": [1, 2, 3], "axes": np.eye(3).tolist()}
    edges = [{"source": 0, "relation": "near", "target": 1}]
    Path(name).write_text(json.dumps({"nodes": [{"id": i, "box": box} for i in (0, 1)], "edges": edges}))


FUZZED = {name: WRITERS[name] for name in ("packed.npz", "fortran.npy", "titled.csv", "frame.csv")} | {
    "wide.npz": zip64_archive,
    "graph.json": small_graph,
}


@pytest.mark.parametrize("name", FUZZED)
def test_a_damaged_file_is_scored_or_refused_by_name(program, score, name):
    FUZZED[name](name)
    assert 100 in score(name, name).values()
    whole, random, bad = Path(name).read_bytes(), np.random.default_rng(7), "bad_" + name
    for _ in range(int(os.environ.get("ROOMCUT_FUZZ_RUNS", 40))):
        damaged = bytearray(whole[: random.integers(1, len(whole))] if random.random() < 0.1 else whole)
        for place in random.integers(0, len(damaged), random.integers(1, 4)):
            damaged[place] = random.choice([0, 255, ord("9"), random.integers(256)])
        Path(bad).write_bytes(damaged)
        done = subprocess.run([program, "eval", bad, name], capture_output=True, timeout=20)
        assert done.returncode == 0 or (done.returncode == 1 and bad.encode() in done.stderr), bytes(damaged)
