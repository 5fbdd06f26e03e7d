#include "variants/subtraction/survey/changes.hpp"

#include <algorithm>

#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

// The logarithm of a star's flux in the science image over that in the template.
struct FluxRatio {
  double logarithm = 0;
  double error = INFINITY;  // It stays infinite if the star cannot be measured.
};

// An aperture with Gaussian weights, which an infinite sigma makes plain.
struct Photometer {
  double radius = 0;
  std::array<double, 2> sigmas{INFINITY, INFINITY};  // By Side.
  double least_change = 0;
};

// It holds all of a star in any seeing, and much of the sky's noise.
Photometer plain_photometer(const Survey& survey) {
  return {.radius = std::clamp(2 * std::ranges::max(survey.seeing), 5.0, 40.0), .least_change = 0.02};
}

// It has a third of the noise, but errs by a few percent where the seeing varies. The sharper image gets
// wider weights, which stands for blurring it to match the other.
Photometer weighted_photometer(const Survey& survey) {
  const double sigma = 1.5 * std::ranges::max(survey.seeing) / sigmas_in_width;
  Photometer photometer{.sigmas = {sigma, sigma}, .least_change = 0.05};
  photometer.sigmas[survey.sharper()] = std::hypot(sigma, survey.matching_sigma());
  photometer.radius = std::clamp(3 * photometer.sigmas[survey.sharper()], 5.0, 40.0);
  return photometer;
}

// One star's light in one image, added up a row at a time.
class Aperture {
 public:
  Aperture(const Exposure& exposure, const Plane& plane, const Star& star, double radius, double sigma)
      : plane_(plane),
        centre_(star.pixel()),
        reach_(reach_of(radius)),
        across_(weights_along(star.x - centre_.x, sigma)) {
    const Image<float>& image = exposure.image;
    const std::vector<double> down = weights_along(star.y - centre_.y, sigma);
    // The pixels of a row that lie within a circle, and inside the image.
    const auto chord = [&](double squared_radius, int offset) {
      const double room = squared_radius - offset * offset;
      const int half = room < 0 ? 0 : static_cast<int>(std::sqrt(room));
      return Range{std::max(centre_.x - half, 0),
                   room < 0 ? centre_.x : std::min(centre_.x + half + 1, image.width)};
    };
    for (int y = std::max(centre_.y - reach_, 0); y <= std::min(centre_.y + reach_, image.height - 1); ++y) {
      const std::size_t row = static_cast<std::size_t>(y) * image.width;
      const Range inner = chord(radius * radius, y - centre_.y);
      const Range outer = chord(reach_ * reach_, y - centre_.y);
      const bool may_have_bad = exposure.flaws.may_have_bad(outer, {y, y + 1});
      is_spoiled_ = is_spoiled_ || (may_have_bad && plane.any_bad(row + inner.first, inner.size()));
      add_to_aperture(row, inner, down[y - centre_.y + reach_]);
      add_to_ring(row, {outer.first, inner.first}, may_have_bad);
      add_to_ring(row, {inner.last, outer.last}, may_have_bad);
    }
  }

  static int reach_of(double radius) { return static_cast<int>(1.4 * radius); }

  /// It is NaN if the aperture has a bad pixel.
  [[nodiscard]] double flux() const { return is_spoiled_ ? NAN : sum_ - area_ * ring_sum_ / ring_count_; }
  [[nodiscard]] double error() const {
    return std::sqrt(variance_ + ring_variance_ * std::pow(area_ / ring_count_, 2));
  }

 private:
  [[nodiscard]] std::vector<double> weights_along(double offset, double sigma) const {
    std::vector<double> weights(2 * reach_ + 1, 1);
    for (int k = -reach_; std::isfinite(sigma) && k <= reach_; ++k)
      weights[k + reach_] = std::exp(-0.5 * std::pow((k - offset) / sigma, 2));
    return weights;
  }

  void add_to_aperture(std::size_t row, Range columns, double row_weight) {
    const Plane plane = plane_;
    double sum = 0;
    double area = 0;
    double variance = 0;
    for (int x = columns.first; x < columns.last; ++x) {
      const double weight = across_[x - centre_.x + reach_];
      sum += weight * plane.pixels[row + x];
      area += weight;
      variance += weight * weight * plane.variance(row + x);
    }
    sum_ += row_weight * sum;
    area_ += row_weight * area;
    variance_ += row_weight * row_weight * variance;
  }

  void add_to_ring(std::size_t row, Range columns, bool may_have_bad) {
    const Plane plane = plane_;
    for (std::size_t i = row + columns.first; i < row + columns.last; ++i) {
      if (may_have_bad && plane.flags(i) != 0) continue;
      ring_sum_ += plane.pixels[i];
      ring_variance_ += plane.variance(i);
      ++ring_count_;
    }
  }

  Plane plane_;
  Point centre_;
  int reach_;
  std::vector<double> across_;
  bool is_spoiled_ = false;
  double sum_ = 0;
  double area_ = 0;
  double variance_ = 0;
  double ring_sum_ = 0;
  double ring_variance_ = 0;
  int ring_count_ = 0;
};

FluxRatio flux_ratio_of(const Pair& pair, const StarPair& both, const Photometer& photometer) {
  for (const Side side : {Template, Science})
    prefetch_square(pair.exposures[side].image, both[side].pixel(), Aperture::reach_of(photometer.radius));
  FluxRatio ratio{.error = 0};
  for (const Side side : {Template, Science}) {
    const Aperture aperture(pair.exposures[side], pair.planes()[side], both[side], photometer.radius,
                            photometer.sigmas[side]);
    const double flux = aperture.flux();
    if (!(flux > 0)) return {};
    ratio.logarithm += side == Science ? std::log(flux) : -std::log(flux);
    ratio.error = std::hypot(ratio.error, aperture.error() / flux);
  }
  return ratio;
}

// What one photometer says of all the stars.
class Comparison {
 public:
  // Only the brightest `count` stars are measured.
  Comparison(const Pair& pair, const Survey& survey, const Photometer& photometer, std::size_t count)
      : ratios_(survey.common.size()), least_change_(photometer.least_change) {
#pragma omp parallel for schedule(dynamic, 8)
    for (std::size_t k = 0; k < std::min(count, ratios_.size()); ++k)
      ratios_[k] = flux_ratio_of(pair, survey.common[k], photometer);
    for (std::size_t k = 0; k < ratios_.size() && steady_.size() < 25; ++k) {
      if (ratios_[k].error < 0.2) steady_.push_back(k);
    }
    if (steady_.size() < 3) {
      steady_.clear();
      return;
    }
    const double typical = (median_of([](const FluxRatio& ratio) { return ratio.logarithm; }) -
                            median_of([](const FluxRatio& ratio) { return -ratio.logarithm; })) /
                           2;
    // The scatter that noise does not explain, as from a seeing that varies.
    scatter_ =
        1.5 * median_of([&](const FluxRatio& ratio) {
          return std::sqrt(std::max(std::pow(ratio.logarithm - typical, 2) - std::pow(ratio.error, 2), 0.0));
        });
    const double leeway = median_of([](const FluxRatio& ratio) { return ratio.error; }) / 2;
    std::erase_if(steady_, [&](std::size_t k) {
      return std::abs(ratios_[k].logarithm - typical) > 3 * std::hypot(scatter_, ratios_[k].error, leeway);
    });
  }

  /// How star `k` differs from the mean of the others. The error is infinite if that cannot be measured.
  [[nodiscard]] FluxRatio change_of(std::size_t k) const {
    double sum = 0;
    double weights = 0;
    for (const std::size_t other : steady_) {
      // No star is trusted to better than 1%, so that a variable cannot set the mean.
      const double weight = 1 / (std::pow(ratios_[other].error, 2) + std::max(scatter_ * scatter_, 1e-4));
      sum += other == k ? 0 : weight * ratios_[other].logarithm;
      weights += other == k ? 0 : weight;
    }
    if (weights == 0 || std::isinf(ratios_[k].error)) return {};
    return {ratios_[k].logarithm - sum / weights,
            std::hypot(ratios_[k].error, scatter_, 1 / std::sqrt(weights))};
  }

  [[nodiscard]] const FluxRatio& ratio_of(std::size_t k) const { return ratios_[k]; }

  [[nodiscard]] bool shows_change_of(std::size_t k) const {
    // Leaving a star out costs little, and the brightest can do the most harm.
    const FluxRatio change = change_of(k);
    return std::abs(change.logarithm) > std::max(least_change_, (k == 0 ? 3 : 4) * change.error);
  }

 private:
  // Of an even number of stars, it is the lower of the two in the middle.
  template <class Value>
  [[nodiscard]] double median_of(Value value) const {
    std::vector<double> values(steady_.size());
    std::ranges::transform(steady_, values.begin(), [&](std::size_t k) { return value(ratios_[k]); });
    std::ranges::sort(values);
    return values[(values.size() - 1) / 2];
  }

  std::vector<FluxRatio> ratios_;
  std::vector<std::size_t> steady_;  // The brightest stars that agree.
  double least_change_;
  double scatter_ = 0;
};

}  // namespace

std::vector<ChangedStar> find_changed_stars(const Pair& pair, const Survey& survey) {
  const Comparison plain(pair, survey, plain_photometer(survey), survey.common.size());
  // A star that is too faint for a plain aperture can steer the fit only if it is among the brightest.
  const Comparison weighted(pair, survey, weighted_photometer(survey), 100);
  std::vector<ChangedStar> changed;
  for (std::size_t k = 0; k < survey.common.size(); ++k) {
    if (!plain.shows_change_of(k) && !weighted.shows_change_of(k)) continue;
    FluxRatio change = plain.change_of(k);
    FluxRatio rougher = weighted.change_of(k);
    if (rougher.error < change.error) std::swap(change, rougher);
    // A blend among the few other stars shows as a gap between the photometers.
    const double gap = std::max(std::abs(change.logarithm - rougher.logarithm) - 2 * rougher.error, 0.0);
    // An error in the seeing biases all weighted ratios alike, so only a plain one gives the scale. The
    // brightest star can afford an aperture that holds its wings.
    FluxRatio own = plain.ratio_of(k);
    if (k == 0) {
      const Photometer wide{.radius = 2 * plain_photometer(survey).radius};
      if (const FluxRatio whole = flux_ratio_of(pair, survey.common[k], wide); whole.error < 0.02)
        own = whole;
    }
    changed.push_back({.index = k,
                       .factor = std::exp(change.logarithm),
                       .steady_ratio = std::exp(own.logarithm - change.logarithm),
                       .error = std::hypot(change.error + gap, own.error)});
  }
  return changed;
}

}  // namespace reprise::subtraction
