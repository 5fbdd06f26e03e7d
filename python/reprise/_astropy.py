"""The pixels, units and header of astropy's images. It imports nothing of astropy that the caller has not."""

import os
import sys
from typing import Any

import numpy as np

from reprise._errors import InputError


def pixels_and_header(image: Any) -> tuple[Any, dict[str, Any] | None]:
    """Takes an HDU, a `CCDData`, an `NDData` or a `Cutout2D`. Anything else is returned as it is, with no header."""
    fits = sys.modules.get("astropy.io.fits")
    if fits and isinstance(image, fits.HDUList):
        raise TypeError("this is a whole FITS file; pass one of its images, such as hdus[0] or hdus['SCI']")
    # If a key is repeated, the first value counts, as in a file.
    header = dict(reversed(list(image.header.items()))) if hasattr(image, "header") else None
    if hasattr(image, "__array__") or hasattr(image, "__dlpack__") or not hasattr(image, "data"):
        return image, header
    if image.data is None:
        raise InputError("this HDU has no image; it is probably in the file's next one")
    if fits and header is not None and hasattr(image, "fileinfo"):
        if image.data.dtype.kind == "i" and image.data.itemsize > 1 and _scaling(header) != (1, 0):
            raise InputError("this HDU holds the stored integers; open its file without do_not_scale_image_data")
        header = _inherited_by(image, fits) | header
    mask = getattr(image, "mask", None)
    return image.data if mask is None else np.ma.masked_array(image.data, mask), header


def _is_quantity(array: object) -> bool:
    units = sys.modules.get("astropy.units")
    return units is not None and isinstance(array, units.Quantity)


def without_scale(array: Any) -> Any:
    """Turns a quantity whose unit is only a factor, such as percent or km/m, into the numbers that it stands for."""
    if _is_quantity(array) and array.unit.physical_type == "dimensionless" and not hasattr(array.unit, "function_unit"):
        return array.to("") if array.unit != "" else array
    return array


def in_unit_of(image: Any, noise: Any) -> Any:
    """Returns an image's noise in the image's own unit, if both have one."""
    unit = getattr(without_scale(image), "unit", None)
    if unit is None or not _is_quantity(noise):
        return noise
    if not noise.unit.is_equivalent(unit):
        raise InputError(f"the noise has the unit '{noise.unit}', but its image has '{unit}'")
    return noise.to_value(unit)


def _scaling(header: dict[str, Any]) -> tuple[float, float]:
    return header.get("BSCALE", 1), header.get("BZERO", 0)


def _inherited_by(hdu: Any, fits: Any) -> dict[str, Any]:
    """Follows the command: an extension inherits if INHERIT says so, or if the primary header has no image."""
    place = hdu.fileinfo()
    name = place and place["hdrLoc"] > 0 and place["file"].name
    if not isinstance(name, str) or not os.path.isfile(name):
        return {}
    primary = fits.getheader(name, 0)
    return dict(reversed(list(primary.items()))) if hdu.header.get("INHERIT", primary["NAXIS"] == 0) else {}
