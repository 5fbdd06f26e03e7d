#pragma once

#include <mutex>
#include <string>

#include "harness/cuda/stream.hpp"
#include "reprise/errors.hpp"
#include "support/host_device.hpp"

namespace reprise::cuda {

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffffU;

struct Shape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
};

/// One thread for each of `count` items.
inline Shape cover(std::size_t count, unsigned block = 256) {
  return {static_cast<unsigned>(pieces<std::size_t>(count, block)), block};
}

/// Throws Unavailable if this GPU lacks the shared memory.
template <class Kernel>
void grant_shared_memory(Kernel kernel, std::size_t bytes) {
  constexpr std::size_t granted_without_asking = 32 << 10;  // 48 KiB, less room for static shared memory.
  if (bytes <= granted_without_asking) return;
  if (bytes > shared_memory_limit()) {
    throw Unavailable("it needs " + std::to_string(bytes >> 10) +
                      " KiB of shared memory for these parameters, more than this GPU has");
  }
  // The grant holds for the whole process, so it is only ever raised, and no thread can lower another's.
  static std::mutex granting;
  const std::scoped_lock lock(granting);
  cudaFuncAttributes attributes{};
  REPRISE_CUDA(cudaFuncGetAttributes(&attributes, kernel));
  if (static_cast<int>(bytes) > attributes.maxDynamicSharedSizeBytes)
    REPRISE_CUDA(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)));
}

/// Queues a kernel and checks that it started. An empty grid does nothing. Throws Unavailable if this GPU
/// lacks the shared memory.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Shape& shape, cudaStream_t stream,
            Arguments&&... arguments) {
  if (shape.grid.x == 0 || shape.grid.y == 0 || shape.grid.z == 0) return;
  grant_shared_memory(kernel, shape.shared_bytes);
  kernel<<<shape.grid, shape.block, shape.shared_bytes, stream>>>(arguments...);
  const cudaError_t kernel_launch = cudaGetLastError();
  REPRISE_CUDA(kernel_launch);
}

/// This thread's number in a one-dimensional grid.
__device__ inline std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

/// The block's dynamic shared memory.
template <class T>
__device__ T* shared_memory() {
  extern __shared__ __align__(16) unsigned char block_memory[];
  return reinterpret_cast<T*>(block_memory);
}

/// Combines the values of a full warp, and gives every lane the result.
template <class T, class Combine>
__device__ T warp_reduce(T value, Combine combine) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(all_lanes, value, distance));
  return value;
}

template <class T>
__device__ T warp_sum(T value) {
  return warp_reduce(value, [](T first, T second) { return first + second; });
}

template <class T>
__device__ T warp_min(T value) {
  return warp_reduce(value, [](T first, T second) { return min(first, second); });
}

template <class T>
__device__ T warp_max(T value) {
  return warp_reduce(value, [](T first, T second) { return max(first, second); });
}

/// The sum over a one-dimensional block of full warps, in every thread, added in a fixed order.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T warp_sums[warp_size];
  const unsigned lane = threadIdx.x % warp_size;
  value = warp_sum(value);
  __syncthreads();  // An earlier call may still be reading.
  if (lane == 0) warp_sums[threadIdx.x / warp_size] = value;
  __syncthreads();
  return warp_sum(lane < blockDim.x / warp_size ? warp_sums[lane] : T{});
}

}  // namespace reprise::cuda
