#include "variants/pcasift/sift/ties.hpp"

#include <optional>
#include <set>

#include "variants/pcasift/cpu/plain.hpp"
#include "variants/pcasift/model/orientation.hpp"

namespace reprise::pcasift {
namespace {

// What the order of the sums can change in a difference of two blurred pixels, which are from 0 to 1.
constexpr float pixel_rounding = 1e-6F;
// What that can change in the offset of a fitted peak, in samples.
constexpr float offset_rounding = 2e-3F;
// What it can change in a bin, as a share of the highest.
constexpr float bin_rounding = 2e-5F;
constexpr float bin_width = 2 * pi / angle_bins;

float angle_between(float first, float second) { return std::abs(std::remainder(first - second, 2 * pi)); }

// The histograms that a keypoint may have, as votes on the edge between two bins go to the lower or the
// upper. Symmetry puts many votes on the diagonals, so those cross bit by bit, and all four together, as they
// are too far apart to share a peak. Any other edge has a vote only by chance, which goes wholly one way or
// the other.
class PossibleAngles {
 public:
  PossibleAngles(const StoredLevels& image, const Keypoint& keypoint) {
    const auto [octave, level, row, column] = keypoint.sample;
    const Neighbourhood around(image.octave, keypoint);
    Histogram sure{};
    Histogram tied{};  // Between a bin and the next.
    for (int y = around.top; y <= around.bottom; ++y) {
      for (int x = around.left; x <= around.right; ++x) {
        const double rightward = image(level, x + 1, y) - image(level, x - 1, y);
        const double up = image(level, x, y - 1) - image(level, x, y + 1);
        const double length = std::hypot(rightward, up);
        const double place = (std::atan2(up, rightward) / std::numbers::pi + 1) * angle_bins / 2;
        const bool is_tied = std::abs(place - std::floor(place) - 0.5) * bin_width * length <= pixel_rounding;
        (is_tied ? tied : sure)[static_cast<int>(is_tied ? place : std::round(place)) % angle_bins] +=
            static_cast<float>(length *
                               std::exp(around.falloff * (std::pow(x - column, 2) + std::pow(y - row, 2))));
      }
    }
    for (int k = 0; k < outcomes; ++k) {
      histograms_[k] = sure;
      for (int bin = 0; bin < angle_bins; ++bin) {
        const bool is_diagonal = bin % (angle_bins / 4) == angle_bins / 8;
        const float share = is_diagonal ? static_cast<float>(k % steps) / (steps - 1) : (k < steps ? 0 : 1);
        histograms_[k][bin] += (1 - share) * tied[bin];
        histograms_[k][(bin + 1) % angle_bins] += share * tied[bin];
      }
    }
    for (int bin = 0; bin < angle_bins; ++bin) {
      float lowest = HUGE_VALF;
      for (const Histogram& histogram : histograms_) {
        lowest = std::min(lowest, smoothed_bin(histogram.data(), bin));
        highest_at_most_ = std::max(highest_at_most_, smoothed_bin(histogram.data(), bin));
      }
      highest_at_least_ = std::max(highest_at_least_, lowest);
    }
  }

  // The nearest angle that a peak can have, if there is one within a bin.
  [[nodiscard]] std::optional<float> nearest(float angle) const {
    const float slack = bin_rounding * highest_at_most_;
    std::vector<float> misses;
    for (const Histogram& histogram : histograms_) {
      std::optional<float> best;
      for (const Peak& peak : peaks_near(histogram, angle)) {
        if (peak.height + slack < std::max({peak.before, peak.after, least_peak_share * highest_at_least_}))
          continue;
        const float miss = std::remainder(peak.angle() - angle, 2 * pi);
        if (std::abs(miss) < std::abs(best.value_or(bin_width))) best = miss;
      }
      if (best) misses.push_back(*best);
    }
    if (misses.empty()) return std::nullopt;
    // The outcomes are steps along a path, and every angle between them is possible too.
    const auto [least, most] = std::ranges::minmax(misses);
    const float closest = std::ranges::min(misses, {}, [](float miss) { return std::abs(miss); });
    return std::abs(closest) <= 4 * (most - least) / std::ssize(misses) ? angle : angle + closest;
  }

  // Whether there is a peak near the angle, however the ties go.
  [[nodiscard]] bool is_certain(float angle) const {
    const float slack = bin_rounding * highest_at_most_;
    return std::ranges::all_of(histograms_, [&](const Histogram& histogram) {
      return std::ranges::any_of(peaks_near(histogram, angle), [&](const Peak& peak) {
        return peak.height - slack > std::max({peak.before, peak.after, least_peak_share * highest_at_most_});
      });
    });
  }

 private:
  using Histogram = std::array<float, angle_bins>;
  static constexpr int steps = 64;
  static constexpr int outcomes = 2 * steps;

  static std::array<Peak, 3> peaks_near(const Histogram& histogram, float angle) {
    const int bin =
        static_cast<int>(std::rint((std::remainder(angle, 2 * pi) + pi) / bin_width)) + angle_bins;
    const auto at = [&](int step) { return Peak(histogram.data(), (bin + step) % angle_bins); };
    return {at(-1), at(0), at(1)};
  }

  std::array<Histogram, outcomes> histograms_{};
  float highest_at_least_ = 0;
  float highest_at_most_ = 0;
};

std::span<const Feature> features_at(std::span<const Feature> features, const Sample& sample) {
  return std::ranges::equal_range(features, sample, {},
                                  [](const Feature& feature) { return feature.keypoint.sample; });
}

class TieJudge {
 public:
  TieJudge(const PlainExtractor& plain, std::span<const Feature> expected, std::span<const Feature> actual)
      : plain_(plain), expected_(expected), actual_(actual) {}

  // The keypoints that the definition has at a sample of the octave that was built last.
  [[nodiscard]] std::vector<Keypoint> keypoints_at(const Sample& sample) const {
    if (sample.level < 1 || sample.level > intervals ||
        !is_inside_border(plain_.dog().octave, sample.column, sample.row))
      return {};
    const Fit fit = fit_quadratic(plain_.dog(), sample);
    const float offset = std::max({std::abs(fit.dx), std::abs(fit.dy), std::abs(fit.dlevel)});
    if (!fit.is_strong_corner || !(offset < 0.5F + offset_rounding)) return {};
    const bool is_halfway = offset > 0.5F - offset_rounding;
    const auto found = features_at(actual_, sample);
    const bool is_expected = !features_at(expected_, sample).empty();
    if (found.empty() && (is_halfway || has_twin(actual_, sample))) return {};
    if (!is_expected && !is_halfway && !has_twin(expected_, sample)) return {};
    return with_angles(keypoint_at(plain_.dog(), sample), found);
  }

 private:
  // Whether a neighbouring sample of the same value has a keypoint.
  [[nodiscard]] bool has_twin(std::span<const Feature> features, const Sample& sample) const {
    const auto value = [&](const Sample& at) { return plain_.dog()(at.level, at.column, at.row); };
    for (int k = 0; k < 9; ++k) {
      const Sample other{sample.octave, sample.level, sample.row + k / 3 - 1, sample.column + k % 3 - 1};
      if (other != sample && std::abs(value(other) - value(sample)) <= pixel_rounding &&
          !features_at(features, other).empty())
        return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<Keypoint> with_angles(Keypoint keypoint, std::span<const Feature> found) const {
    const PossibleAngles possible(plain_.blurred(), keypoint);
    std::vector<Keypoint> keypoints;
    const auto add_if_new = [&](float angle, float bins_apart) {
      const auto is_same = [&](const Keypoint& other) {
        return angle_between(other.angle, angle) < bins_apart * bin_width;
      };
      keypoint.angle = angle;
      if (std::ranges::none_of(keypoints, is_same)) keypoints.push_back(keypoint);
    };
    // Two peaks have a bin between them, so one peak cannot be claimed twice.
    for (const Feature& feature : found) {
      if (const auto angle = possible.nearest(feature.keypoint.angle)) add_if_new(*angle, 1);
    }
    // A tie moves a peak within the two bins beside its edge.
    for (const Keypoint& own : plain_.oriented(keypoint)) {
      if (possible.is_certain(own.angle)) add_if_new(own.angle, 2);
    }
    std::ranges::sort(keypoints, comes_before);
    return keypoints;
  }

  const PlainExtractor& plain_;
  std::span<const Feature> expected_;
  std::span<const Feature> actual_;
};

}  // namespace

Features decide_ties(const PcaSift::Input& input, const Frame& frame, std::span<const Feature> expected,
                     std::span<const Feature> actual) {
  std::set<Sample> samples;
  for (const auto& features : {expected, actual}) {
    for (const Feature& feature : features) samples.insert(feature.keypoint.sample);
  }
  PlainExtractor plain({&frame, 1}, /*parallel=*/true);
  const TieJudge judge(plain, expected, actual);
  Features decided;
  for (const Octave& octave : Layout({&frame, 1}).octaves) {
    plain.build(input.pixels.data(), frame, octave);
    std::vector<Sample> here;
    std::ranges::copy_if(samples, std::back_inserter(here),
                         [&](const Sample& sample) { return sample.octave == octave.number; });
    std::vector<std::vector<Keypoint>> at_sample(here.size());
#pragma omp parallel for schedule(dynamic, 4)
    for (std::size_t k = 0; k < here.size(); ++k) at_sample[k] = judge.keypoints_at(here[k]);
    std::vector<Keypoint> keypoints;
    for (const auto& some : at_sample) keypoints.insert(keypoints.end(), some.begin(), some.end());
    plain.describe(keypoints, input.projection, decided);
  }
  return decided;
}

}  // namespace reprise::pcasift
