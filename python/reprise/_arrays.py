"""From the arrays of NumPy, astropy, CuPy and PyTorch to the extension's views of them, and back."""

import contextlib
import sys
from types import ModuleType
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reprise import _core
from reprise._astropy import without_scale
from reprise._errors import InputError


class SupportsDLPack(Protocol):
    """An array of any library that follows the DLPack protocol."""

    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...
    def __dlpack_device__(self) -> Any: ...


AnyArray: TypeAlias = ArrayLike | SupportsDLPack

# DLPack's numbers for a GPU's memory and for managed memory, and for CUDA's default stream.
_ON_GPU = (2, 13)
_DEFAULT_STREAM = 1


def _library(name: str, class_name: str, array: object) -> ModuleType | None:
    """Returns the library if the array is one of its own. It imports nothing."""
    library = sys.modules.get(name)
    return library if library is not None and isinstance(array, getattr(library, class_name)) else None


def _from_dlpack(array: Any) -> _core.Array:
    torch, cupy = _library("torch", "Tensor", array), _library("cupy", "ndarray", array)
    if torch:
        array = array.detach().resolve_neg()
    if array.__dlpack_device__()[0] not in _ON_GPU:
        return _core.Array.from_dlpack(array.__dlpack__(), 0)
    # Both libraries know their current stream only for their current device.
    with torch.cuda.device(array.device) if torch else array.device if cupy else contextlib.nullcontext():
        current = (
            torch.cuda.current_stream().cuda_stream if torch else cupy.cuda.get_current_stream().ptr if cupy else 0
        )
        # Any other library makes the stream that it is given wait for its own.
        stream = current or _DEFAULT_STREAM
        return _core.Array.from_dlpack(array.__dlpack__(stream=stream), stream)


def _is_foreign(array: object) -> bool:
    return hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray)


def split_mask(array: Any) -> tuple[Any, NDArray[np.bool_] | None]:
    """Returns the values of an array, and its mask if any element is masked, as NumPy and astropy can do."""
    if _is_foreign(array):
        return array, None
    if isinstance(array, list | tuple) and any(isinstance(part, np.ma.MaskedArray) for part in array):
        array = np.ma.asarray(array)
    kind = type(array).__name__
    array = without_scale(np.asanyarray(array))
    mask = getattr(array, "mask", False)
    values = np.asarray(getattr(array, "unmasked", array))
    if values.dtype == object and values.ndim == 0:
        raise TypeError(f"an array is needed, and this is of the type {kind}; pass its values, such as an HDU's .data")
    if values.dtype.kind not in "buif":
        raise TypeError(f"an array must hold truth values, integers or real numbers, and this one holds {values.dtype}")
    return values, np.broadcast_to(mask, values.shape).astype(bool, copy=False) if np.any(mask) else None


def view_of(array: AnyArray, *, nan_for_masked: bool = False) -> _core.Array:
    """Returns a view of an array's own memory. Only an array with masked elements is copied, if it is taken at all."""
    values, mask = split_mask(array)
    if _is_foreign(values):
        return _from_dlpack(values)
    if mask is not None:
        if not nan_for_masked:
            raise InputError("this array has masked elements, which mean nothing here; give them values with filled()")
        values = filled_with_nan(values, mask)
    return _core.Array.from_buffer(values, values.dtype.kind, values.dtype.str[0] == ">")


def filled_with_nan(values: NDArray[Any], mask: NDArray[np.bool_]) -> NDArray[Any]:
    """Returns a copy, in the smallest type of real that holds every value exactly."""
    filled = values.astype(np.promote_types(values.dtype, np.float32))
    if values.dtype.kind in "iu" and np.any(np.abs(filled[~mask]) >= 2**53):
        raise InputError("this masked array has integers from 2^53 on, which no real number holds exactly")
    filled[mask] = np.nan
    return filled


def empty_on_gpu(beside: Any, dtype: str) -> Any:
    """Returns a new array with the shape, library and GPU of one of CuPy's or PyTorch's, and None for any other."""
    if (torch := _library("torch", "Tensor", beside)) and beside.is_cuda:
        return torch.empty(beside.shape, dtype=getattr(torch, dtype), device=beside.device)
    if cupy := _library("cupy", "ndarray", beside):
        with beside.device:
            return cupy.empty(beside.shape, dtype)
    return None
