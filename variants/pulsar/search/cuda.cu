// A search with a thread for each output. Dedispersion and correlation load one value for each addition or
// product, and are bound by those loads.
#include "variants/pulsar/gpu/search_steps.hpp"
#include "variants/pulsar/gpu/tiles.cuh"
#include "variants/pulsar/published/sum_by_cell.hpp"
#include "variants/pulsar/search/factories.hpp"

namespace reprise::pulsar {
namespace {

constexpr int search_block_size = 256;

// Neighbouring blocks take the same samples at neighbouring DMs, and so share them in the cache.
__global__ void add_channels(Dedispersion job) {
  const int trial = blockIdx.x % job.trials;
  const int time = blockIdx.x / job.trials * search_block_size + threadIdx.x;
  if (time < job.samples) job.series[trial * job.series_pitch + time] = job.sum_at<std::uint8_t>(trial, time);
}

__global__ void find_powers(Correlation job, Tiles tiles) {
  const Place place = job.shape.place(tiles.line(), tiles.first() + threadIdx.x);
  if (place.cell >= job.shape.columns) return;
  const Amplitude* const spectrum = job.spectra + place.series * job.spectrum_pitch;
  job.planes[job.shape.index(place)] =
      plane_power(spectrum, job.bins, job.taps + abs(place.row) * job.taps_pitch, place.row, place.cell);
}

class NaiveSearchSteps final : public GpuSearchSteps {
 public:
  using GpuSearchSteps::GpuSearchSteps;

 private:
  void add_byte_channels(const Dedispersion& job) override {
    cuda::launch(
        add_channels,
        {static_cast<unsigned>(pieces(job.samples, search_block_size)) * job.trials, search_block_size},
        stream, job);
  }
  void correlate(const Correlation& job) override {
    const Tiles tiles(job.shape.lines(), job.shape.columns, search_block_size);
    cuda::launch(find_powers, {tiles.count, search_block_size}, stream, job, tiles);
  }
  void queue_sums(const SumJob& job) override { sum_by_cell(job); }
};

}  // namespace

std::unique_ptr<SearchSteps> naive_search(const PulsarSearch::Input& input) {
  return std::make_unique<NaiveSearchSteps>(input);
}

}  // namespace reprise::pulsar
