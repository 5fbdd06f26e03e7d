#include "harness/device/gpu.hpp"

#include <cuda_profiler_api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <span>

#include "harness/cuda/error.hpp"

namespace reprise::gpu {
namespace {

std::string cuda_version(int number) { return fmt::format("{}.{}", number / 1000, number % 1000 / 10); }

std::string format_uuid(const cudaUUID_t& uuid) {
  const auto group = [&](std::size_t first, std::size_t count) {
    const std::span bytes(reinterpret_cast<const unsigned char*>(uuid.bytes) + first, count);
    return fmt::format("{:02x}", fmt::join(bytes, ""));
  };
  return fmt::format("GPU-{}-{}-{}-{}-{}", group(0, 4), group(4, 2), group(6, 2), group(8, 2), group(10, 6));
}

}  // namespace

std::string why_unavailable() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is installed";
  // Within a major version, any driver serves.
  if (driver / 1000 < CUDART_VERSION / 1000)
    return fmt::format("the NVIDIA driver is too old: it is for CUDA {}, and this build needs {}",
                       cuda_version(driver), CUDART_VERSION / 1000);
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  return status == cudaSuccess ? "" : cudaGetErrorString(status);
}

std::vector<Description> describe_all() {
  if (!why_unavailable().empty()) return {};
  int count = 0;
  int driver = 0;
  REPRISE_CUDA(cudaGetDeviceCount(&count));
  REPRISE_CUDA(cudaDriverGetVersion(&driver));
  std::vector<Description> all;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    std::array<char, 32> bus_id{};
    REPRISE_CUDA(cudaGetDeviceProperties(&properties, device));
    REPRISE_CUDA(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), device));
    all.push_back({.name = properties.name,
                   .pci_bus_id = bus_id.data(),
                   .uuid = format_uuid(properties.uuid),
                   .compute_capability = fmt::format("{}.{}", properties.major, properties.minor),
                   .cuda_driver = cuda_version(driver),
                   .multiprocessors = properties.multiProcessorCount,
                   .memory_bytes = properties.totalGlobalMem,
                   .l2_bytes = static_cast<std::size_t>(properties.l2CacheSize),
                   .ecc = properties.ECCEnabled != 0});
  }
  return all;
}

void finish() {
  REPRISE_CUDA(cudaGetLastError());
  REPRISE_CUDA(cudaDeviceSynchronize());
}

void flush_cache() {
  int device = 0;
  int l2_bytes = 0;
  REPRISE_CUDA(cudaGetDevice(&device));
  REPRISE_CUDA(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, device));
  const std::size_t bytes = 2 * static_cast<std::size_t>(l2_bytes);
  // Not a Buffer: it is no part of the variant's memory, and lasts as long as the context.
  static void* const filler = [&] {
    void* data = nullptr;
    REPRISE_CUDA(cudaMalloc(&data, bytes));
    return data;
  }();
  REPRISE_CUDA(cudaMemset(filler, 0, bytes));
  finish();
}

void start_profiler() { REPRISE_CUDA(cudaProfilerStart()); }

void stop_profiler() { REPRISE_CUDA(cudaProfilerStop()); }

}  // namespace reprise::gpu
