// A simulation that measures its own field, on its own stream, without copying it. Two bubbles grow until
// they join, and the Euler number falls from 2 to 1.
#include <thrust/device_vector.h>

#include <cstdio>

#include "variants/minkowski/device_analysis.hpp"

namespace {

using namespace reprise;
using namespace reprise::minkowski;

// A block for each row.
__global__ void grow_bubbles(float* depth, Extent extent, float radius) {
  const float x = fabsf(threadIdx.x - 63.5F) - 24;
  depth[extent.index(threadIdx.x, blockIdx.x, blockIdx.y)] =
      radius - norm3df(x, blockIdx.x - 39.5F, blockIdx.y - 39.5F);
}

void simulate(cudaStream_t stream) {
  const Extent extent{128, 80, 80};
  DeviceAnalysis analysis(extent);
  thrust::device_vector<float> depth(extent.voxels());
  const Measures measures({1, 1, 1});
  for (int radius = 10; radius <= 30; radius += 10) {
    grow_bubbles<<<dim3(extent.y, extent.z), extent.x, 0, stream>>>(depth.data().get(), extent, radius);
    analysis.queue(Field::planar(depth.data().get(), VoxelType::F32, extent), {Op::Ge, 0}, stream);
    const Functionals shape = measures.of(analysis.counts());
    std::printf("radius %d: volume %.0f, surface %.0f, Euler number %.0f\n", radius, shape.volume,
                shape.surface, shape.euler_6);
  }
}

}  // namespace

int main() {
  try {
    simulate(cudaStreamPerThread);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
