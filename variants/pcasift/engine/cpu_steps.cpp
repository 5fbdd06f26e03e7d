// The tuned steps on the CPU. Small images go in groups, so that every step has work for all threads.
#include <omp.h>

#include <utility>

#include "variants/pcasift/cpu/fast_steps.hpp"
#include "variants/pcasift/cpu/samples.hpp"
#include "variants/pcasift/model/job.hpp"

namespace reprise::pcasift {
namespace {

constexpr std::int64_t group_pixels_per_thread = 1 << 16;
constexpr int band_rows = 48;
constexpr std::size_t samples_per_task = 48;

struct Band {
  std::size_t octave;
  Rows rows;
};

// Some samples of one octave, in order.
struct Task {
  std::size_t octave;
  std::span<const Sample> samples;
  std::vector<Keypoint> keypoints;
  std::size_t first_feature = 0;
};

template <class Work>
void for_each_index(std::size_t count, Work work) {
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::size_t k = 0; k < count; ++k) work(k);
}

template <class Chosen>
std::vector<Band> bands_of(const Layout& layout, Chosen is_chosen) {
  std::vector<Band> bands;
  for (std::size_t k = 0; k < layout.octaves.size(); ++k) {
    const Octave& octave = layout.octaves[k];
    for (int first = 0; is_chosen(octave) && first < octave.height; first += band_rows)
      bands.push_back({k, {first, std::min(first + band_rows, octave.height)}});
  }
  return bands;
}

class FastCpuSteps final : public Steps {
 public:
  FastCpuSteps(const PcaSift::Input& input, PcaSift::Output& output)
      : input_(input),
        output_(output),
        groups_(group_frames(input.frames, group_pixels_per_thread * omp_get_max_threads())),
        projection_(input.projection) {
    const std::int64_t floats =
        std::ranges::max(groups_, {}, &Layout::floats).floats * gaussian_levels + stack_slack;
    require_memory(4.0 * floats, "scale the largest image down");
    stack_.resize(floats);
  }

  [[nodiscard]] int parts() const override { return static_cast<int>(groups_.size()); }

  void build_pyramid(int part) override {
    const Layout& layout = groups_[part];
    for (int number = 0; number < most_octaves; ++number) {
      const auto bands = bands_of(layout, [&](const Octave& octave) { return octave.number == number; });
      for (int level = number == 0 ? 0 : 1; level < gaussian_levels; ++level) {
        for_each_index(bands.size(), [&](std::size_t k) {
          const auto& [index, rows] = bands[k];
          const Octave& octave = layout.octaves[index];
          if (level == 0) {
            start_rows(input_.pixels.data(), layout.frames[octave.frame], octave, rows, levels(octave));
          } else {
            blur_rows(octave, level, rows, levels(octave));
          }
          if (level == intervals && layout.continues(index)) halve(octave, rows, layout.octaves[index + 1]);
        });
      }
    }
  }

  void find_keypoints(int part) override {
    const Layout& layout = groups_[part];
    const auto bands = bands_of(layout, [](const Octave& /*octave*/) { return true; });
    std::vector<std::vector<std::vector<Sample>>> found(layout.octaves.size());
    for (const Band& band : bands) found[band.octave].emplace_back();
    for_each_index(bands.size(), [&](std::size_t k) {
      const auto& [index, rows] = bands[k];
      settle_rows(levels(layout.octaves[index]), layout.octaves[index], rows,
                  found[index][rows.first / band_rows]);
    });
    samples_.resize(found.size());
    for_each_index(found.size(), [&](std::size_t k) { samples_[k] = merge_samples(found[k]); });
    tasks_.clear();
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      const std::span<const Sample> samples = samples_[index];
      for (std::size_t first = 0; first < samples.size(); first += samples_per_task)
        tasks_.push_back(
            {index, samples.subspan(first, std::min(samples_per_task, samples.size() - first)), {}});
    }
    const timeline::Range step("orient");
    for_each_index(tasks_.size(), [&](std::size_t k) {
      const Octave& octave = layout.octaves[tasks_[k].octave];
      for (const Sample& sample : tasks_[k].samples)
        orient_sample(levels(octave), octave, sample, tasks_[k].keypoints);
    });
  }

  void describe(int part) override {
    const Layout& layout = groups_[part];
    if (part == 0) first_image_ = 0;
    std::size_t total = output_.features.size();
    for (Task& task : tasks_) {
      task.first_feature = std::exchange(total, total + task.keypoints.size());
      output_.counts[first_image_ + layout.octaves[task.octave].frame] +=
          static_cast<int>(task.keypoints.size());
    }
    output_.features.resize(total);
    for_each_index(tasks_.size(), [&](std::size_t k) {
      const Task& task = tasks_[k];
      const auto features = std::span(output_.features).subspan(task.first_feature, task.keypoints.size());
      for (std::size_t n = 0; n < features.size(); ++n) features[n].keypoint = task.keypoints[n];
      pcasift::describe(levels(layout.octaves[task.octave]), layout.octaves[task.octave], projection_,
                        features);
    });
    first_image_ += layout.frames.size();
  }

 private:
  float* levels(const Octave& octave) { return &stack_[octave.start(0)]; }

  void halve(const Octave& octave, Rows rows, const Octave& next) {
    for (int y = rows.first / 2; y < rows.end / 2; ++y) {
      const float* const from = &stack_[octave.start(intervals) + octave.at(0, 2 * y)];
      float* __restrict const to = levels(next) + next.at(0, y);
      for (int x = 0; x < next.width; ++x) to[x] = from[2 * x];
    }
  }

  const PcaSift::Input& input_;
  PcaSift::Output& output_;
  std::vector<Layout> groups_;
  ProjectionRows projection_;
  HostArray<float> stack_;
  std::vector<std::vector<Sample>> samples_;  // For each octave of the current group.
  std::vector<Task> tasks_;
  std::size_t first_image_ = 0;  // Of the current group.
};

}  // namespace

std::unique_ptr<Steps> PcaSift::cpu_steps(const Input& input, Output& output) {
  return std::make_unique<FastCpuSteps>(input, output);
}

}  // namespace reprise::pcasift
