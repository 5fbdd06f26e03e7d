#include "harness/gpu.hpp"

#include <fmt/core.h>
#include <nvtx3/nvToolsExt.h>

#include <array>

#include "harness/cuda/error.hpp"
#include "support/errors.hpp"

namespace reprise::gpu {
namespace {

nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("reprise");
  return handle;
}

}  // namespace

std::string why_unavailable() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is installed";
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
                   .compute_capability = fmt::format("{}.{}", properties.major, properties.minor),
                   .cuda_driver = fmt::format("{}.{}", driver / 1000, driver % 1000 / 10),
                   .multiprocessors = properties.multiProcessorCount,
                   .memory_bytes = properties.totalGlobalMem,
                   .l2_bytes = static_cast<std::size_t>(properties.l2CacheSize),
                   .ecc = properties.ECCEnabled != 0});
  }
  return all;
}

void select(int device) {
  if (const std::string reason = why_unavailable(); !reason.empty()) throw Unavailable(reason);
  // Since CUDA 12, this also creates the context.
  const cudaError_t status = cudaSetDevice(device);
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw Unavailable(fmt::format(
      "GPU {} cannot be used: {}", device,
      status == cudaErrorMemoryAllocation ? "too little GPU memory is free" : cudaGetErrorString(status)));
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

void push_range(const char* name) {
  nvtxEventAttributes_t range{};
  range.version = NVTX_VERSION;
  range.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  range.messageType = NVTX_MESSAGE_TYPE_ASCII;
  range.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &range);
}

void pop_range() { nvtxDomainRangePop(domain()); }

}  // namespace reprise::gpu
