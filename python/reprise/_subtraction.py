"""Alard-Lupton image subtraction."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from typing import Any, Protocol

import numpy as np

from reprise import _core
from reprise._arrays import AnyArray, empty_on_gpu, split_mask, view_of
from reprise._astropy import in_unit_of, pixels_and_header
from reprise._calls import CPU, RunInfo, Setting, device_number, settings_text
from reprise._errors import FitWarning, InputError

_IMAGES = {"difference": "float32", "noise": "float32", "mask": "uint16"}


class Header(Protocol):
    """An astropy `Header`, or a dict such as {"GAIN": 2.5}."""

    def items(self) -> Iterable[tuple[str, Any]]: ...


class ImageWithHeader(Protocol):
    """An astropy HDU or `CCDData`."""

    @property
    def data(self) -> Any: ...
    @property
    def header(self) -> Any: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class Difference(RunInfo):
    """Science minus template. The images are NumPy's, or CuPy's or PyTorch's if the science image is on a GPU."""

    difference: Any
    """It is 1e-30 where it is unusable."""
    noise: Any
    """The standard deviation of each pixel of the difference."""
    mask: Any
    """HOTPANTS's bits, of which 0x8000 marks an unusable pixel."""
    kernel_sum: float
    """A star's flux in the other image, divided by its flux in the one that was convolved."""
    convolved: str
    """The image that was convolved: "template" or "science"."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Subtraction(Difference):
    """A difference, with the model that was chosen for it and the verdict on its fit."""

    kernel_order: int
    kernel_width: int
    science_seeing: float
    """The stars' full width at half height, in pixels."""
    template_seeing: float
    substamps: int
    """The stars in the final fit."""
    difference_sigma: float
    """The scatter of the difference."""
    predicted_sigma: float
    """The mean of the noise image."""
    poor_fit: bool
    warnings: tuple[str, ...]
    """Why the result may mislead. Each is also issued as a `FitWarning`."""


def _frame(image: Any, noise: AnyArray | None, mask: Any, header: Header | None) -> _core.Frame:
    noise = in_unit_of(image, noise)
    image, own_header = pixels_and_header(image)
    header = own_header if header is None else header
    pixels, own_mask = split_mask(image)
    if mask is not None:
        mask, unknown = split_mask(mask)
        if unknown is not None:
            mask = np.where(unknown, 1, mask)
    if own_mask is not None and mask is not None:
        mask = np.asarray(mask)
        if mask.shape == own_mask.shape:  # The library refuses any other shape.
            mask = np.where(mask != 0, mask, own_mask)
    elif own_mask is not None:
        mask = own_mask
    # If a key is repeated, the first value counts, as in a file.
    values = {str(key): str(value) for key, value in reversed([] if header is None else list(header.items()))}
    return _core.Frame(
        view_of(pixels),
        None if noise is None else view_of(noise, nan_for_masked=True),
        None if mask is None else view_of(mask),
        values,
    )


def _images_on_gpu(science: object) -> dict[str, Any]:
    """Returns room for a result's images if the science image is CuPy's or PyTorch's on a GPU, and else nothing."""
    return {name: image for name, dtype in _IMAGES.items() if (image := empty_on_gpu(science, dtype)) is not None}


class TemplateSubtractor:
    """Does what `subtract` does, and copies and surveys the template only once for any number of science images."""

    def __init__(
        self,
        template: AnyArray | ImageWithHeader,
        *,
        noise: AnyArray | None = None,
        mask: AnyArray | None = None,
        header: Header | None = None,
        device: str | None = None,
        **settings: Setting,
    ) -> None:
        frame = _frame(template, noise, mask, header)
        self._subtractor = _core.TemplateSubtractor(frame, device_number(device), settings_text(settings))

    def run(
        self,
        science: AnyArray | ImageWithHeader,
        *,
        noise: AnyArray | None = None,
        mask: AnyArray | None = None,
        header: Header | None = None,
    ) -> Subtraction:
        """Subtracts the template from one science image."""
        return self._run(science, _frame(science, noise, mask, header))

    def _run(self, science: object, frame: _core.Frame) -> Subtraction:
        images = _images_on_gpu(science)
        fields = self._subtractor.run(frame, [view_of(image) for image in images.values()] or None)
        for text in fields["warnings"]:
            warnings.warn(text, FitWarning, stacklevel=3)
        return Subtraction(**fields | images)


def subtract(
    science: AnyArray | ImageWithHeader,
    template: AnyArray | ImageWithHeader,
    *,
    science_noise: AnyArray | None = None,
    template_noise: AnyArray | None = None,
    science_mask: AnyArray | None = None,
    template_mask: AnyArray | None = None,
    science_header: Header | None = None,
    template_header: Header | None = None,
    device: str | None = None,
    **settings: Setting,
) -> Subtraction:
    """Subtracts a template from a science image, as `reprise subtract` does.

    It measures each image's limits and noise, masks cosmic rays, suits the model to the stars, and judges the fit. Arrays
    on a GPU stay there.

    Args:
        science: An array of the shape (row, column), or an astropy HDU, whose header is then read too. A pixel that is
            NaN or masked is bad.
        template: The same for the template, which must be aligned with the science image and have its shape.
        science_noise, template_noise: Each pixel's standard deviation, in place of the gain's model.
        science_mask, template_mask: Not 0 where a pixel is bad.
        science_header, template_header: FITS headers, from which the gain, read noise and saturation are read. What
            neither they nor the settings give is measured from the pixels.
        device: "cpu", "gpu" or "gpu:N". By default it is the GPU that holds an image, or else the command's choice.
        **settings: The command's other options, such as kernel_width, kernel_order, convolve, units, cosmic_rays,
            science_gain and template_upper.
    """
    subtractor = TemplateSubtractor(
        template, noise=template_noise, mask=template_mask, header=template_header, device=device, **settings
    )
    return subtractor._run(science, _frame(science, science_noise, science_mask, science_header))


@dataclass(frozen=True)
class Detector:
    """What `ImageSubtractor` must be told about an image."""

    saturation: float
    """Pixels at or above this are bad. The search for stars works down from it."""
    lowest: float = 0.0
    """Pixels at or below this are bad."""
    gain: float = 1.0
    """The electrons for each count."""
    read_noise: float = 0.0
    """In electrons."""


class ImageSubtractor:
    """Fits one given model, by default HOTPANTS's, to any number of pairs of one shape.

    It measures and judges nothing, so images on its GPU never leave that GPU. This is the engine that the benchmark
    times. Its difference is in the template's units unless `units` says otherwise.

    Args:
        shape: The images' rows and columns.
        science, template: The two detectors.
        device: "cpu", "gpu" or "gpu:N". By default it is where the first pair's science image lies.
        **settings: Those of the kernel and the fit, such as kernel_width, kernel_order, convolve and units.
    """

    def __init__(
        self,
        shape: tuple[int, int],
        science: Detector,
        template: Detector,
        *,
        device: str | None = None,
        **settings: Setting,
    ) -> None:
        if len(shape) != 2:
            raise InputError(f"the shape is {tuple(shape)}, but must be (rows, columns)")
        self._make: Callable[[int], _core.ImageSubtractor] = lambda number: _core.ImageSubtractor(
            shape[1], shape[0], astuple(science), astuple(template), number, settings_text(settings)
        )
        number = device_number(device)
        self._subtractor = None if number is None else self._make(number)
        self._memories: tuple[_core.ImageMemory | _core.MaskMemory, ...] = (
            _core.ImageMemory(),
            _core.ImageMemory(),
            _core.MaskMemory(),
        )

    def run(self, science: AnyArray, template: AnyArray) -> Difference:
        """Subtracts two aligned images, which are both on the host or both on this object's GPU."""
        view = view_of(science, nan_for_masked=True)
        if len(view.shape) != 2:
            raise InputError(f"the science image has the shape {tuple(view.shape)}, but must be (row, column)")
        if self._subtractor is None:
            self._subtractor = self._make(CPU if view.gpu is None else view.gpu)
        images: dict[str, Any]
        if view.gpu is None:
            images = {name: memory.take(*view.shape) for name, memory in zip(_IMAGES, self._memories)}
        elif not (images := _images_on_gpu(science)):
            raise TypeError("outputs on a GPU can be made only with CuPy or PyTorch, so pass arrays of one of those")
        outputs = [view_of(image) for image in images.values()]
        return Difference(**images, **self._subtractor.run(view, view_of(template, nan_for_masked=True), outputs))
