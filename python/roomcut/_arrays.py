"""Arguments, checked and laid out as the engine needs them, and results in the caller's array library.

torch and CuPy are never imported here: whoever holds one of their arrays has imported them.
"""

import operator
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core

Array: TypeAlias = Any
"""A NumPy array, a torch tensor or a CuPy array. Results are of the kind and on the device of the input."""
PathLike: TypeAlias = str | os.PathLike[str]

_PACKAGE = str(Path(__file__).parent)


class Note(UserWarning):
    """Something that you should know of an input or an output, such as a close call on a scan's unit."""

    __module__ = "roomcut"


def warn(notes: Iterable[str]) -> None:
    """Shows each at the line that called into the package."""
    for note in notes:
        level, frame = 1, sys._getframe()
        while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
            level, frame = level + 1, frame.f_back
        warnings.warn(note, Note, stacklevel=level)


def path_of(name: str, value: object) -> str:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(value).__name__}")
    path = os.fsdecode(value)
    if not path or "\0" in path:
        raise ValueError(f"{name} must be a path, not {path!r}")
    return path


def changed_at(path: PathLike) -> int | None:
    """When a file was last changed, if there is one."""
    try:
        return Path(path).stat().st_mtime_ns
    except (OSError, ValueError):
        return None


def count_of(name: str, value: Any, most: int = 2**31 - 1) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not 0 <= count <= most:
        raise ValueError(f"{name} must be from 0 to {most}, not {count}")
    return count


def threads_of(value: Any) -> int:
    return count_of("threads", value, 1024)


def budget_of(memory: float | None) -> int:
    return 0 if memory is None else count_of("memory", int(numbers("memory", memory)), 2**63)


def names_of(name: str, given: object, one: str = "a name") -> list[str]:
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, Sequence) or not all(isinstance(each, str) for each in names):
        raise TypeError(f"{name} must be {one}, or a list of them, not {given!r}")
    return list(names)


def _is(value: object, library: str, type_name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), type_name, ()))


def is_torch(value: object) -> bool:
    return _is(value, "torch", "Tensor")


def gpu_of(value: Array) -> int | None:
    """The ordinal of the CUDA device that a tensor lies on."""
    if type(value) is np.ndarray:
        return None
    if is_torch(value):
        return value.device.index if value.is_cuda else None
    return value.device.id if _is(value, "cupy", "ndarray") else None


def await_producer(tensor: Array) -> None:
    """The engine has a CUDA stream of its own, so the work that fills a tensor has to be over."""
    if is_torch(tensor):
        sys.modules["torch"].cuda.current_stream(tensor.device).synchronize()
    else:
        with tensor.device:
            sys.modules["cupy"].cuda.get_current_stream().synchronize()


def maker_like(value: Array) -> Callable[[Array], Array] | None:
    """What turns an array into one of `value`'s library and device; None for NumPy."""
    if type(value) is np.ndarray:
        return None
    if is_torch(value):
        torch, place = sys.modules["torch"], value.device
        return lambda array: torch.as_tensor(array, device=place)
    if not _is(value, "cupy", "ndarray"):
        return None
    device = value.device

    def to_cupy(array: Array) -> Array:
        with device:
            return sys.modules["cupy"].asarray(array)

    return to_cupy


def empty_beside(tensor: Array, type_name: str) -> Array:
    """One value for each row, in the tensor's library and memory, with no earlier work on it pending."""
    if is_torch(tensor):
        made = tensor.new_empty(len(tensor), dtype=getattr(sys.modules["torch"], type_name))
    else:
        with tensor.device:
            made = sys.modules["cupy"].empty(len(tensor), type_name)
    if gpu_of(made) is not None:
        await_producer(made)
    return made


def convert_fields(result: Any, make: Callable[[Array], Array] | None) -> None:
    if make is not None:
        vars(result).update({k: make(v) for k, v in vars(result).items() if isinstance(v, np.ndarray)})


def on_host(name: str, value: Any, kinds: str = "fiu") -> NDArray[Any]:
    """A NumPy array of one of these kinds, in the machine's byte order, copied only if it has to be."""
    if type(value) is np.ndarray and value.dtype.kind in kinds and value.dtype.isnative:
        return value
    if is_torch(value):
        value = value.detach().cpu()
        value = (value.float() if value.is_floating_point() and value.element_size() < 4 else value).numpy()
    elif _is(value, "cupy", "ndarray"):
        value = value.get()
    elif isinstance(value, np.ma.MaskedArray) and value.dtype.kind in "fiu" and "f" in kinds:
        value = value.filled(np.nan) if value.dtype.kind == "f" else value.filled(0)
    elif type(value).__module__.startswith("open3d") and hasattr(value, "cpu"):
        value = (value.as_tensor() if hasattr(value, "as_tensor") else value).cpu().numpy()
    elif hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        value = np.from_dlpack(value)
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} is no array: {error}") from None
    if array.dtype.kind not in kinds:
        held = type(value).__name__ if array.ndim == 0 else f"of {array.dtype}"
        raise TypeError(f"{name} must be an array of {'numbers' if 'f' in kinds else 'integers'}, not {held}")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def numbers(name: str, value: Any, *shape: int) -> Any:
    """Floats in nested lists of this shape, or one float; None stays None."""
    if value is None or (type(value) is float and not shape):
        return value
    array = on_host(name, value)
    if array.shape != shape:
        raise ValueError(
            f"{name} must {f'have the shape {shape}' if shape else 'be one number'}, not {array.shape}"
        )
    return array.astype(np.float64).tolist()


def _check_rows(name: str, array: Array, count: int | None) -> None:
    shape = tuple(array.shape)
    if len(shape) == 2 and shape[1] == 3 and count in (None, shape[0]):
        return
    hint = ""
    if len(shape) == 2 and shape[1] != 3 and shape[0] == 3:
        hint = f"; pass {name}.T"
    elif len(shape) == 2 and shape[1] > 3:
        hint = f"; pass three of its columns, as in {name}[:, :3]"
    elif len(shape) > 2 and shape[-1] == 3:
        hint = f"; pass one scan at a time, as {name}.reshape(-1, 3)"
    raise ValueError(f"{name} must have the shape ({'N' if count is None else count}, 3), not {shape}{hint}")


def _tensor_type(name: str, tensor: Array) -> str:
    type_name = str(tensor.dtype).removeprefix("torch.")
    if "float" not in type_name and "int" not in type_name:
        raise TypeError(f"{name} must be an array of numbers, not of {type_name}")
    return type_name


def _cast(tensor: Array, type_name: str) -> Array:
    return (
        tensor.to(getattr(sys.modules["torch"], type_name)) if is_torch(tensor) else tensor.astype(type_name)
    )


def _with_packed_rows(array: Array) -> Array:
    if is_torch(array):
        return (
            array.detach() if array.stride(1) == 1 and array.stride(0) >= 3 else array.detach().contiguous()
        )
    step, item_step = array.strides
    return array if item_step == array.itemsize and step >= 3 * item_step else array.copy(order="C")


def stays_a_tensor(value: object) -> bool:
    return gpu_of(value) is not None or (is_torch(value) and value.is_cpu)  # type: ignore[attr-defined]


def vectors(name: str, value: Any, count: int | None = None) -> Array:
    """N x 3 of float32 or float64, each row packed. The rows may have any stride and alignment."""
    if stays_a_tensor(value):
        _check_rows(name, value, count)
        type_name = _tensor_type(name, value)
        if type_name not in ("float32", "float64"):
            value = _cast(value, "float32" if "float" in type_name else "float64")
        return _with_packed_rows(value)
    if isinstance(value, np.ma.MaskedArray) and value.dtype.kind in "iu":
        value = value.astype(np.float64)
    array = on_host(name, value)
    _check_rows(name, array, count)
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float32 if array.dtype == np.float16 else np.float64)
    return _with_packed_rows(array)


def tensor_as_bytes(colors: Array) -> Array:
    """What `colors_as_bytes` does on the host, in the operations that torch and CuPy share."""
    fractional = "float" in str(colors.dtype)
    values = _cast(colors, "float64")
    plausible = values[values <= 65535]
    highest = float(plausible.max()) if len(plausible) else 0
    values = values * (255 if fractional and highest < 2 else 1 if highest < 256 else 255 / 65535) + 0.5
    values[~(values > 0)] = 0
    return _cast(values.clip(0, 255), "uint8")


def _refuse_signed(name: str, colors: Array) -> None:
    """Noise may take a colour a little below black, but not as far as normalising it does."""
    sample = on_host(name, colors[:: 1 + len(colors) // 256])
    if (sample < 0).any() and (sample < -0.25 * np.fmax.reduce(sample, axis=None)).mean() > 0.05:
        raise ValueError(
            f"{name} must run from 0 to 1, 255 or 65535, but many are negative; undo their scaling"
        )


def color_rows(name: str, value: Any, count: int) -> Array:
    """N x 3 bytes. The brightest value tells whether white is 1, 255 or 65535."""
    if gpu_of(value) is not None:
        _check_rows(name, value, count)
        if _tensor_type(name, value) == "uint8":
            return _with_packed_rows(value)
        _refuse_signed(name, value)
        return _with_packed_rows(tensor_as_bytes(value))
    array = on_host(name, value)
    _check_rows(name, array, count)
    if array.dtype == np.uint8 or count == 0:
        return _with_packed_rows(array.astype(np.uint8, copy=False))
    _refuse_signed(name, array)
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        array = array.astype(np.float32)
    return _core.colors_as_bytes(array if min(array.strides) > 0 else array.copy(), array.dtype.str[1:])


def color_image(name: str, value: Any) -> NDArray[np.uint8]:
    """H x W x 3 packed bytes, from grey, RGB or RGBA of any type."""
    array = on_host(name, value)
    if array.dtype == np.uint8 and array.shape[2:] == (3,):
        return np.ascontiguousarray(array)
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4):
        hint = "; put the channels last" if array.ndim == 3 and array.shape[0] in (1, 3, 4) else ""
        raise ValueError(f"{name} must have the shape (H, W, 3), not {array.shape}{hint}")
    rgb = np.ascontiguousarray(array.repeat(3, axis=2) if array.shape[2] == 1 else array[..., :3])
    return (
        rgb
        if rgb.dtype == np.uint8
        else color_rows(name, rgb.reshape(-1, 3), rgb.size // 3).reshape(rgb.shape)
    )


def integers(name: str, value: Any, dtype: type[np.integer[Any]]) -> NDArray[Any]:
    """A packed array of this type. Floats will do if they are whole, as from numpy.loadtxt."""
    array = on_host(name, value, "fiub")
    if array.dtype == dtype:
        return np.ascontiguousarray(array)
    with np.errstate(invalid="ignore"):
        packed = np.ascontiguousarray(array, dtype)
    if not np.can_cast(array.dtype, dtype) and not np.array_equal(packed, array):
        limits = np.iinfo(dtype)
        raise ValueError(f"{name} must hold whole numbers from {limits.min} to {limits.max}")
    return packed
