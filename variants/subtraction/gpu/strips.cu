// Collapses the basis. A few thousand short sums: bound by its launch.
#include "variants/subtraction/gpu/strips.cuh"

namespace reprise::subtraction {
namespace {

__global__ void collapse_basis(Geometry geometry, BasisView basis, const double* solution, double* images) {
  const int k = cuda::thread_index();
  if (k >= geometry.kernel_terms() * geometry.taps()) return;
  const int term = k / geometry.taps();
  const int tap = k % geometry.taps();
  const int width = geometry.kernel_width();
  images[term * geometry.taps() + tap % width * width + tap / width] =
      collapsed_tap(geometry, basis, solution, term, tap);
}

}  // namespace

const double* CollapsedBasis::make(BasisView basis, const double* solution,
                                   const cuda::Stream& stream) const {
  cuda::launch(collapse_basis, cuda::cover(images_.size(), 64), stream, geometry_, basis, solution,
               images_.data());
  return images_.data();
}

}  // namespace reprise::subtraction
