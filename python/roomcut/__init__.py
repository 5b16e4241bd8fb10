"""Cuts indoor scans, RGB-D frames and photos into floor, ceiling, walls, objects and parts.

>>> cloud = roomcut.read_cloud("office.ply")
>>> labels = roomcut.segment(cloud)  # or segment(points, colors)
>>> roomcut.write_labels("office.html", cloud, labels)

Every call lets other threads run, and may be made from any of them.
"""

from ._arrays import Note
from ._cloud import Cloud, read_cloud
from ._core import Error, __version__
from ._each import segment_each
from ._engine import Engine, devices
from ._frame_results import Camera, FrameObject, FramePlane, FrameResult, Grid, Intrinsics
from ._frames import FrameSettings, segment_frame, write_frame
from ._metrics import Evaluated, Evaluation, evaluate, metrics
from ._photos import FloorFinder, FloorResult, FloorSettings, floor, read_photo, write_floor
from ._results import (
    Box,
    Device,
    Edge,
    Frame,
    Geometry,
    Inspection,
    Labels,
    Node,
    Object,
    Plane,
    Polygon,
    Profile,
    Report,
    SceneGraph,
    Storey,
    Structure,
    Truth,
    WallLine,
)
from ._scans import (
    Settings,
    graph,
    inspect,
    measure,
    read_labels,
    segment,
    write_graph,
    write_labels,
    write_objects,
)
from ._sources import FrameSource, RgbdFrame, camera_presets, read_camera, read_frames
from ._stages import (
    Normals,
    Planes,
    Superpoints,
    Voxels,
    normals,
    planes,
    superpoints,
    voxels,
    write_superpoints,
)
from ._stream import Stream, StreamCounts
from .batch import DatasetItem, DatasetProgress, DatasetResult, process_dataset

__all__ = [
    "Box",
    "Camera",
    "Cloud",
    "DatasetItem",
    "DatasetProgress",
    "DatasetResult",
    "Device",
    "Edge",
    "Engine",
    "Error",
    "Evaluated",
    "Evaluation",
    "FloorFinder",
    "FloorResult",
    "FloorSettings",
    "Frame",
    "FrameObject",
    "FramePlane",
    "FrameResult",
    "FrameSettings",
    "FrameSource",
    "Geometry",
    "Grid",
    "Inspection",
    "Intrinsics",
    "Labels",
    "Node",
    "Normals",
    "Note",
    "Object",
    "Plane",
    "Planes",
    "Polygon",
    "Profile",
    "Report",
    "RgbdFrame",
    "SceneGraph",
    "Settings",
    "Storey",
    "Stream",
    "StreamCounts",
    "Structure",
    "Superpoints",
    "Truth",
    "Voxels",
    "WallLine",
    "__version__",
    "camera_presets",
    "devices",
    "evaluate",
    "floor",
    "graph",
    "inspect",
    "measure",
    "metrics",
    "normals",
    "planes",
    "process_dataset",
    "read_camera",
    "read_cloud",
    "read_frames",
    "read_labels",
    "read_photo",
    "segment",
    "segment_each",
    "segment_frame",
    "superpoints",
    "voxels",
    "write_floor",
    "write_frame",
    "write_graph",
    "write_labels",
    "write_objects",
    "write_superpoints",
]
