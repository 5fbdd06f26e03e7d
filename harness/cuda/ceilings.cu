// The GPU's ceilings. Each kernel is bound by one resource alone: memory, the fp32 or fp64 units, or the
// launch.
#include <algorithm>
#include <limits>

#include "harness/cuda/launch.cuh"
#include "harness/device/gpu.hpp"

namespace reprise::gpu {
namespace {

constexpr int chains = 16;
constexpr int rounds = 4096;
constexpr unsigned block = 256;

__global__ void read_memory(const uint4* data, std::size_t count, unsigned* sink) {
  unsigned bits = 0;
#pragma unroll 4
  for (std::size_t i = cuda::thread_index(); i < count; i += std::size_t{gridDim.x} * blockDim.x) {
    const uint4 word = data[i];
    bits |= word.x | word.y | word.z | word.w;
  }
  if (bits == 0) *sink = bits;
}

template <class Real>
__global__ void multiply_add(Real factor, Real offset, unsigned* sink) {
  Real sums[chains];
  for (int chain = 0; chain < chains; ++chain) sums[chain] = static_cast<Real>(threadIdx.x + chain) * offset;
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (Real& sum : sums) sum = sum * factor + offset;
  }
  Real total = 0;
  for (const Real sum : sums) total += sum;
  if (total < 0) *sink = 0;
}

__global__ void do_nothing() {}

template <class Work>
double best_seconds(cuda::Stream& stream, Work work) {
  double best = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 8; ++attempt) {
    const int first = stream.mark();
    work();
    best = std::min(best, stream.seconds_between(first, stream.mark()));
    stream.forget_marks();
  }
  return best;
}

}  // namespace

Ceilings measure_ceilings() {
  std::size_t free = 0;
  std::size_t total = 0;
  REPRISE_CUDA(cudaMemGetInfo(&free, &total));
  const std::size_t count = std::min(std::size_t{2} << 30, free / 4) / sizeof(uint4);
  const cuda::Buffer<uint4> from(count);
  const cuda::Buffer<uint4> to(count);
  const cuda::Buffer<unsigned> sink(1);
  HostArray<uint4> host(std::min(count, (std::size_t{128} << 20) / sizeof(uint4)));
  const cuda::Pin pin(host);
  cuda::Stream stream;
  poison_buffers();

  const cuda::Shape full{static_cast<unsigned>(cuda::multiprocessor_count()) * 32, block};
  const auto bytes = static_cast<double>(count * sizeof(uint4));
  const auto host_bytes = static_cast<double>(host.size() * sizeof(uint4));
  const double operations = 2.0 * chains * rounds * full.grid.x * block;
  constexpr int launches = 1000;
  const auto seconds = [&](auto work) { return best_seconds(stream, work); };

  Ceilings ceilings;
  ceilings.fp32_flops = operations / seconds([&] {
                          cuda::launch(multiply_add<float>, full, stream, 0.999F, 0.3F, sink.data());
                        });
  ceilings.fp64_flops = operations / seconds([&] {
                          cuda::launch(multiply_add<double>, full, stream, 0.999, 0.3, sink.data());
                        });
  ceilings.copy_bytes_per_s = 2 * bytes / seconds([&] { stream.copy(to.data(), from.data(), count); });
  ceilings.read_bytes_per_s =
      bytes / seconds([&] { cuda::launch(read_memory, full, stream, from.data(), count, sink.data()); });
  ceilings.download_bytes_per_s =
      host_bytes / seconds([&] { stream.copy(host.data(), from.data(), host.size()); });
  ceilings.upload_bytes_per_s = host_bytes / seconds([&] { stream.upload(to, host); });
  ceilings.launch_s = seconds([&] {
                        for (int i = 0; i < launches; ++i) cuda::launch(do_nothing, {1, 1}, stream);
                      }) /
                      launches;
  return ceilings;
}

}  // namespace reprise::gpu
