#pragma once

// Marks logic that the CPU and the GPU share, so that tests without a GPU cover it.
#ifdef __CUDACC__
#define REPRISE_HOST_DEVICE __host__ __device__
#else
#define REPRISE_HOST_DEVICE
#endif

// Unrolls the loop that follows, of up to 32 rounds.
#ifdef __CUDA_ARCH__
#define REPRISE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define REPRISE_UNROLL
#else
#define REPRISE_UNROLL _Pragma("GCC unroll 32")
#endif

namespace reprise {

/// Ceiling division: the number of pieces of `size` that cover `count`.
template <class T>
REPRISE_HOST_DEVICE constexpr T pieces(T count, T size) {
  return (count + size - 1) / size;
}

template <class T>
REPRISE_HOST_DEVICE constexpr T round_up(T count, T multiple) {
  return pieces(count, multiple) * multiple;
}

}  // namespace reprise
