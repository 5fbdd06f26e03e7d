#include "variants/subtraction/survey/sharpness.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "variants/subtraction/survey/photon_noise.hpp"

namespace reprise::subtraction {

SharpnessFilters::SharpnessFilters(const Workspace& workspace, const ImageView& image, float sign,
                                   double width)
    : test_{.image = image, .sign = sign, .window_reach = static_cast<int>(2 * width) + 2} {
  const double sigma = width / sigmas_in_width;
  for (const int step : {1, 2, 3, SharpnessTest::longest_step}) {
    if (step > 1 && step > width) break;
    // A round hit is compared with a ring, and a track with the lines on either side of it.
    SharpnessFilter round{.glances = 0xFU << test_.glances.count};
    round.taps.push_back({{0, 0}, step > 2 ? 2.0F : 4.0F});
    for (const Point axis : four_axes()) {
      const bool is_diagonal = axis.x * axis.y != 0;
      const int count = is_diagonal ? static_cast<int>(std::lround(0.7 * step)) : step;
      SharpnessFilter track{.glances = 1U << test_.glances.count};
      for (const int way : {1, -1}) {
        track.sides.push_back(moved({}, axis, way * count));
        round.sides.push_back(moved({}, axis, way * count));
        if (step > (is_diagonal ? 2 : 1)) round.taps.push_back({moved({}, axis, way), 1});
      }
      track.taps.push_back({{0, 0}, 1});
      add_filter(track, sigma);
      test_.glances.push_back(
          {count * (std::ptrdiff_t{axis.y} * image.pitch + axis.x), filters_.back().least});
      for (const int way : {1, -1}) track.taps.push_back({moved({}, {-axis.y, axis.x}, way), 1});
      add_filter(track, sigma);
    }
    add_filter(round, sigma);
  }
  allow_for_correlated_noise(workspace);
  sent_ = workspace.send(filters_);
  test_.filters = sent_.get();
  test_.filter_count = static_cast<int>(filters_.size());
}

void SharpnessFilters::add_filter(SharpnessFilter filter, double sigma) {
  const auto count = static_cast<float>(filter.sides.count);
  const auto share_for = [&](double deviation) {
    const auto star = [&](Point at) {
      return std::exp(-0.5 * (at.x * at.x + at.y * at.y) / (deviation * deviation));
    };
    double middle = 0;
    double beside = 0;
    for (const SharpnessFilter::Tap& tap : filter.taps) {
      middle += tap.weight * star(tap.step);
      for (const Point side : filter.sides) beside += tap.weight * star(moved(side, tap.step)) / count;
    }
    return static_cast<float>(beside / middle);
  };
  filter.least = share_for(sigma);
  filter.usual = share_for(1.15 * sigma);
  float total = 0;
  for (const SharpnessFilter::Tap& tap : filter.taps) total += tap.weight;
  std::map<std::pair<int, int>, float> weights;
  for (SharpnessFilter::Tap& tap : std::span(filter.taps.items).first(filter.taps.count)) {
    tap.weight /= total;
    weights[{tap.step.x, tap.step.y}] += filter.least * tap.weight;
    for (const Point side : filter.sides)
      weights[{side.x + tap.step.x, side.y + tap.step.y}] -= tap.weight / count;
  }
  for (const auto& [step, weight] : weights) {
    filter.noise = std::hypot(filter.noise, weight);
    filter.reach = std::max({filter.reach, std::abs(step.first), std::abs(step.second)});
  }
  filters_.push_back(filter);
}

// Resampling and convolution correlate neighbours, so that their average keeps more of their noise.
void SharpnessFilters::allow_for_correlated_noise(const Workspace& workspace) {
  const QuietPlaces quiet(workspace, test_.image);
  if (quiet.pixel_scatter == 0) return;
  const auto places = workspace.send(quiet.points);
  const auto filters = workspace.send(filters_);
  const std::vector<float> contrasts =
      workspace.map(quiet.points.size() * filters_.size(),
                    FilterContrast{test_.image, filters.get(), filters_.size(), places.get()});
  for (std::size_t k = 0; k < filters_.size(); ++k) {
    SharpnessFilter& filter = filters_[k];
    std::vector<double> own;
    for (std::size_t i = k; i < contrasts.size(); i += filters_.size()) own.push_back(contrasts[i]);
    double white = 0;
    for (const SharpnessFilter::Tap& tap : filter.taps)
      white += tap.weight * tap.weight * (1 + 1.0 / filter.sides.count);
    filter.noise *= static_cast<float>(
        std::clamp(clipped_scatter(own) / (quiet.pixel_scatter * std::sqrt(white)), 1.0, 2.0));
  }
}

}  // namespace reprise::subtraction
