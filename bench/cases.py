"""What speed.py times: each feature on each of its inputs."""

from dataclasses import dataclass, replace

from methods import PCL_PLANES

PCL_READER, PCL_FRAMES, NUMPY_IMPORT = "PCL", "PCL's organised path", "import numpy"
ROOM = "room 2M"
SCANS = ["room 10k", ROOM, "room 11M", "shuffled 2M", "plane 2M", "clutter 2M"]
LARGEST = "building 100M"
IMAGE_SIZES = ["320x240", "640x480", "1920x1080"]

BOTH = ("Open3D", PCL_READER)
READERS = {
    "binary.pcd": BOTH,
    "compressed.pcd": BOTH,
    "ascii.ply": BOTH,
    "ascii.pcd": BOTH,
    ".xyz": ("Open3D",),
    ".xyzrgb": ("Open3D",),
    ".pts": ("Open3D",),
    ".csv": ("numpy.loadtxt",),
    "plain.npy": ("numpy.load",),
    "coloured.npy": ("numpy.load",),
    ".las": ("laspy",),
    ".laz": ("laspy",),
    ".e57": ("pye57",),
}
WRITERS = {
    ".npy": "numpy.save",
    ".ply": "Open3D",
    ".pcd": "Open3D",
    ".csv": "Open3D",
    ".las": "laspy",
    ".laz": "laspy",
}


@dataclass(frozen=True)
class Case:
    feature: str
    input: str  # a name that inputs.py knows
    call: str  # of calls.cpp and calls.py; empty for none
    command: str  # roomcut's arguments, with IN, OUT and TRUTH for paths; empty for none
    output: str = "labels.npy"
    floor: str = "sort"  # or "read", of the input's bytes, or "write", of the output's
    peers: tuple[str, ...] = ()
    made_as: str = ""  # the end of a file that a peer makes of the input, to be read in its place

    @property
    def name(self) -> str:
        return f"{self.feature}: {self.input}"


def writing(feature: str, scan: str, ending: str) -> Case:
    return Case(feature, scan, "write", "segment IN -o OUT", f"out{ending}")


def scan_cases(scan: str) -> list[Case]:
    fastest = (PCL_PLANES,) if scan.startswith("room") else ()
    boundaries = ("Open3D's neighbours alone",) if scan == ROOM else ()
    return [
        Case("segment", scan, "segment", "segment IN -o OUT", peers=fastest),
        Case("slices", scan, "slices", "segment IN -o OUT --method slices"),
        Case("superpoints", scan, "superpoints", "superpoints IN -o OUT", "out.npz"),
        Case("boxes and planes", scan, "measure", "segment IN --report OUT", "report.json"),
        Case("graph .json", scan, "graph", "graph IN -o OUT", "graph.json"),
        writing("picture .png", scan, ".png"),
        writing("page .html", scan, ".html"),
        Case("eval", scan, "eval", "eval OUT TRUTH"),
        Case("eval superpoints", scan, "boundaries", "eval OUT TRUTH --superpoints", peers=boundaries),
    ]


def file_cases() -> list[Case]:
    reading = Case("read binary.ply", ROOM, "read", "info IN", floor="read")
    return [
        replace(reading, peers=BOTH),
        *(
            replace(reading, feature=f"read {end}", peers=peers, made_as=end)
            for end, peers in READERS.items()
        ),
        *(
            replace(writing(f"write {end}", ROOM, end), floor="write", peers=(peer,))
            for end, peer in WRITERS.items()
        ),
        Case("write --split", ROOM, "split", "segment IN --split OUT", "objects", "write"),
        *(writing(f"plan {end}", ROOM, end) for end in (".svg", ".dxf")),
        *(
            Case(f"graph {end}", "clutter 2M", "graph", "graph IN -o OUT", f"graph{end}")
            for end in (".ttl", ".dot")
        ),
        replace(writing("write .ply", "room 11M", ".ply"), floor="write"),
        *(replace(reading, input=scan) for scan in ("room 11M", LARGEST)),
    ]


def image_cases(size: str) -> list[Case]:
    return [
        Case("one frame", f"frame {size}", "frame", ""),
        Case("rgbd", f"recording {size}", "rgbd", "rgbd IN -o OUT", "frames/", peers=(PCL_FRAMES,)),
        Case("floor", f"photos {size}", "floor", "floor IN -o OUT", "masks/"),
    ]


def all_cases() -> list[Case]:
    return [
        *(case for scan in SCANS for case in scan_cases(scan)),
        *file_cases(),
        *(Case("segment", scan, "", "segment IN -o OUT") for scan in ("building 10M", LARGEST)),
        *(case for size in IMAGE_SIZES for case in image_cases(size)),
        *(
            Case("batch", f"folder {count}", "batch", "segment IN -o OUT --format npy", "labels/")
            for count in (10, 40)
        ),
        Case("import roomcut", "nothing 0", "", "", floor="", peers=(NUMPY_IMPORT,)),
    ]
