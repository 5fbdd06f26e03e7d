#include "variants/minkowski/analysis/factories.hpp"

#include "harness/split.hpp"
#include "variants/minkowski/gpu/steps.hpp"
#include "variants/minkowski/published/plain.hpp"
#include "variants/minkowski/published/poster.hpp"

namespace reprise::minkowski {
namespace {

class PosterSteps : public GpuSteps {
 public:
  PosterSteps(const Setup<Minkowski>& setup, Histogram histogram)
      : GpuSteps(setup.input, setup.output),
        histogram_(histogram),
        warps_(histogram == Histogram::LargeBlocks ? setup.parameters.integer("warps") : 0) {}

 private:
  Bitmap queue_pack(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words,
                    Counts* counts) override {
    return pack_as_poster(field, threshold, bounds, words, counts, stream);
  }

  void queue_count(const Bitmap& bitmap, const Cells& cells, Counts* counts) override {
    switch (histogram_) {
      case Histogram::Naive:
        count_naively(bitmap, cells, counts, stream);
        break;
      case Histogram::Poster:
        count_as_poster(bitmap, cells, counts, stream);
        break;
      case Histogram::Blocks2d:
        count_in_2d_blocks(bitmap, cells, counts, stream);
        break;
      case Histogram::LoopsSwapped:
        count_with_loops_swapped(bitmap, cells, counts, stream);
        break;
      case Histogram::LargeBlocks:
        count_in_large_blocks(bitmap, cells, warps_, counts, stream);
        break;
    }
  }

  Histogram histogram_;
  int warps_;
};

class SplitSteps final : public PosterSteps {
 public:
  explicit SplitSteps(const Setup<Minkowski>& setup)
      : PosterSteps(setup, Histogram::Poster),
        cpu_(input.extent, /*parallel=*/true),
        cpu_counts_(output.counts.size()) {}

  void split(int gpu_planes) { planes = gpu_planes; }

  // All the GPU's work is queued before the CPU starts, so the two work at once. Their slabs share a plane.
  void download(Stages& stages) override {
    queue_download(stages);
    const bool has_share = planes < input.extent.z;
    const Field field = input.field().planes(std::max(planes - 1, 0), input.extent.z);
    Bounds bounds = input.bounds;
    bounds.is_first = bounds.is_first && planes == 0;
    for (std::size_t k = 0; k < cpu_counts_.size(); ++k) {
      {
        const auto scope = stages.scope("binmap_on_cpu");
        if (has_share) cpu_.pack(field, input.thresholds[k], bounds);
      }
      const auto scope = stages.scope("patterns_on_cpu");
      cpu_counts_[k] = has_share ? cpu_.count(bounds) : Counts{};
    }
    stream.wait();
    for (std::size_t k = 0; k < cpu_counts_.size(); ++k) output.counts[k] += cpu_counts_[k];
  }

 private:
  PlainAnalysis cpu_;
  std::vector<Counts> cpu_counts_;
};

}  // namespace

std::unique_ptr<Steps> poster_steps(const Setup<Minkowski>& setup, Histogram histogram) {
  return std::make_unique<PosterSteps>(setup, histogram);
}

std::unique_ptr<Variant<Minkowski>> split_by_planes(const Setup<Minkowski>& setup) {
  return std::make_unique<HybridPipeline<Minkowski, SplitSteps>>(setup, setup.input.extent.z);
}

}  // namespace reprise::minkowski
