"""LAS and LAZ as input, against laspy. ROOMCUT_MUTANTS=20000 makes the fuzzing longer."""

import io
import json
import os
import random
import struct
import subprocess
from pathlib import Path

import laspy
import numpy as np
import pytest
from clouds import LABELS, las_columns, need_laz, random_las, read_columns
from plyfile import PlyData

POINTS_AT, VLR_COUNT, FORMAT, RECORD_BYTES, LEGACY_POINTS, SCALE, POINTS = 96, 100, 104, 105, 107, 131, 247


@pytest.fixture(params=["las", "laz"])
def kind(request, program):
    if request.param == "laz":
        need_laz(program)
    return request.param


def info(roomcut, name):
    return json.loads(roomcut("info", name, "--json").stdout)


def patched(file, at, code, value):
    return file[:at] + struct.pack(code, value) + file[at + struct.calcsize(code) :]


def bytes_of(las, kind):
    stream = io.BytesIO()
    las.write(stream, do_compress=kind == "laz")
    return stream.getvalue()


@pytest.mark.parametrize("point_format", range(11))
def test_every_point_format_keeps_every_field(roomcut, kind, point_format):
    version = ("1.1", "1.1", "1.2", "1.2", "1.3", "1.3", *["1.4"] * 5)[point_format]
    las = random_las(point_format, version=version, extras=[laspy.ExtraBytesParams("range", "f4")])
    las.write(f"in.{kind}")
    roomcut("segment", f"in.{kind}", "-o", f"out.{kind}", "-o", "out.ply")
    for output in (f"out.{kind}", "out.ply"):
        found = read_columns(output)
        for name, values in las_columns(las).items():
            assert np.array_equal(found[name], values), name
    header = laspy.read(f"out.{kind}").header
    assert (header.version, header.point_format.id) == ("1.4", point_format)
    assert np.array_equal([header.scales, header.offsets], [las.header.scales, las.header.offsets])
    assert np.array_equal([header.mins, header.maxs], [las.xyz.min(0), las.xyz.max(0)])
    assert list(header.number_of_points_by_return) == list(np.bincount(las.return_number, minlength=16)[1:])


@pytest.mark.parametrize("point_format", [3, 7])
def test_chunks_go_to_their_places_on_any_number_of_threads(roomcut, program, point_format):
    need_laz(program)
    las = random_las(point_format, count=100_001)
    las.X = las.Y = las.Z = np.arange(100_001) % 7
    las.write("in.laz")
    for threads in (1, 3):
        roomcut("segment", "in.laz", "-o", f"{threads}.laz", "--threads", threads)
    assert Path("1.laz").read_bytes() == Path("3.laz").read_bytes()
    found = laspy.read("3.laz", laz_backend=laspy.LazBackend.LazrsParallel).points.array  # needs the table
    for name in las.points.array.dtype.names:
        assert np.array_equal(found[name], las.points.array[name])


def test_records_and_extra_bytes_are_kept_and_only_the_labels_replaced(roomcut, kind):
    extras = [
        laspy.ExtraBytesParams("object", "u2"),
        laspy.ExtraBytesParams("pair", "2i1"),
        laspy.ExtraBytesParams("height (m)", "i2", scales=np.array([0.5]), offsets=np.array([3.0])),
    ]
    las = random_las(6, extras=extras)
    las.vlrs.append(laspy.VLR("LASF_Projection", 2112, record_data=b'LOCAL_CS["site",UNIT["metre",1]]\0'))
    las.evlrs = laspy.vlrs.vlrlist.VLRList([laspy.VLR("surveyor", 7, record_data=b"long" * 20_000)])
    las.write(f"in.{kind}")
    warnings = roomcut("segment", f"in.{kind}", "-o", f"out.{kind}", "-o", "out.csv").stderr
    assert "out.csv: CSV cannot hold the coordinate system" in warnings
    assert f"out.{kind}: the input's 'object' is written as 'input_object'" in warnings

    out = laspy.read(f"out.{kind}")
    assert list(out.point_format.extra_dimension_names) == ["input_object", "pair", "height (m)", *LABELS]
    assert np.array_equal(out["input_object"], las["object"]) and np.array_equal(out["pair"], las["pair"])
    assert np.array_equal(out["height (m)"], las["height (m)"])
    assert "site" in out.vlrs.get("WktCoordinateSystemVlr")[0].string
    assert out.evlrs[0].record_data == b"long" * 20_000
    text = read_columns("out.csv")
    assert np.array_equal(text["height_m"], las["height (m)"])
    assert np.array_equal(text["pair_1"], las["pair"][:, 1])

    roomcut("segment", f"out.{kind}", "-o", f"again.{kind}")
    assert Path(f"again.{kind}").read_bytes() == Path(f"out.{kind}").read_bytes()


@pytest.mark.parametrize(("last", "mean"), [(200, 200), (65535, 1)])
def test_one_bright_point_makes_all_colours_16_bit(roomcut, last, mean):
    las = random_las(2, count=30_000)
    las.red = las.green = las.blue = [200] * 29_999 + [last]
    las.write("in.las")
    assert info(roomcut, "in.las")["mean_color"] == pytest.approx([mean] * 3, abs=0.01)


def geo_keys(*keys):
    numbers = [1, 1, 0, len(keys), *(number for key, value in keys for number in (key, 0, 1, value))]
    return laspy.VLR("LASF_Projection", 34735, record_data=struct.pack(f"<{len(numbers)}H", *numbers))


def wkt(text):
    return laspy.VLR("LASF_Projection", 2112, record_data=text.encode() + b"\0")


GLOBE = 'GEOGCS["NAD83",DATUM["a, [b]",SPHEROID["GRS 1980",6378137,298.25]],UNIT["degree",0.01745]]'
FEET = f'PROJCS["x (m)",{GLOBE},UNIT["US survey foot",0.3048006096012192]]'
FEET_2 = (
    'PROJCRS["x",BASEGEOGCRS["y",DATUM["d",ELLIPSOID["e",6378137,298,LENGTHUNIT["metre",1]]]],\n'
    'CONVERSION["c",PARAMETER["False easting",0,LENGTHUNIT["metre",1]]],\n'
    'CS[Cartesian,2], AXIS["(E)",east,LENGTHUNIT["foot", 0.3048]]]'
)


@pytest.mark.parametrize(
    ("vlr", "unit"),
    [
        (geo_keys((1024, 1), (3076, 9001)), "m"),
        (geo_keys((1024, 1), (3076, 9003)), "ft"),
        (geo_keys((1024, 1), (3072, 26915)), None),
        (wkt(FEET), "ft"),
        (wkt(FEET_2), "ft"),
        (wkt('LOCAL_CS["site",UNIT["millimetre",0.001]]'), "mm"),
        (wkt(GLOBE), None),
    ],
)
def test_the_coordinate_system_states_the_unit(roomcut, vlr, unit):
    las = random_las(0)
    las.vlrs.append(vlr)
    las.write("in.las")
    roomcut("segment", "in.las", "-o", "out.ply")
    assert PlyData.read("out.ply").comments == ([f"unit {unit}"] if unit else [])


@pytest.mark.parametrize("vlr", [geo_keys((1024, 2)), wkt(GLOBE)])
def test_degrees_are_refused(roomcut, vlr):
    las = random_las(0)
    las.vlrs.append(vlr)
    las.header.scales = las.points.scales = np.array([1e-7, 1e-7, 0.001])
    las.write("in.las")
    assert "degrees" in roomcut("segment", "in.las", "-o", "out.npy", status=1).stderr


def test_heights_in_another_unit_get_a_warning(roomcut):
    las = random_las(0)
    las.vlrs.append(wkt(f'COMPD_CS["both",{FEET},VERT_CS["up",UNIT["metre",1]]]'))
    las.write("in.las")
    assert "x and y in ft but z in m" in roomcut("segment", "in.las", "-o", "out.npy").stderr


@pytest.mark.parametrize("point_format", [1, 6])
def test_a_header_at_odds_with_the_file_is_refused_in_little_time_and_memory(
    sanitized, program, kind, point_format
):
    good = bytes_of(random_las(point_format), kind)
    for bad, cause in [
        (patched(good, POINTS, "<Q", 1_900_000_000), "promises 1,900,000,000 points"),
        (patched(good, POINTS, "<Q", 2**63), "points"),
        (patched(good, POINTS, "<Q", 301), "in."),
        (patched(good, POINTS, "<Q", 200), "promises 200 points"),
        (patched(patched(good, POINTS, "<Q", 0), LEGACY_POINTS, "<I", 0), "promises 0 points"),
        (patched(good, VLR_COUNT, "<I", 2**32 - 1), "promises 4,294,967,295 records"),
        (patched(good, POINTS_AT, "<I", 2**32 - 1), "cut short"),
        (patched(good, FORMAT, "<B", 11), "point format is 11"),
        (patched(good, RECORD_BYTES, "<H", 0), "0 bytes"),
        (patched(good, SCALE, "<d", 0), "scales x by 0"),
        (good[: len(good) // 2], "cut short"),
        (good[:200], "cut short"),
        (b"<html>", "another format"),
    ]:
        Path(f"in.{kind}").write_bytes(bad)
        limits = "true" if sanitized else "ulimit -v 4000000 && ulimit -t 1"
        script = f'{limits} && exec "$0" info in.{kind}'
        done = subprocess.run(["sh", "-c", script, program], capture_output=True, text=True)
        assert done.returncode == 1 and f"in.{kind}: " in done.stderr and cause in done.stderr, cause


@pytest.mark.parametrize("point_format", [0, 1, 6])
def test_a_file_of_no_points_is_an_empty_cloud(roomcut, kind, point_format):
    laspy.LasData(laspy.LasHeader(point_format=point_format, version="1.4")).write(f"in.{kind}")
    roomcut("segment", f"in.{kind}", "-o", f"out.{kind}")
    assert info(roomcut, f"out.{kind}")["points"] == 0


def test_a_coder_that_laszip_lacks_is_refused(roomcut, program):
    need_laz(program)
    item = struct.pack("<HH", 7, 8)  # the type and size of GPS time, which its version follows
    Path("in.laz").write_bytes(bytes_of(random_las(1), "laz").replace(item + b"\2", item + b"\0", 1))
    assert "description of the compression" in roomcut("info", "in.laz", status=1).stderr


@pytest.mark.parametrize(("point_format", "head_bytes"), [(0, 20), (6, 70)])
def test_a_stream_that_no_coder_could_make_is_refused(roomcut, program, point_format, head_bytes):
    need_laz(program)
    good = bytes_of(random_las(point_format), "laz")
    [points_at] = struct.unpack_from("<I", good, POINTS_AT)
    [table_at] = struct.unpack_from("<Q", good, points_at)
    for stream_at in (points_at + 8 + head_bytes, table_at + 8):
        Path("in.laz").write_bytes(patched(good, stream_at, "<I", 2**32 - 1))
        assert "damaged" in roomcut("info", "in.laz", status=1).stderr


def test_a_damaged_file_is_refused_or_gives_an_output_that_reads_back(program, kind):
    extras = [laspy.ExtraBytesParams("nx", "3f4"), laspy.ExtraBytesParams("part", "u8")]
    seeds = []
    for point_format, vlr in ((3, geo_keys((1024, 1), (3076, 9002))), (8, wkt(FEET_2))):
        las = random_las(point_format, count=4, extras=extras)
        las.vlrs.append(vlr)
        las.evlrs = laspy.vlrs.vlrlist.VLRList([laspy.VLR("surveyor", 7, record_data=b"note")])
        seeds.append(bytes_of(las, kind))

    chance = random.Random(1)
    statuses = set()
    for _ in range(int(os.environ.get("ROOMCUT_MUTANTS", 60))):
        file = bytearray(chance.choice(seeds))
        for _ in range(chance.randint(1, 4)):
            at = chance.choice(
                [chance.randrange(len(file)), chance.randrange(94, 111), -chance.randint(5, 300)]
            )
            splice = chance.choice([chance.randbytes(1), b"\0", b"\xff\xff\xff\xff", b"\1\0", b"[", b'"'])
            file[at : at + len(splice)] = splice
        Path(f"in.{kind}").write_bytes(file)
        call = [program, "segment", f"in.{kind}", "-o", "out.las", "-o", "out.ply", "--threads", "1"]
        status = subprocess.run(call, capture_output=True, timeout=20).returncode
        assert status in (0, 1), file.hex()
        if status == 0:
            done = subprocess.run([program, "info", "out.las"], capture_output=True)
            assert done.returncode == 0 or b"degrees" in done.stderr, file.hex()
        statuses.add(status)
    assert statuses == {0, 1}
