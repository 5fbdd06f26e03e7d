// The kernel is loaded and never run.
#include <algorithm>

#include "harness/cuda/probe.hpp"

namespace reprise::cuda {
namespace {

__global__ void probe() {}

}  // namespace

cudaError_t load_a_kernel() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, probe);
}

int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

}  // namespace reprise::cuda
