"""Labelling and writing one RGB-D frame."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np

from . import _core
from ._arrays import (
    Array,
    PathLike,
    convert_fields,
    gpu_of,
    maker_like,
    path_of,
    warn,
)
from ._cloud import Cloud
from ._engine import Engine, engine_for, note_device
from ._frame_results import DepthFormat, FrameResult
from ._results import Rules
from ._sources import CameraLike, RgbdFrame
from ._viewer import Viewer, camera_identity

_NO_HINTS = (None,) * 4


class FrameSettings(TypedDict, total=False):
    """What to find in a frame besides its labels, its up direction and its floor."""

    rules: Rules  #: "paper" runs the published method
    shapes: bool  #: `planes` and `objects`; on by default
    height: bool  #: `height_m`
    grid: bool
    points: bool  #: `xyz` and `rgb`
    features: bool  #: under the paper's rules
    stages: bool
    grid_cell_m: float
    grid_range_m: float
    grid_step_m: float
    grid_clearance_m: float
    outputs: Sequence[str]  #: endings, such as ".overlay.png"; turns on what `write_frame` needs for them


def open_native(native: _core.Engine, settings: dict[str, Any]) -> _core.Stream:
    outputs = settings.get("outputs") or ()
    endings = [outputs] if isinstance(outputs, str) else outputs
    names = ["frame" + path_of("outputs", ending) for ending in endings]
    stream = _core.open_stream(native, {k: v for k, v in settings.items() if k != "outputs"}, names)
    note_device(stream.device())
    return stream


def _layout(image: object) -> object:
    return (
        (image.shape, image.strides, image.dtype, image.flags.aligned)
        if type(image) is np.ndarray
        else type(image)
    )


def _call_identity(frame: RgbdFrame, settings: object) -> object:
    """All that the checks of a frame look at; None for one that must be checked anyhow."""
    scale, time = frame.depth_scale, frame.timestamp_s
    hinted = frame.gravity is not None or frame.camera_height_m is not None or frame.pose is not None
    plain = (scale is None or type(scale) in (int, float)) and (
        time is None or (type(time) is float and math.isfinite(time))
    )
    if hinted or not plain or type(frame.depth) is not np.ndarray:
        return None
    options = scale, frame.depth_format, frame.registered, settings and repr(settings)
    return _layout(frame.depth), _layout(frame.color), camera_identity(frame.camera), options


def segment_frame(
    depth: Array | RgbdFrame,
    color: Array = None,
    camera: CameraLike = None,
    *,
    depth_scale: float | None = None,
    depth_format: DepthFormat | None = None,
    registered: bool = False,
    gravity: Array = None,
    camera_height_m: float | None = None,
    pose: Array = None,
    device: str | Engine = "auto",
    threads: int = 0,
    **settings: Unpack[FrameSettings],
) -> FrameResult:
    """Gives every pixel of one RGB-D frame a part, an object and a structure, and finds the floor.

    >>> result = roomcut.segment_frame(depth, camera=(525, 525, 319.5, 239.5))
    >>> result.floor.offset_m  # the camera's height

    Give an `RgbdFrame`, or its arguments. `device` and `threads` are as for `segment`, and the rest are
    `FrameSettings`. Nothing carries over from call to call; for a video, use a `Stream`.
    """
    given = {
        "color": color,
        "camera": camera,
        "depth_scale": depth_scale,
        "depth_format": depth_format,
        "registered": registered or None,
        "gravity": gravity,
        "camera_height_m": camera_height_m,
        "pose": pose,
    }
    stated: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    frame = (
        RgbdFrame(depth, **stated)
        if not isinstance(depth, RgbdFrame)
        else replace(depth, **stated)
        if stated
        else depth
    )
    call = _call_identity(frame, settings)
    engine = engine_for(device, threads, gpu_of(frame.depth))
    with engine._turn() as native:
        # Checking a call costs a few per cent of a frame's time, so one like the last, whose arrays went in
        # as they were, is spared that.
        last, held = engine._kept.get("frame call", (None, None))
        if call is not None and call == last:
            result: FrameResult = held[0].pop(
                True, _core.frame_view(held[1], frame.depth, frame.color, _NO_HINTS)
            )
            result.index = 0
            return result
        alone = {**settings, "carry_over": False, "capacity": 1, "drop_late": False, "expected_frames": 1}
        stream, viewer = engine._keep("frame", repr(settings), lambda: (open_native(native, alone), Viewer()))
        view, images = viewer.view(frame)
        result = stream.pop(True, view)
        settled = viewer.settled_camera()
        repeatable = settled is not None and images[0] is frame.depth and images[1] is frame.color
        engine._kept["frame call"] = (call, (stream, settled)) if repeatable else (None, None)
    result.index = 0
    convert_fields(result, maker_like(frame.depth))
    return result


def write_frame(path: PathLike, result: FrameResult, cloud: Cloud | None = None) -> None:
    """Writes what the end of the name says: .npy, .png, .structure.png, .overlay.png, .ply and more.

    Name the ending in the `outputs` setting, so that the result has what it needs. A cloud keeps every
    field of `cloud`, the frame's own.
    """
    if not isinstance(result, FrameResult) or result._native is None:
        raise TypeError("result must be a roomcut.FrameResult that was made in this process, and not copied")
    if cloud is not None and not isinstance(cloud, Cloud):
        raise TypeError(f"cloud must be a roomcut.Cloud, not {type(cloud).__name__}")
    warn(result._native.write(path_of("path", path), None if cloud is None else cloud._for_writing()))
