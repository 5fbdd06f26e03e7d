// Choosing the GPU. A scope pushes and pops the driver's context, and does not call cudaSetDevice: setting
// the caller's device back would create a context on GPU 0 for a caller that never had one, and would lose a
// context that the caller made through the driver.
#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "harness/cuda/error.hpp"
#include "harness/cuda/library.hpp"
#include "harness/cuda/probe.hpp"
#include "harness/device/gpu.hpp"
#include "reprise/errors.hpp"

namespace reprise::gpu {
namespace {

// The driver is loaded at run time, so that the program also starts on a host without one.
struct Driver {
  decltype(&cuGetErrorString) error_string = REPRISE_CUDA_LIBRARY("cuda", 1, cuGetErrorString);
  decltype(&cuDeviceGet) get_device = REPRISE_CUDA_LIBRARY("cuda", 1, cuDeviceGet);
  decltype(&cuDevicePrimaryCtxRetain) retain = REPRISE_CUDA_LIBRARY("cuda", 1, cuDevicePrimaryCtxRetain);
  decltype(&cuCtxPushCurrent_v2) push = REPRISE_CUDA_LIBRARY("cuda", 1, cuCtxPushCurrent_v2);
  decltype(&cuCtxPopCurrent_v2) pop = REPRISE_CUDA_LIBRARY("cuda", 1, cuCtxPopCurrent_v2);
  decltype(&cuCtxGetCurrent) current = REPRISE_CUDA_LIBRARY("cuda", 1, cuCtxGetCurrent);
  decltype(&cuDevicePrimaryCtxGetState) state = REPRISE_CUDA_LIBRARY("cuda", 1, cuDevicePrimaryCtxGetState);
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

std::string describe(CUresult status) {
  if (status == CUDA_ERROR_OUT_OF_MEMORY) return "too little GPU memory is free";
  const char* text = nullptr;
  driver().error_string(status, &text);
  return text != nullptr ? text : fmt::format("driver error {}", static_cast<int>(status));
}

void require_code_for(int device) {
  const cudaError_t status = cuda::load_a_kernel();
  if (status == cudaSuccess) return;
  cudaGetLastError();
  cudaDeviceProp properties{};
  REPRISE_CUDA(cudaGetDeviceProperties(&properties, device));
  const int oldest = cuda::oldest_architecture();
  const std::string gpu = fmt::format("GPU {}, {}, has compute capability {}.{}", device, properties.name,
                                      properties.major, properties.minor);
  if (10 * properties.major + properties.minor < oldest)
    throw Unavailable(fmt::format("{}, and is too old for this build, which starts at {}.{}", gpu,
                                  oldest / 10, oldest % 10));
  throw Unavailable(
      fmt::format("{}, and cannot load this build's code ({}); update the driver, or build with "
                  "CMAKE_CUDA_ARCHITECTURES={}{}",
                  gpu, cudaGetErrorString(status), properties.major, properties.minor));
}

}  // namespace

// Until the driver is initialised, each of its calls fails.
bool is_in_use() {
  if (dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) == nullptr) return false;
  if (CUcontext context = nullptr; driver().current(&context) == CUDA_SUCCESS && context != nullptr)
    return true;
  CUdevice device = 0;
  for (int number = 0; driver().get_device(&device, number) == CUDA_SUCCESS; ++number) {
    unsigned flags = 0;
    int is_active = 0;
    if (driver().state(device, &flags, &is_active) == CUDA_SUCCESS && is_active != 0) return true;
  }
  return false;
}

Device::Device(int number) {
  if (const std::string reason = why_unavailable(); !reason.empty()) throw Unavailable(reason);
  CUdevice device = 0;
  CUcontext context = nullptr;
  CUresult status = driver().get_device(&device, number);
  if (status == CUDA_SUCCESS) status = driver().retain(&context, device);
  if (status != CUDA_SUCCESS)
    throw Unavailable(fmt::format("GPU {} cannot be used: {}", number, describe(status)));
  context_ = context;
  const DeviceScope scope(*this);
  require_code_for(number);
}

DeviceScope::DeviceScope(const Device& device) {
  const CUresult status = driver().push(static_cast<CUcontext>(device.context_));
  // A global object may be destroyed after the driver has shut down, and has nothing left to release then.
  if (status != CUDA_SUCCESS && status != CUDA_ERROR_DEINITIALIZED)
    throw cuda::Error("the GPU cannot be made current: " + describe(status));
}

DeviceScope::~DeviceScope() {
  CUcontext ours = nullptr;
  driver().pop(&ours);
}

void select(int device) {
  [[maybe_unused]] const Device checked(device);
  REPRISE_CUDA(cudaSetDevice(device));
}

}  // namespace reprise::gpu
