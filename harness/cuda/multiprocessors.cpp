// Running on a part of the GPU, through one of CUDA's green contexts. The runtime uses whichever context is
// current, so a variant needs no change to run in one.
#include <cuda.h>
#include <fmt/format.h>

#include "harness/cuda/library.hpp"
#include "harness/cuda/stream.hpp"
#include "harness/device/gpu.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

// The device's attribute goes on counting the whole GPU. 0 stands for no limit.
thread_local int multiprocessor_limit = 0;

int multiprocessors_of_the_gpu(int& device) {
  int count = 0;
  REPRISE_CUDA(cudaGetDevice(&device));
  REPRISE_CUDA(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
  return count;
}

#if CUDA_VERSION >= 12060

#define REPRISE_GREEN(name, ...)                                                                          \
  if (const CUresult status = REPRISE_CUDA_LIBRARY("cuda", 1, name)(__VA_ARGS__); status != CUDA_SUCCESS) \
  throw Unavailable(fmt::format("this GPU cannot be confined to {} multiprocessors: {} gave error {}",    \
                                count, #name, static_cast<int>(status)))

// The context lasts as long as the process, as the GPU's primary context does.
void enter_green_context(int number, unsigned count) {
  CUdevice device = 0;
  CUdevResource whole{};
  CUdevResource part{};
  unsigned groups = 1;
  REPRISE_GREEN(cuDeviceGet, &device, number);
  REPRISE_GREEN(cuDeviceGetDevResource, device, &whole, CU_DEV_RESOURCE_TYPE_SM);
  // Without the flag, Hopper rounds the count up to a multiple of 8. It costs only large clusters of blocks.
  REPRISE_GREEN(cuDevSmResourceSplitByCount, &part, &groups, &whole, nullptr,
                CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, count);
  if (part.sm.smCount != count)
    throw Unavailable(fmt::format("this GPU cannot be confined to {} multiprocessors; the next number is {}",
                                  count, part.sm.smCount));
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  REPRISE_GREEN(cuDevResourceGenerateDesc, &description, &part, 1);
  REPRISE_GREEN(cuGreenCtxCreate, &green, description, device, CU_GREEN_CTX_DEFAULT_STREAM);
  REPRISE_GREEN(cuCtxFromGreenCtx, &context, green);
  REPRISE_GREEN(cuCtxSetCurrent, context);
}

#else

void enter_green_context(int /*number*/, unsigned /*count*/) {
  throw Unavailable("running on a part of the GPU needs a build with CUDA 12.6 or later");
}

#endif

}  // namespace

void gpu::limit_multiprocessors(int count) {
  int device = 0;
  const int all = multiprocessors_of_the_gpu(device);
  if (count > all) throw Unavailable(fmt::format("this GPU has only {} multiprocessors", all));
  if (count == all) return;
  enter_green_context(device, count);
  multiprocessor_limit = count;
}

int cuda::multiprocessor_count() {
  int device = 0;
  return multiprocessor_limit > 0 ? multiprocessor_limit : multiprocessors_of_the_gpu(device);
}

}  // namespace reprise
