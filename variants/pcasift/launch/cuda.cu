// The counting twin goes first, so that a long launch is queued behind it and the host's own time is hidden.
// The rate at which the GPU starts blocks bounds a large grid, and the launch itself a small one.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/launch/factories.hpp"
#include "variants/pcasift/launch/workload.hpp"

namespace reprise::pcasift {
namespace {

using Count = unsigned long long;

__global__ void do_nothing() {}

__global__ void count_threads(Count worth, Count* total) {
  const int threads = __syncthreads_count(1);
  if (threadIdx.x == 0 && threadIdx.y == 0) atomicAdd(total, threads * worth);
}

template <unsigned Rows>
class OnGpu : public Variant<LaunchOverhead> {
 public:
  explicit OnGpu(const Setup<LaunchOverhead>& setup) : totals_(setup.input.blocks.size()) {
    if (setup.input.blocks.front().threads % Rows != 0)
      throw Unavailable("blocks of two rows need an even step");
  }

  void run(const Input& input, Output& output, Stages& stages) override {
    cuda::clear(totals_.device.data(), input.blocks.size(), stream_);
    for (std::size_t k = 0; k < input.blocks.size(); ++k) {
      const cuda::Shape shape{dim3(input.grid, input.grid), {input.blocks[k].threads / Rows, Rows}};
      {
        const auto scope = stages.scope("count", stream_);
        cuda::launch(count_threads, shape, stream_, input.worth, totals_.device.data() + k);
      }
      const auto scope = stages.scope(input.blocks[k].stage.c_str(), stream_);
      cuda::launch(do_nothing, shape, stream_);
    }
    stream_.download(totals_, input.blocks.size());
    stream_.wait();
    std::ranges::copy(totals_.host, output.counted.begin());
  }

 private:
  cuda::Stream stream_;
  cuda::Mirror<Count> totals_;
};

}  // namespace

std::unique_ptr<Variant<LaunchOverhead>> blocks_of_one_row(const Setup<LaunchOverhead>& setup) {
  return std::make_unique<OnGpu<1>>(setup);
}

std::unique_ptr<Variant<LaunchOverhead>> blocks_of_two_rows(const Setup<LaunchOverhead>& setup) {
  return std::make_unique<OnGpu<2>>(setup);
}

}  // namespace reprise::pcasift
