"""Scoring any tool's labels against a truth."""

import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np

from . import _core
from ._arrays import Array, PathLike, integers, names_of, on_host, path_of, threads_of, warn
from ._cloud import Scan, as_cloud
from ._results import SceneGraph
from ._stages import Superpoints

Level: TypeAlias = Literal["object", "part", "structure", "floor"]
Scores: TypeAlias = dict[str, float]
NoLabel: TypeAlias = int | Sequence[int] | None


class ScoreSettings(TypedDict, total=False):
    """The keywords of `Evaluation.add`."""

    level: Level | None
    superpoints: bool
    confidence: Array
    none: NoLabel
    truth_none: NoLabel


def _values(name: str, none: NoLabel) -> list[int] | None:
    return None if none is None else list(integers(name, none, np.int64).ravel().tolist())


def _levels_in(side: Any) -> dict[str, Array]:
    """The arrays of a result by their level; nothing for a plain array."""
    if isinstance(side, np.ndarray):
        held = {name: side[name] for name in side.dtype.names or ()}
    else:
        held = dict(getattr(side, "__dict__", {}))
    if "probability" in held and "mask" in held:
        return {"floor": held["mask"]}
    return {level: held[level] for level in ("object", "part", "structure") if held.get(level) is not None}


def _pairs(
    predicted: Any, truth: Any, level: str | None, superpoints: bool
) -> Iterator[tuple[str, Array, Array]]:
    found, wanted = _levels_in(predicted), _levels_in(truth)
    if level is None and found and wanted and not superpoints:
        levels = [name for name in found if name in wanted]
        if not levels:
            raise ValueError(f"predicted has {', '.join(found)} labels, but truth has {', '.join(wanted)}")
    else:
        levels = [level or ("floor" if "floor" in found | wanted else "object")]
    for name in levels:
        for argument, held in (("predicted", found), ("truth", wanted)):
            if held and name not in held:
                raise ValueError(f"level is {name!r}, but {argument} has only {', '.join(held)} labels")
        yield name, found.get(name, predicted), wanted.get(name, truth)


class Evaluation:
    """Pools the scores of many scenes.

    >>> evaluation = roomcut.Evaluation()
    >>> for cloud in clouds:
    ...     evaluation.add(roomcut.segment(cloud), cloud.truth)
    >>> evaluation.scores()["object.f1_50"]
    """

    __module__ = "roomcut"

    def __init__(self, threads: int = 0) -> None:
        self._threads = threads_of(threads)
        self._native, self._lock = _core.Evaluation(self._threads), threading.Lock()

    def add(
        self,
        predicted: Any,
        truth: Any,
        points: Scan = None,
        *,
        level: Level | None = None,
        superpoints: bool = False,
        confidence: Array = None,
        none: NoLabel = None,
        truth_none: NoLabel = None,
    ) -> None:
        """Adds one scene or, if it raises, nothing.

        Args:
            predicted, truth: arrays of N or H x W labels; or results such as `Labels`, `Truth`,
                `Superpoints` and `FloorResult`, or structured arrays, of which each level that both have is
                scored; or two `SceneGraph`s.
            points: the scan. With it, boxes and the boundaries of superpoints are scored too.
            level: what plain arrays hold: "object", the default, or "part" ids; "structure" codes; or a
                "floor" mask.
            superpoints: the prediction is an over-segmentation.
            confidence: one for each predicted label, by which AP ranks the segments.
            none, truth_none: the values that stand for no label. By default the negative ones do, and 0 among
                ids unless some are negative.
        """
        scene = _core.Evaluation(self._threads)
        if isinstance(predicted, SceneGraph) != isinstance(truth, SceneGraph):
            raise TypeError("predicted and truth must both be a SceneGraph, or neither")
        if isinstance(predicted, SceneGraph):
            scene.add_graphs(predicted, truth)
        else:
            if isinstance(predicted, Superpoints):
                predicted, superpoints = predicted.of_point, True
            cloud = None if points is None else as_cloud(points)._on_host()
            weights = (
                None
                if confidence is None
                else np.ascontiguousarray(on_host("confidence", confidence), np.float64)
            )
            for name, *sides in _pairs(predicted, truth, level, superpoints):
                found, wanted = (
                    integers("predicted", sides[0], np.int64),
                    integers("truth", sides[1], np.int64),
                )
                _check_shapes(found, wanted, weights)
                scene.add_labels(
                    name,
                    (found, _values("none", none), weights),
                    (wanted, _values("truth_none", truth_none), None),
                    None if cloud is None else cloud._view,
                    bool(superpoints),
                )
        with self._lock:
            self._native.merge(scene)

    def scores(self) -> Scores:
        """By names such as "object.f1_50", mostly in percent. An undefined one is absent."""
        with self._lock:
            return self._native.scores()


def _check_shapes(found: Array, wanted: Array, weights: Array) -> None:
    if found.ndim > 2:
        raise ValueError(f"predicted must have the shape (N,) or (H, W), not {found.shape}")
    for name, array in (("truth", wanted), ("confidence", weights)):
        if array is not None and array.shape != found.shape:
            raise ValueError(f"{name} must have the shape of predicted, {found.shape}, not {array.shape}")


def metrics(
    predicted: Any, truth: Any, points: Scan = None, *, threads: int = 0, **settings: Unpack[ScoreSettings]
) -> Scores:
    """The scores of one scene, by name. The arguments are those of `Evaluation.add`.

    >>> roomcut.metrics(roomcut.segment(cloud), cloud.truth)["object.f1_50"]
    """
    evaluation = Evaluation(threads)
    evaluation.add(predicted, truth, points, **settings)
    return evaluation.scores()


@dataclass
class Evaluated:
    scores: Scores  #: pooled over the cases
    cases: dict[str, Scores]
    notes: list[str]


def evaluate(
    predicted: PathLike,
    truth: PathLike | Sequence[PathLike],
    *,
    level: Level | None = None,
    superpoints: bool = False,
    fields: str | Sequence[str] = (),
    truth_fields: str | Sequence[str] = (),
    none: NoLabel = None,
    truth_none: NoLabel = None,
    confidence_field: str = "",
    scan: PathLike | None = None,
    use_points: bool = True,
    partial: bool = False,
    threads: int = 0,
) -> Evaluated:
    """Scores a file against a file, or a folder against a folder, as `roomcut eval` does.

    Args:
        truth: several are as many annotators.
        fields, truth_fields: where the labels are, if not under roomcut's names, as in "object=instance".
        scan: the points, or a folder of scans, if neither side has them.
        use_points: without them, boxes and the boundaries in clouds are not scored.
        partial: leave out a truth that has no prediction, instead of refusing.

    The other arguments are as for `Evaluation.add`.
    """
    truths = (
        truth if isinstance(truth, Sequence) and not isinstance(truth, str | bytes | os.PathLike) else [truth]
    )
    options = {
        "level": level,
        "superpoints": bool(superpoints),
        "fields": names_of("fields", fields),
        "truth_fields": names_of("truth_fields", truth_fields),
        "none": _values("none", none),
        "truth_none": _values("truth_none", truth_none),
        "confidence_field": names_of("confidence_field", [confidence_field])[0],
        "scan": "" if scan is None else path_of("scan", scan),
        "use_points": bool(use_points),
        "partial": bool(partial),
        "threads": threads_of(threads),
    }
    result = _core.evaluate(
        path_of("predicted", predicted), [path_of("truth", one) for one in truths], options
    )
    warn(result.notes)
    return result
