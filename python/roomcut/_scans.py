"""Cutting, measuring and relating scans, and their files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from . import _core
from ._arrays import (
    Array,
    PathLike,
    convert_fields,
    empty_beside,
    integers,
    names_of,
    path_of,
    stays_a_tensor,
    threads_of,
    warn,
)
from ._cloud import Cloud, Scan, as_cloud
from ._engine import Engine, engine_for, note_device
from ._results import Axis, Frame, Geometry, Inspection, Labels, Rules, SceneGraph, Unit


class StageSettings(TypedDict, total=False):
    """The settings that count from the first stage on."""

    preset: Rules
    rules: Rules
    unit: Unit
    up: Axis
    min_range: float
    max_range: float
    voxel_m: float
    patch_m: float


class Settings(StageSettings, total=False):
    """The options of `roomcut segment`, with underscores. None leaves one at its default."""

    ablation: int
    method: Literal["graph", "slices"]
    plane_noise_m: float
    convexity_deg: float
    color_difference: float
    planes: Literal["none", "structural", "all"]
    use_color: bool
    refine: bool
    min_patches: int
    min_points: int
    slice_spacings: float
    profile_difference: float
    shape_weight: float
    reslice: bool
    keep_profiles: bool


def prepare(points: Scan, colors: Array, device: str | Engine, threads: int) -> tuple[Cloud, Engine]:
    cloud = as_cloud(points, colors, threads)
    return cloud, engine_for(device, threads, cloud._gpu)


def run_stage(
    name: str, points: Scan, colors: Array, device: str | Engine, threads: int, settings: Any
) -> Any:
    options = _core.segment_options(settings)
    cloud, engine = prepare(points, colors, device, threads)
    reached = engine._reach(cloud)
    result: Any
    with engine._turn() as native:
        if name == "segment" and len(cloud) != 0 and stays_a_tensor(reached.points):
            part, whole, structure = (
                empty_beside(reached.points, kind) for kind in ("int32", "int32", "uint8")
            )
            told = native.segment_into(reached._view, options, engine._progress, part, whole, structure)
            result = Labels(part, whole, structure, *told)
        else:
            result = getattr(native, name)(reached._view, options, engine._progress)
    note_device(result.report.device)
    warn(result.report.notes)
    convert_fields(result, cloud._make)
    return result


def segment(
    points: Scan,
    colors: Array = None,
    *,
    device: str | Engine = "auto",
    threads: int = 0,
    **settings: Unpack[Settings],
) -> Labels:
    """Gives every point of an indoor scan a part, an object and a structure.

    >>> labels = roomcut.segment(points, colors)
    >>> floor = points[labels.structure == roomcut.Structure.FLOOR]

    Args:
        points: N x 3 in NumPy, torch or CuPy, of any number type and stride; or a `Cloud`, an Open3D cloud, a
            structured array or a path. The unit and the up axis are measured.
        colors: N x 3 red, green and blue, on 0 to 1, 255 or 65535.
        device: "auto", "cpu", "cuda", "cuda:N" or an `Engine`. The labels are the same on each.
        threads: for the CPU; 0 takes every core.
        settings: see `Settings`; the defaults need no tuning.

    Returns:
        Arrays of the library and on the device of `points`, with the scan's frame and a report.

    Raises:
        TypeError, ValueError: for a wrong argument, which is named.
        Error: for a failed input or device.
    """
    labels: Labels = run_stage("segment", points, colors, device, threads, settings)
    return labels


def inspect(
    points: Scan, *, unit: Unit = "auto", up: Axis = "auto", device: str | Engine = "auto", threads: int = 0
) -> Inspection:
    """A scan's unit, up direction, axes and spacing, without cutting it. The arguments are `segment`'s."""
    options = _core.segment_options({"unit": unit, "up": up})
    cloud, engine = prepare(points, None, device, threads)
    reached = engine._reach(cloud)
    with engine._turn() as native:
        return native.inspect(reached._view, options)


def _native_labels(
    labels: Labels, cloud: Cloud, device: str | Engine, threads: int, *, framed: bool = True
) -> _core.Labels:
    if not isinstance(labels, Labels):
        raise TypeError(
            f"labels must be a roomcut.Labels(part, object, structure), not {type(labels).__name__}"
        )
    arrays = []
    for name, dtype in (("part", np.int32), ("object", np.int32), ("structure", np.uint8)):
        given = getattr(labels, name)
        missing = name == "part" and given is None
        arrays.append(np.empty(0, dtype) if missing else integers(f"labels.{name}", given, dtype))
        if not missing and arrays[-1].shape != (len(cloud),):
            raise ValueError(
                f"labels.{name} must have the shape ({len(cloud)},), like the points, not {arrays[-1].shape}"
            )
    frame = labels.frame or (inspect(cloud, device=device, threads=threads).frame if framed else Frame())
    if not isinstance(frame, Frame):
        raise TypeError(f"labels.frame must be a roomcut.Frame or None, not {type(frame).__name__}")
    return _core.labels_of_arrays(arrays[0], arrays[1], arrays[2], frame)


def measure(points: Scan, labels: Labels, *, device: str | Engine = "auto", threads: int = 0) -> Geometry:
    """The boxes, planes, outlines and storeys of a labelled scan.

    The labels may come from anywhere: `Labels(None, object, structure)` will do, and ids may have gaps.
    """
    cloud, engine = prepare(points, None, device, threads)
    held, reached = _native_labels(labels, cloud, engine, 0), engine._reach(cloud)
    with engine._turn() as native:
        return native.measure(reached._view, held)


def graph(
    points: Scan,
    labels: Labels | None = None,
    *,
    colors: Array = None,
    rules: Rules = "default",
    device: str | Engine = "auto",
    threads: int = 0,
) -> SceneGraph:
    """The scene graph: what touches, supports, hangs on and is part of what.

    >>> scene = roomcut.graph(cloud)
    >>> carried = [scene.nodes[edge.target] for edge in scene.edges if edge.relation == "supports"]

    Without `labels`, the scan is segmented first, with any `colors`. They may come from anywhere, as for
    `measure`.
    """
    if getattr(labels, "ndim", 0) == 2:
        raise TypeError("labels must be a roomcut.Labels; give colours by their keyword, colors=")
    cloud, engine = prepare(points, colors, device, threads)
    if labels is None:
        labels = segment(cloud, device=engine, preset=rules)
    held, reached = _native_labels(labels, cloud, engine, 0), engine._reach(cloud)
    with engine._turn() as native:
        scene = native.relate(reached._view, held, rules)
    scene.labels = labels
    return scene


def read_labels(path: PathLike, *, threads: int = 0) -> Labels:
    """The labels in a cloud or a .npy that roomcut wrote."""
    return _core.read_labels(path_of("path", path), threads_of(threads))


def write_labels(path: PathLike, points: Scan, labels: Labels, *, threads: int = 0) -> None:
    """Writes the format that the extension names. The file appears whole or not at all.

    .ply, .pcd, .las, .laz and .csv hold every field of the scan and the labels; .npy the labels alone;
    .html is a 3D page, .png a picture, and .svg and .dxf a floor plan. For colours, give a `Cloud`.
    """
    path, cloud = path_of("path", path), as_cloud(points, None, threads)
    held = _native_labels(_with_parts(labels), cloud, "cpu", threads)
    warn(_core.write_labels(path, cloud._for_writing(), held, threads_of(threads)))


def write_objects(
    folder: PathLike, points: Scan, labels: Labels, formats: str | Sequence[str] = "ply", *, threads: int = 0
) -> None:
    """Makes `folder` hold a cloud for each object, named like wall_0003.ply, replacing an earlier call's."""
    folder, cloud = path_of("folder", folder), as_cloud(points, None, threads)
    names = names_of("formats", formats, "an extension such as 'ply'")
    held = _native_labels(_with_parts(labels), cloud, "cpu", threads, framed=False)
    warn(_core.write_objects(folder, cloud._for_writing(), held, names, threads_of(threads)))


def _with_parts(labels: Labels) -> Labels:
    """A file has all three labels, so an object without parts is its one part."""
    return (
        replace(labels, part=labels.object) if isinstance(labels, Labels) and labels.part is None else labels
    )


def write_graph(path: PathLike, points: Scan, scene: SceneGraph, *, threads: int = 0) -> None:
    """Writes the graph, as `graph` made it of these points, as .json, .ttl, .dot or .html."""
    path, cloud = path_of("path", path), as_cloud(points, None, threads)
    if not isinstance(scene, SceneGraph):
        raise TypeError(f"scene must be a roomcut.SceneGraph, not {type(scene).__name__}")
    labels = replace(scene.labels, frame=scene.geometry.frame)
    native = scene._native or graph(cloud, labels, rules=scene.rules, threads=threads)._native
    held = _native_labels(labels, cloud, "cpu", threads)
    _core.write_graph(path, cloud._for_writing(), held, native, threads_of(threads))
