// With the series running fastest, every read is coalesced whatever the harmonic. But a bin's powers have
// left the L2 cache before they are needed again, so it is bound by memory. Best sums are written in the
// usual order.
#include "variants/pulsar/gpu/sum_steps.hpp"
#include "variants/pulsar/gpu/tiles.cuh"
#include "variants/pulsar/sum/factories.hpp"

namespace reprise::pulsar {
namespace {

constexpr int side = cuda::warp_size;
constexpr int block_rows = 8;

__global__ void transpose(const float* __restrict__ from, Shape shape, Tiles tiles, float* __restrict__ to) {
  __shared__ float tile[side][side + 1];
  const int series = tiles.line() * side;
  const int column = tiles.first();
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < side; y += block_rows) {
    if (series + y < shape.series && column + x < shape.columns)
      tile[y][x] = from[shape.index({series + y, 0, column + x})];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < side; y += block_rows) {
    if (series + x < shape.series && column + y < shape.columns)
      to[std::int64_t{column + y} * shape.series + series + x] = tile[x][y];
  }
}

template <Algorithm A, class Sink>
__global__ void sum_across_series(const SumPlan plan, const float* __restrict__ powers, Tiles tiles,
                                  Sink sink) {
  const Place place{tiles.line() * side + static_cast<int>(threadIdx.x), 0,
                    tiles.first() + static_cast<int>(threadIdx.y)};
  if (place.series >= plan.shape.series || place.cell >= plan.stages[0].end) return;
  const auto read = [&](int, int column) {
    return powers[std::int64_t{column} * plan.shape.series + place.series];
  };
  sum_cell<A>(plan, place, read, sink);
}

class BinMajor : public GpuSumSteps {
 public:
  explicit BinMajor(const Setup<HarmonicSum>& setup)
      : GpuSumSteps(setup.input, setup.output),
        shape_(setup.input.plan.shape),
        transposed_(setup.input.powers.size()) {}

 private:
  const float* arrange(const float* powers, Stages& stages) override {
    const auto scope = stages.scope("transpose", stream);
    const Tiles tiles(pieces(shape_.series, side), shape_.columns, side);
    cuda::launch(transpose, {tiles.count, {side, block_rows}}, stream, powers, shape_, tiles,
                 transposed_.data());
    return transposed_.data();
  }

  void sum(const SumJob& job) override {
    const Tiles tiles(pieces(shape_.series, side), job.plan.stages[0].end, block_rows);
    with_kernel_types(job, [&]<class Sink>(auto algorithm, Sink sink) {
      cuda::launch(sum_across_series<algorithm(), Sink>, {tiles.count, {side, block_rows}}, job.stream,
                   job.plan, job.powers, tiles, sink);
    });
  }

  Shape shape_;
  cuda::Buffer<float> transposed_;
};

}  // namespace

std::unique_ptr<SumSteps> bin_major_sums(const Setup<HarmonicSum>& setup) {
  return std::make_unique<BinMajor>(setup);
}

}  // namespace reprise::pulsar
