"""The floor in colour photos and video."""

import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    Array,
    PathLike,
    changed_at,
    color_image,
    convert_fields,
    gpu_of,
    integers,
    maker_like,
    on_host,
    path_of,
)
from ._engine import Engine, engine_for, may_hang_in_openmp, note_device
from ._results import Rules, Stages

_Photo = tuple[NDArray[np.uint8], NDArray[np.uint8] | None]


class FloorSettings(TypedDict, total=False):
    """The options of `roomcut floor`."""

    preset: Rules  #: "paper" runs the published method
    rules: Rules
    refine: Literal["none", "prune", "merge"]
    threshold: float  #: without merging, a pixel of a higher probability is floor
    sure: float  #: with it, the probability that makes a pixel a marker
    clusters: int  #: of fuzzy c-means
    model: PathLike  #: weights, as `roomcut train floor` writes them
    probability: bool  #: gives `FloorResult.probability`
    regions: bool  #: gives `FloorResult.regions`
    stages: bool


@dataclass(eq=False)
class FloorResult:
    """H x W images. What was not asked for is None."""

    mask: Array  #: uint8: 255 floor, 0 other
    probability: Array = field(repr=False)  #: the network's, 0 to 1
    regions: Array = field(repr=False)  #: those of fuzzy c-means, from 1
    stages: Stages = field(repr=False)


def read_photo(path: PathLike) -> NDArray[np.uint8]:
    """A JPEG, PNG, PGM, PPM or .npy image as H x W x 3 red, green and blue, upright as its EXIF data says."""
    return _core.read_photo(path_of("path", path))


def _photo(image: Any, markers: Any = None) -> _Photo:
    if hasattr(image, "convert") and hasattr(image, "mode"):  # Pillow's may hold indices into a palette
        image = image.convert("RGB")
    rgb = read_photo(image) if isinstance(image, str | os.PathLike) else color_image("image", image)
    if rgb.size == 0:
        raise ValueError(f"image has no pixels: its shape is {rgb.shape}")
    if markers is None:
        return rgb, None
    if isinstance(markers, str | os.PathLike):
        return rgb, _core.read_markers(path_of("markers", markers), rgb)
    strokes = integers("markers", on_host("markers", markers), np.uint8)
    if strokes.shape != rgb.shape[:2]:
        raise ValueError(f"markers must have the image's shape, {rgb.shape[:2]}, not {strokes.shape}")
    return rgb, strokes


def _like(result: FloorResult, image: Any) -> FloorResult:
    convert_fields(result, maker_like(image))
    return result


class FloorFinder:
    """The floor network on a device, for batches of photos and for video. It needs torch: `roomcut[floor]`.

    `expected_frames` is how many photos will come, if known: "auto" then starts a GPU only if they repay it.
    The other arguments are `floor`'s.
    """

    __module__ = "roomcut"

    def __init__(
        self,
        *,
        expected_frames: int = 0,
        device: str | Engine = "auto",
        threads: int = 0,
        **settings: Unpack[FloorSettings],
    ) -> None:
        with _engine_for(device, threads)._turn() as native:
            self._native = _open(native, {**settings, "expected_frames": expected_frames})
        self._lock = threading.Lock()

    def find(self, image: Any, markers: Any = None) -> FloorResult:
        """One photo, by itself."""
        photo = _photo(image, markers)
        with self._lock:
            return _like(self._native.find([photo])[0], image)

    def find_all(self, images: Iterable[Any]) -> list[FloorResult]:
        """Unrelated photos of any sizes, which go through the network in batches."""
        if isinstance(images, str) or getattr(images, "ndim", 4) != 4:
            raise TypeError("images must be several images; for one, call find")
        given = list(images)
        photos = [_photo(image) for image in given]
        with self._lock:
            return list(map(_like, self._native.find(photos), given))

    def follow(self, image: Any) -> FloorResult:
        """The next frame of a video: the network also sees those before it. A new size starts a new video."""
        photo = _photo(image)
        with self._lock:
            return _like(self._native.follow(photo), image)

    def forget(self) -> None:
        """Makes the next frame the first of a video."""
        with self._lock:
            self._native.forget()

    @property
    def device(self) -> str:
        return self._native.device()


def _engine_for(device: str | Engine, threads: int, gpu: int | None = None) -> Engine:
    if may_hang_in_openmp():
        device, threads = device.device if isinstance(device, Engine) else device, 1
    return engine_for(device, threads, gpu)


def _open(native: _core.Engine, settings: dict[str, Any]) -> _core.FloorFinder:
    model = "" if settings.get("model") is None else path_of("model", settings["model"])
    options = _core.floor_options({k: v for k, v in settings.items() if k != "model"}, model)
    from ._plugin import load_plugin

    load_plugin()
    finder = _core.open_floor_finder(native, options)
    note_device(finder.device())
    return finder


def floor(
    image: Any,
    markers: Any = None,
    *,
    device: str | Engine = "auto",
    threads: int = 0,
    **settings: Unpack[FloorSettings],
) -> FloorResult:
    """Finds the floor in a colour photo. It needs torch: `roomcut[floor]`.

    >>> mask = roomcut.floor("hall.jpg").mask

    Args:
        image: H x W x 3 red, green and blue on 0 to 1 or 255; a Pillow image; or a path.
        markers: strokes that the mask obeys: H x W, with 255 floor, 0 other and 128 unmarked; or a path.
        device, threads: as for `segment`.
        settings: see `FloorSettings`.
    """
    photo = _photo(image, markers)
    engine = _engine_for(device, threads, gpu_of(image))
    alone: dict[str, Any] = {"expected_frames": 1, **settings}
    changed = alone.get("model") and changed_at(path_of("model", alone["model"]))
    with engine._turn() as native:
        finder = engine._keep("floor", (repr(alone), changed), lambda: _open(native, alone))
        return _like(finder.find([photo])[0], image)


def write_floor(path: PathLike, image: Any, result: FloorResult) -> None:
    """Writes what the end of the name says, such as .png for the mask and .overlay.png for a picture."""
    if not isinstance(result, FloorResult):
        raise TypeError(f"result must be a roomcut.FloorResult, not {type(result).__name__}")
    photo, arrays = _photo(image), []
    for name, dtype in (("mask", np.uint8), ("probability", np.float32), ("regions", np.int32)):
        given = getattr(result, name)
        arrays.append(np.ascontiguousarray([] if given is None else on_host(f"result.{name}", given), dtype))
        if given is not None and arrays[-1].shape != photo[0].shape[:2]:
            raise ValueError(
                f"result.{name} must have the image's shape, {photo[0].shape[:2]}, not {arrays[-1].shape}"
            )
    _core.write_floor(path_of("path", path), photo, arrays[0], arrays[1], arrays[2])
