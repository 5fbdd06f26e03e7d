"""The convolution with a kernel that varies over the image, with one thread for each pixel."""

from typing import Any

import cupy
import numpy as np
from numpy.typing import NDArray

import reprise

SOURCE = """
extern "C" __global__ void convolve(const float* image, const double* kernels, float* out, int width, int height, int side) {
  const int left = blockIdx.x * blockDim.x + threadIdx.x;
  const int top = blockIdx.y * blockDim.y + threadIdx.y;
  if (left + side > width || top + side > height) return;
  const int cells_in_row = width / side;
  const double* tap = kernels + (size_t(top / side) * cells_in_row + left / side) * side * side;
  double sum = 0;
  for (int y = top; y < top + side; ++y)
    for (int x = left; x < left + side; ++x) sum += *tap++ * image[size_t(y) * width + x];
  out[size_t(top + side / 2) * width + left + side / 2] = float(sum);
}
"""
kernel = cupy.RawKernel(SOURCE, "convolve")


@reprise.variant
def convolve(image: NDArray[Any], kernel_basis: NDArray[Any], kernel_weights: NDArray[Any], block: int) -> Any:
    height, width = image.shape
    with reprise.stage("upload"):
        pixels, basis, weights = (cupy.asarray(array) for array in (image, kernel_basis, kernel_weights))
    with reprise.stage("convolve"):
        kernels = weights.reshape(-1, len(basis)) @ basis.reshape(len(basis), -1)
        out = cupy.zeros_like(pixels)
        sizes = [np.int32(size) for size in (width, height, basis.shape[1])]
        kernel((-(-width // block), -(-height // block)), (block, block), (pixels, kernels, out, *sizes))
    with reprise.stage("download"):
        return cupy.asnumpy(out)


convolve.serve()
