"""Minkowski functionals of a thresholded volume."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from reprise import _core
from reprise._arrays import AnyArray, view_of
from reprise._calls import RunInfo, device_number, settings_text
from reprise._errors import InputError

_OPS = {">=": "ge", ">": "gt", "<=": "le", "<": "lt", "==": "eq", "!=": "ne"}


@dataclass(frozen=True, kw_only=True)
class Functionals(RunInfo):
    """The functionals at one threshold, in the unit of `spacing`."""

    threshold: float
    volume: float
    surface: float
    mean_curvature: float
    """The integral of the mean curvature over the surface."""
    euler_6: float
    """The Euler number if voxels connect by their faces. It is whole unless the border is "interior"."""
    euler_26: float
    """The Euler number if voxels also connect by their edges and corners."""
    nan_voxels: int
    """The voxels that are NaN or masked. They count as background."""


class VolumeAnalyser:
    """Does what `minkowski` does, and keeps its memory for the next volume of the same shape and type."""

    def __init__(
        self,
        *,
        op: str = "ge",
        spacing: float | Sequence[float] = 1.0,
        border: str = "padded",
        device: str | None = None,
    ) -> None:
        given: Any = spacing
        sizes = [given] * 3 if np.ndim(given) == 0 else given
        if len(sizes) != 3:
            raise InputError(f"spacing has {len(sizes)} sizes, but must have one, or one for each of three axes")
        settings = {"op": _OPS.get(op, op), "border": border, "dz": sizes[0], "dy": sizes[1], "dx": sizes[2]}
        self._analyser = _core.VolumeAnalyser(device_number(device), settings_text(settings))

    @overload
    def run(self, volume: AnyArray, threshold: float) -> Functionals: ...
    @overload
    def run(self, volume: AnyArray, threshold: Sequence[float] | NDArray[Any]) -> list[Functionals]: ...
    def run(self, volume: AnyArray, threshold: Any) -> Functionals | list[Functionals]:
        """Measures a volume at one threshold, or at each of several."""
        is_single = isinstance(threshold, int | float) or np.ndim(threshold) == 0
        levels = [float(level) for level in ([threshold] if is_single else threshold)]
        found = self._analyser.run(view_of(volume, nan_for_masked=True), levels)
        results = [Functionals(threshold=level, **fields) for level, fields in zip(levels, found)]
        return results[0] if is_single else results


@overload
def minkowski(
    volume: AnyArray,
    threshold: float,
    *,
    op: str = "ge",
    spacing: float | Sequence[float] = 1.0,
    border: str = "padded",
    device: str | None = None,
) -> Functionals: ...
@overload
def minkowski(
    volume: AnyArray,
    threshold: Sequence[float] | NDArray[Any],
    *,
    op: str = "ge",
    spacing: float | Sequence[float] = 1.0,
    border: str = "padded",
    device: str | None = None,
) -> list[Functionals]: ...
def minkowski(
    volume: AnyArray,
    threshold: Any,
    *,
    op: str = "ge",
    spacing: float | Sequence[float] = 1.0,
    border: str = "padded",
    device: str | None = None,
) -> Functionals | list[Functionals]:
    """Measures the volume, surface, curvature and Euler number of a thresholded volume, as `reprise minkowski` does.

    Args:
        volume: An array with three axes. A voxel that is NaN or masked is background.
        threshold: One level, or several, which give a list of results. Each voxel is compared with it exactly.
        op: How the object's voxels compare with the threshold: "ge", "gt", "le", "lt", "eq" or "ne", or ">=" and so on.
        spacing: A voxel's size along each of the array's axes, in their order, or one size for all. The command's
            --spacing X,Y,Z is (Z, Y, X) here.
        border: "padded" closes objects that the volume's faces cut, and "interior" leaves them open.
        device: "cpu", "gpu" or "gpu:N". By default it is the GPU that holds the array, or else the command's choice.
    """
    result: Functionals | list[Functionals]
    result = VolumeAnalyser(op=op, spacing=spacing, border=border, device=device).run(volume, threshold)
    return result
