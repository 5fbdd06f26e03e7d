"""The Euler number of a thresholded volume, by scikit-image."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage.measure import euler_number

import reprise


@reprise.variant
def euler(volume: NDArray[Any], threshold: float, op: str, border: str) -> int:
    if (op, border, volume.ndim) != ("ge", "padded", 3):
        raise reprise.Unavailable("this program takes only one field, with op=ge and border=padded")
    # NumPy would round a Python float to the volume's own type before it compares.
    return int(euler_number(volume >= np.full((1, 1, 1), threshold), connectivity=3))


euler.serve()
