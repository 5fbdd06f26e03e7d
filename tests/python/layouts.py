"""The ways in which the same values can lie in memory."""

import numpy as np


class OnlyDLPack:
    """An array of a library that offers nothing but DLPack."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def with_gaps(array):
    wide = np.zeros([2 * side + 1 for side in array.shape], array.dtype)
    view = wide[(slice(1, None, 2),) * array.ndim]
    view[...] = array
    return view


def unaligned(array):
    return np.frombuffer(b"?" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "axes-rolled": lambda array: np.moveaxis(np.moveaxis(array, 0, -1).copy(), -1, 0),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "with-gaps": with_gaps,
    "unaligned-and-read-only": unaligned,
    "nothing-masked": lambda array: np.ma.masked_array(array, False),
    "dlpack": lambda array: OnlyDLPack(with_gaps(array)),
}
