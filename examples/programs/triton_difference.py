"""One image less another, with a block of pixels for each of Triton's programs."""

from typing import Any

import torch
import triton
import triton.language as tl
from numpy.typing import NDArray

import reprise


# Triton gives annotations a meaning of its own, so its kernel has only those that it needs.
@triton.jit  # type: ignore[misc]
def kernel(first, second, out, count, block: tl.constexpr):  # type: ignore[no-untyped-def]
    places = tl.program_id(0) * block + tl.arange(0, block)
    inside = places < count
    tl.store(out + places, tl.load(first + places, inside) - tl.load(second + places, inside), inside)


@reprise.variant
def subtract(first: NDArray[Any], second: NDArray[Any], block: int) -> Any:
    with reprise.stage("upload"):
        left, right = (torch.from_numpy(array).cuda() for array in (first, second))
    with reprise.stage("subtract"):
        out = torch.empty_like(left)
        kernel[(triton.cdiv(out.numel(), block),)](left, right, out, out.numel(), block)
    with reprise.stage("download"):
        return out.cpu().numpy()


subtract.serve()
