"""PCA-SIFT keypoints and descriptors, and the matches between two pictures."""

import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reprise import _core
from reprise._arrays import AnyArray, view_of
from reprise._calls import RunInfo, device_number, switch
from reprise._errors import InputError

_KEYPOINT_COLUMNS = 4
_DESCRIPTOR_COLUMNS = 36
_MOST_CHANNELS = 4
_SIFT_COLUMNS = 128
# Pillow's modes whose samples are neither greys nor red, green and blue.
_OTHER_COLOURS = ("P", "PA", "CMYK", "YCbCr", "LAB", "HSV")


@dataclass(frozen=True, kw_only=True, eq=False)
class Features(RunInfo):
    """The keypoints of one picture. In a batch, `notes` and `engine_s` are those of the whole batch."""

    table: NDArray[np.float32]
    """A row for each keypoint, as in the command's .npy files: x, y, scale, angle and the descriptor."""

    def __len__(self) -> int:
        return len(self.table)

    @property
    def x(self) -> NDArray[np.float32]:
        """The column of each keypoint. The first pixel's centre is (0, 0)."""
        return self.table[:, 0]

    @property
    def y(self) -> NDArray[np.float32]:
        """The row of each keypoint."""
        return self.table[:, 1]

    @property
    def scale(self) -> NDArray[np.float32]:
        """The size of each keypoint, as a Gaussian's sigma in pixels."""
        return self.table[:, 2]

    @property
    def angle(self) -> NDArray[np.float32]:
        """The direction of each keypoint in radians, anticlockwise as seen on screen."""
        return self.table[:, 3]

    @property
    def descriptors(self) -> NDArray[np.float32]:
        """A row of 36 whole numbers for each keypoint."""
        return self.table[:, _KEYPOINT_COLUMNS:]


@dataclass(frozen=True, kw_only=True, eq=False)
class Matches(RunInfo):
    """The pairs of keypoints that pass Lowe's test. Each array has an element or a row for each pair."""

    index1: NDArray[np.int32]
    """The keypoint's place among the first features."""
    index2: NDArray[np.int32]
    distance: NDArray[np.float32]
    """The distance between the two descriptors."""
    ratio: NDArray[np.float32]
    """That distance, divided by the distance to the second nearest."""
    first: Features | None
    """The features that were matched, unless they were given as an array."""
    second: Features | None

    def __len__(self) -> int:
        return len(self.index1)

    @property
    def points1(self) -> NDArray[np.float32]:
        """The x and y of each match in the first picture."""
        return _points(self.first, self.index1)

    @property
    def points2(self) -> NDArray[np.float32]:
        """The x and y of each match in the second picture."""
        return _points(self.second, self.index2)


def _points(found: Features | None, indices: NDArray[np.int32]) -> NDArray[np.float32]:
    if found is None:
        raise InputError("these descriptors were given as an array, so look their keypoints up by index1 and index2")
    return found.table[indices, :2]


def _require_rgb(picture: object) -> None:
    mode = getattr(picture, "mode", None)
    if isinstance(mode, str) and mode in _OTHER_COLOURS:
        raise InputError(f"the picture has Pillow's mode {mode}; pass picture.convert('RGB')")


def _view_of_picture(picture: AnyArray) -> _core.Array:
    _require_rgb(picture)
    return view_of(picture)


class FeatureFinder:
    """Does what `features` does, also for batches, and keeps its memory for the next pictures of the same shape."""

    def __init__(
        self,
        *,
        shades: tuple[float, float] | None = None,
        stretch: bool = False,
        projection: str | os.PathLike[str] | None = None,
        device: str | None = None,
    ) -> None:
        self._shades = None if shades is None else [float(shade) for shade in shades]
        if self._shades is not None and len(self._shades) != 2:
            raise InputError("shades must be two numbers, (black, white)")
        self._stretch = switch("stretch", stretch)
        self._finder = _core.FeatureFinder(device_number(device), os.fspath(projection or ""))

    def run(self, picture: AnyArray) -> Features:
        """Finds the features of one picture."""
        return self._run_one(_view_of_picture(picture))

    def run_batch(self, pictures: AnyArray) -> list[Features]:
        """Finds the features of each picture along the first axis. On a GPU that is far quicker than one at a time."""
        for picture in pictures if isinstance(pictures, list | tuple) else ():
            _require_rgb(picture)
        view = view_of(pictures)
        if len(view.shape) == 3 and view.shape[2] <= _MOST_CHANNELS:
            raise InputError(f"the batch has the shape {tuple(view.shape)}, which is one picture in colour; use run()")
        return self._run(view)

    def _run_one(self, view: _core.Array) -> Features:
        if len(view.shape) not in (2, 3):
            raise InputError(f"the picture has the shape {tuple(view.shape)}, but must be (row, column[, channel])")
        return self._run(view.as_batch_of_one())[0]

    def _run(self, view: _core.Array) -> list[Features]:
        fields = self._finder.run(view, self._shades, self._stretch)
        return [Features(table=table, **fields) for table in fields.pop("tables")]


def features(
    picture: AnyArray,
    *,
    shades: tuple[float, float] | None = None,
    stretch: bool = False,
    projection: str | os.PathLike[str] | None = None,
    device: str | None = None,
) -> Features:
    """Finds the PCA-SIFT keypoints and descriptors of a picture, as `reprise features` does.

    Args:
        picture: An array of the shape (row, column) or (row, column, channel). The channels are grey, or red, green
            and blue, and either may be followed by alpha.
        shades: The values that mean black and white. By default bytes run from 0 to 255, and for other types the
            range is found from the values, as the command does for a TIFF file.
        stretch: Whether to spread the picture's shades from black to white, which helps a dull or dark one.
        projection: A file from `reprise train`, in place of the built-in matrix.
        device: "cpu", "gpu" or "gpu:N". By default it is the GPU that holds the array, or else the command's choice.
    """
    return FeatureFinder(shades=shades, stretch=stretch, projection=projection, device=device).run(picture)


class FeatureMatcher:
    """Does what `match` does, and keeps its memory for the next pictures or lists of the same sizes."""

    def __init__(self, *, ratio: float = 0.8, device: str | None = None) -> None:
        self._ratio = float(ratio)
        self._device = device
        self._matcher = _core.FeatureMatcher(device_number(device))
        self._finder: FeatureFinder | None = None

    def run(self, first: Features | AnyArray, second: Features | AnyArray) -> Matches:
        """Finds each of the first keypoints among the second."""
        (found1, descriptors1), (found2, descriptors2) = self._describe(first), self._describe(second)
        fields = self._matcher.run(descriptors1, descriptors2, self._ratio)
        for name, found in (("first", found1), ("second", found2)):
            fields["notes"] += tuple(f"{name}: {note}" for note in (() if found is None else found.notes))
        return Matches(first=found1, second=found2, **fields)

    def _describe(self, given: Features | AnyArray) -> tuple[Features | None, _core.Array]:
        if isinstance(given, Features):
            return given, view_of(given.descriptors)
        view = _view_of_picture(given)
        if view.shape[1:] in ([_DESCRIPTOR_COLUMNS], [_KEYPOINT_COLUMNS + _DESCRIPTOR_COLUMNS]):
            return None, view.columns_from(view.shape[1] - _DESCRIPTOR_COLUMNS)
        if len(view.shape) == 2 and view.shape[1] <= _SIFT_COLUMNS:
            raise InputError(
                f"an array has {view.shape[1]} columns, but a descriptor has {_DESCRIPTOR_COLUMNS}; "
                "if it is a narrow picture, pass its features()"
            )
        self._finder = self._finder or FeatureFinder(device=self._device)
        return self._describe(self._finder._run_one(view))


def match(
    first: Features | AnyArray, second: Features | AnyArray, *, ratio: float = 0.8, device: str | None = None
) -> Matches:
    """Matches two pictures by their PCA-SIFT descriptors, as `reprise match` does.

    Args:
        first: A result of `features`, a picture, or an array with a row for each keypoint. An array of 36 columns is
            taken as descriptors, and one of 40 as the table of a `Features` or of the command's .npy file.
        second: The one in which to find those keypoints.
        ratio: A keypoint matches if its nearest descriptor is under this many times as far as the next nearest.
        device: "cpu", "gpu" or "gpu:N". By default it is the GPU that holds an array, or else the command's choice.
    """
    return FeatureMatcher(ratio=ratio, device=device).run(first, second)
