#include "variants/subtraction/survey/changes.hpp"

#include <algorithm>

#include "variants/subtraction/passes/photometry.hpp"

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
  photometer.radius =
      std::clamp(3 * photometer.sigmas[survey.sharper()], 5.0, double{MeasureFlux::largest_weighted_radius});
  return photometer;
}

// Only the brightest `count` stars are measured.
std::vector<FluxRatio> flux_ratios(const Pair& pair, const Survey& survey, const Photometer& photometer,
                                   std::size_t count) {
  const auto measure = [&](Side side) {
    const Exposure& exposure = pair.exposures[side];
    std::vector<Star> stars = survey.common_in(side);
    stars.resize(std::min(stars.size(), count));
    return pair.workspace().map(stars, MeasureFlux{exposure.view(pair.options.fill), exposure.flaws.view(),
                                                   photometer.radius, photometer.sigmas[side]});
  };
  const std::vector<Flux> before = measure(Template);
  const std::vector<Flux> after = measure(Science);
  std::vector<FluxRatio> ratios(survey.common.size());
  std::ranges::transform(before, after, ratios.begin(), [](Flux old, Flux now) {
    const bool are_measured = old.value > 0 && now.value > 0;
    if (!are_measured) return FluxRatio{};
    return FluxRatio{std::log(now.value) - std::log(old.value),
                     std::hypot(old.error / old.value, now.error / now.value)};
  });
  return ratios;
}

// What one photometer says of all the stars.
class Comparison {
 public:
  Comparison(const Pair& pair, const Survey& survey, const Photometer& photometer, std::size_t count)
      : ratios_(flux_ratios(pair, survey, photometer, count)), least_change_(photometer.least_change) {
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
      if (const FluxRatio whole = flux_ratios(pair, survey, wide, 1)[0]; whole.error < 0.02) own = whole;
    }
    changed.push_back({.index = k,
                       .factor = std::exp(change.logarithm),
                       .steady_ratio = std::exp(own.logarithm - change.logarithm),
                       .error = std::hypot(change.error + gap, own.error)});
  }
  return changed;
}

}  // namespace reprise::subtraction
