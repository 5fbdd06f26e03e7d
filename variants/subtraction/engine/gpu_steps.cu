// Everything that touches a pixel runs on the GPU; only the 292 x 292 solves and the decisions are left to
// one CPU core. The image, its variance and its bad pixels are convolved in fp32, strip by strip
// (gpu/strips.cuh), and each band goes back to the host while the next is made. The bounds are the transfers,
// and the chain of solves.
#include "variants/subtraction/cpu/cholesky.hpp"
#include "variants/subtraction/gpu/fit.hpp"
#include "variants/subtraction/gpu/frame.cuh"
#include "variants/subtraction/gpu/search.hpp"
#include "variants/subtraction/gpu/statistics.hpp"
#include "variants/subtraction/gpu/strips.cuh"

namespace reprise::subtraction {
namespace {

using FloatStrips = Strips<float, float>;

template <int N>
__global__ void __launch_bounds__(strip_threads)
    subtract_strips(FloatStrips strips, int first_cell_row, const double* collapsed, const double* solution,
                    Finisher finisher) {
  const Strip<float, float, N> strip(strips, first_cell_row);
  const Plane& image = finisher.convolved;
  // No real tap is 0, so that a weight above 0 shows that the kernel touched a bad pixel.
  strip.make_kernels(
      collapsed, [](double tap) { return copysignf(fmaxf(fabsf(float(tap)), least_weight), float(tap)); });

  // The later passes are rare or short, so their results wait in local memory and leave the registers free.
  float results[3][N];
  const auto convolve = [&](float* result, auto source, auto weigh) {
    __syncthreads();
    strip.load_tile(source);
    __syncthreads();
    float sums[N] = {};
    strip.accumulate(sums, weigh);
#pragma unroll
    for (int k = 0; k < N; ++k) result[k] = sums[k];
  };
  bool any_bad = false;
  convolve(
      results[0],
      [&](std::size_t i) {
        any_bad |= image.flags(i) != 0;
        return image.value(i);
      },
      [](float tap) { return tap; });
  convolve(
      results[1], [&](std::size_t i) { return image.variance(i); },
      [&](float tap) { return finisher.variance_by_plain_kernel ? tap : tap * tap; });
  any_bad = __syncthreads_or(any_bad) != 0;
  float whole_weight = 0;
  if (any_bad) {
    convolve(
        results[2], [&](std::size_t i) { return image.flags(i) != 0 ? 1.0F : 0.0F; },
        [](float tap) { return fabsf(tap); });
    for (int k = 0; k < strips.kernel_size() && strip.rows() > 0; ++k)
      whole_weight += fabsf(strip.kernel()[k]);
  }

  const Geometry& geometry = strips.geometry;
#pragma unroll 3
  for (int k = 0; k < strip.rows(); ++k) {
    const Point at{strip.origin().x, strip.origin().y + k};
    finisher.finish(geometry.index(at.x, at.y), {results[0][k] + geometry.background(solution, at),
                                                 results[1][k], any_bad ? results[2][k] / whole_weight : 0});
  }
}

class FastGpuSteps final : public Steps {
 public:
  FastGpuSteps(const Pair& input, Difference& output)
      : Steps(input),
        images_(input, output),
        search_(geometry, pair.options, stream_),
        fit_(geometry, slots(), images_, stream_),
        solver_(geometry.unknowns()),
        collapsed_(geometry),
        strips_(geometry) {}

 private:
  StageClock& clock(Stages& /*stages*/) override { return stream_; }

  void start() override { images_.upload_images(stream_); }
  void prepare() override {
    images_.upload_basis(basis, stream_);
    if (pair.options.search) search_.classify(images_.planes());
  }
  Finds search(std::span<const Side> sides, const SearchRule& rule) override {
    return search_.search(images_.planes(), sides, rule);
  }
  void fill(Substamps substamps) override { fit_.fill(substamps); }
  std::vector<double> lone_kernel_sums(Substamps substamps) override {
    return fit_.lone_kernel_sums(substamps);
  }
  std::optional<std::vector<double>> solve(Substamps substamps) override {
    return solver_.solve(fit_.build_system(substamps));
  }
  std::vector<double> score(Substamps substamps, const std::vector<double>& solution) override {
    return fit_.score(substamps, solution);
  }

  void convolve(Side side, Output& output) override {
    const double* solution = fit_.upload_solution(output.solution);
    const double* collapsed = collapsed_.make(images_.basis(), solution, stream_);
    const Finisher finisher(images_.planes(), side, images_.outputs(), pair.options, output.solution.front());
    write_frame(geometry, {0, geometry.height}, finisher, stream_);
    const int bands = strips_.bands(8);
    for (int k = 0; k < bands; ++k) {
      const Range band = geometry.band(k, bands);
      strips_.with_height([&](auto height) {
        cuda::launch(subtract_strips<decltype(height)::value>, strips_.shape(band), stream_, strips_,
                     band.first, collapsed, solution, finisher);
      });
      downloads_.wait_for(stream_);
      images_.download(geometry.rows_of(band), downloads_);
    }
  }

  // The scores come back behind the images, so the statistics are queued first and made in that time.
  std::vector<double> final_scores(Substamps substamps, Output& /*output*/) override {
    statistics_.queue(images_.outputs(), geometry.pixels(), pair.options.statistics_sigmas, stream_);
    return fit_.final_scores(substamps);
  }

  ImageStatistics measure(const Output& /*output*/) override {
    downloads_.wait();
    return statistics_.fetch(stream_);
  }

  cuda::Stream stream_;
  cuda::Stream downloads_{"downloads"};
  DevicePair images_;
  DeviceSearch search_;
  DeviceFit fit_;
  CholeskySolver solver_;
  CollapsedBasis collapsed_;
  FloatStrips strips_;
  DeviceStatistics statistics_;
};

}  // namespace

std::unique_ptr<Steps> Subtraction::gpu_steps(const Input& input, Output& output) {
  return std::make_unique<FastGpuSteps>(input, output);
}

}  // namespace reprise::subtraction
