#include "variants/pcasift/cpu/plain.hpp"

#include <utility>

#include "variants/pcasift/cpu/samples.hpp"
#include "variants/pcasift/model/orientation.hpp"

namespace reprise::pcasift {
namespace {

// sum[x] = the weighted sum of line(-radius)[x] to line(radius)[x].
template <class Line>
void add_taps(const Blur& blur, Line line, int width, float* __restrict sum) {
  const float* const centre = line(0);
  for (int x = 0; x < width; ++x) sum[x] = blur.weights[0] * centre[x];
  for (int k = 1; k <= blur.radius; ++k) {
    const float* const before = line(-k);
    const float* const after = line(k);
    for (int x = 0; x < width; ++x) sum[x] += blur.weights[k] * (before[x] + after[x]);
  }
}

Descriptor project(const Gradients& gradients, const Projection& projection) {
  Descriptor descriptor{};
  for (int k = 0; k < gradient_length; ++k) {
    const float centred = gradients[k] - projection.mean[k];
    for (int d = 0; d < descriptor_length; ++d) descriptor[d] += centred * projection.components[k][d];
  }
  return descriptor;
}

}  // namespace

PlainExtractor::PlainExtractor(std::span<const Frame> frames, bool parallel) : parallel_(parallel) {
  std::int64_t plane = 0;
  for (const Octave& octave : Layout(frames).octaves) plane = std::max(plane, octave.plane);
  require_memory(4.0 * plane * (gaussian_levels + difference_levels + 1), "scale the largest image down");
  gaussians_.resize(plane * gaussian_levels);
  differences_.resize(plane * difference_levels);
  scratch_.resize(plane);
}

template <class Pixel>
void PlainExtractor::fill(float* image, Pixel pixel) const {
#pragma omp parallel for if (parallel_)
  for (int y = 0; y < octave_.height; ++y) {
    for (int x = 0; x < octave_.width; ++x) image[octave_.at(x, y)] = pixel(x, y);
  }
}

// Along the rows, then down the columns. The edge pixels repeat.
void PlainExtractor::blur(const float* from, float* to, const Blur& blur) {
  const int width = octave_.width;
#pragma omp parallel if (parallel_)
  {
    std::vector<float> padded(width + 2 * blur.radius);
#pragma omp for
    for (int y = 0; y < octave_.height; ++y) {
      const float* const row = from + octave_.at(0, y);
      std::fill_n(padded.begin(), blur.radius, row[0]);
      std::fill_n(std::copy_n(row, width, padded.begin() + blur.radius), blur.radius, row[width - 1]);
      add_taps(blur, [&](int k) { return &padded[blur.radius + k]; }, width, &scratch_[octave_.at(0, y)]);
    }
#pragma omp for
    for (int y = 0; y < octave_.height; ++y) {
      const auto row = [&](int k) {
        return &scratch_[octave_.at(0, std::clamp(y + k, 0, octave_.height - 1))];
      };
      add_taps(blur, row, width, to + octave_.at(0, y));
    }
  }
}

void PlainExtractor::build_levels() {
  const DifferenceOfLevels difference{gaussians_.data(), octave_};
  for (int level = 0; level < difference_levels; ++level) {
    blur(gaussian(level), gaussian(level + 1), blur_for(level + 1));
    fill(&differences_[level * octave_.plane], [&](int x, int y) { return difference(level, x, y); });
  }
}

std::vector<Sample> PlainExtractor::settled_samples() const {
  const StoredLevels levels = dog();
  std::vector<std::vector<Sample>> from_row(octave_.height);
#pragma omp parallel for schedule(dynamic, 4) if (parallel_)
  for (int y = border; y < octave_.height - border; ++y) {
    for (int level = 1; level <= intervals; ++level) {
      for (int x = border; x < octave_.width - border; ++x) {
        if (!is_extremum(levels, level, x, y)) continue;
        if (Sample sample{octave_.number, level, y, x}; settle(levels, sample)) from_row[y].push_back(sample);
      }
    }
  }
  return merge_samples(from_row);
}

std::vector<Keypoint> PlainExtractor::oriented(const Keypoint& keypoint) const {
  const StoredLevels image{gaussians_.data(), octave_};
  const auto [octave, level, row, column] = keypoint.sample;
  const Neighbourhood around(octave_, keypoint);
  std::array<float, angle_bins> histogram{};
  for (int y = around.top; y <= around.bottom; ++y) {
    for (int x = around.left; x <= around.right; ++x) {
      const float rightward = image(level, x + 1, y) - image(level, x - 1, y);
      const float up = image(level, x, y - 1) - image(level, x, y + 1);
      const auto squared_distance = static_cast<float>((x - column) * (x - column) + (y - row) * (y - row));
      histogram[angle_bin(rightward, up)] +=
          std::exp(around.falloff * squared_distance) * std::sqrt(rightward * rightward + up * up);
    }
  }
  std::vector<Keypoint> turned;
  add_orientations(keypoint, histogram, turned);
  return turned;
}

std::vector<Keypoint> PlainExtractor::keypoints() const {
  const std::vector<Sample> samples = settled_samples();
  std::vector<std::vector<Keypoint>> at_sample(samples.size());
#pragma omp parallel for schedule(dynamic, 4) if (parallel_)
  for (std::size_t k = 0; k < samples.size(); ++k) at_sample[k] = oriented(keypoint_at(dog(), samples[k]));
  std::vector<Keypoint> all;
  for (const auto& some : at_sample) all.insert(all.end(), some.begin(), some.end());
  return all;
}

void PlainExtractor::build(const float* pixels, const Frame& frame, const Octave& octave) {
  const StoredLevels previous{gaussians_.data(), std::exchange(octave_, octave)};
  if (octave.number == 0) {
    fill(gaussian(0),
         [&](int x, int y) { return doubled_pixel(pixels + frame.offset, frame.width, frame.height, x, y); });
    blur(gaussian(0), gaussian(0), blur_for(0));
  } else {
    fill(gaussian(0), [&](int x, int y) { return previous(intervals, 2 * x, 2 * y); });
  }
  build_levels();
}

Gradients PlainExtractor::gradients(const Keypoint& keypoint) const {
  const Window window(keypoint);
  const float* const level = &gaussians_[keypoint.sample.level * octave_.plane];
  std::array<std::array<float, largest_window>, largest_window>
      samples;  // NOLINT(*-member-init): filled below.
  for (int j = 0; j < window.side; ++j) {
    for (int i = 0; i < window.side; ++i) samples[j][i] = window.sample(level, octave_, i, j);
  }
  std::array<float, patch_pixels> patch{};
  for (int j = 0; j < patch_side; ++j) {
    for (int i = 0; i < patch_side; ++i)
      patch[j * patch_side + i] = patch_pixel([&](int u, int v) { return samples[v][u]; }, window.side, i, j);
  }
  Gradients values{};
  float sum = 0;
  for (int k = 0; k < gradient_length; ++k) {
    const GradientTerms terms(k);
    values[k] = patch[terms.added] - patch[terms.subtracted];
    sum += std::abs(values[k]);
  }
  for (float& value : values) value *= gradient_factor(sum);
  return values;
}

void PlainExtractor::describe(const std::vector<Keypoint>& found, const Projection& projection,
                              Features& features) const {
  const std::size_t first = features.size();
  features.resize(first + found.size());
#pragma omp parallel for schedule(dynamic) if (parallel_)
  for (std::size_t k = 0; k < found.size(); ++k)
    features[first + k] = {found[k], project(gradients(found[k]), projection)};
}

}  // namespace reprise::pcasift
