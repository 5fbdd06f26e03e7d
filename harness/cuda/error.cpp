#include "harness/cuda/error.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <exception>

#include "reprise/errors.hpp"

namespace reprise::cuda {

void fail(cudaError_t status, const char* call, const char* file, int line) {
  cudaGetLastError();  // Clears the error, unless it has ruined the context.
  if (status == cudaErrorMemoryAllocation)
    throw Unavailable(fmt::format("too little GPU memory for {}", call));
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion) {
    throw Unavailable(
        "this build has no code for this GPU and driver: rebuild with CMAKE_CUDA_ARCHITECTURES set for it");
  }
  throw Error(fmt::format("{}: {} ({}:{})", call, cudaGetErrorString(status), file, line));
}

void report(cudaError_t status, const char* call) noexcept {
  // While an error unwinds the stack, each release would only repeat it.
  if (status == cudaSuccess || std::uncaught_exceptions() > 0) return;
  // A global object may be destroyed after the runtime has shut down and released everything itself.
  if (status == cudaErrorCudartUnloading) return;
  static_cast<void>(std::fprintf(stderr, "reprise: %s: %s\n", call, cudaGetErrorString(status)));
}

}  // namespace reprise::cuda
