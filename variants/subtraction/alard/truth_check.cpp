#include "variants/subtraction/alard/truth_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/checks.hpp"

namespace reprise::subtraction {
namespace {

// An aperture of this radius holds over 99% of a source's light in the science image.
constexpr int aperture_radius = 8;

template <class Visit>
void for_each_in_disc(const Source& centre, int radius, const Image<float>& image, Visit visit) {
  const auto column = static_cast<int>(centre.x);
  const auto row = static_cast<int>(centre.y);
  for (int y = std::max(row - radius, 0); y <= std::min(row + radius + 1, image.height - 1); ++y) {
    for (int x = std::max(column - radius, 0); x <= std::min(column + radius + 1, image.width - 1); ++x) {
      if (std::hypot(x - centre.x, y - centre.y) <= radius)
        visit(static_cast<std::size_t>(y) * image.width + x);
    }
  }
}

// A difference on the science image's scale, beside the noise of that image.
class GivenDifference {
 public:
  GivenDifference(const StarField& field, const Pair& pair, const Difference& reference,
                  const Image<float>& difference, double scale)
      : field_(field),
        science_(pair.exposures[Science].image),
        difference_(difference),
        scale_(scale),
        is_judged_(difference.pixels.size()),
        is_new_source_(difference.pixels.size()) {
    for (std::size_t i = 0; i < is_judged_.size(); ++i) is_judged_[i] = reference.mask.pixels[i] == 0;
    for (const Source& transient : field.transients)
      for_each_in_disc(transient, 2 * aperture_radius, science_,
                       [&](std::size_t i) { is_new_source_[i] = true; });
  }

  [[nodiscard]] Check new_sources() const {
    ErrorTally errors(field_.transients.size());
    double measured = 0;
    for (std::size_t k = 0; k < field_.transients.size(); ++k) {
      const Source& transient = field_.transients[k];
      double flux = 0;
      double variances = 0;
      bool is_whole = true;
      for_each_in_disc(transient, aperture_radius, science_, [&](std::size_t i) {
        is_whole = is_whole && is_judged_[i];
        flux += has_value(i) ? value(i) : 0;
        variances += variance(i);
      });
      if (!is_whole) continue;
      ++measured;
      errors.add(k, transient.flux, flux, 0.05 * transient.flux + 6 * std::sqrt(variances));
    }
    if (measured == 0) return {"new_source_flux", INFINITY, 1, "every new source is masked", ""};
    return errors.worst("new_source_flux", 1,
                        "in units of 5% of a source's flux plus 6 sigma of its aperture");
  }

  [[nodiscard]] Check stars() const {
    Check check{"stars_left", 0, 0.02,
                "the share of stars whose cores keep residuals of 2.5 sigma; bright ones may fit poorly"};
    double judged = 0;
    for (const Source& star : field_.stars) {
      double squares = 0;
      int count = 0;
      for_each_in_disc(star, aperture_radius / 2, science_, [&](std::size_t i) {
        if (!is_plain_sky_or_star(i)) return;
        squares += has_value(i) ? value(i) * value(i) / variance(i) : 0;
        count += has_value(i) ? 1 : 0;
      });
      if (count == 0) continue;
      ++judged;
      if (squares > 2.5 * 2.5 * count && ++check.value == 1)
        check.where = fmt::format("({:.0f}, {:.0f})", star.x, star.y);
    }
    check.value = std::max(check.value - 1, 0.0) / std::max(judged, 1.0);
    return check;
  }

  [[nodiscard]] Checks sky() const {
    double judged = 0;
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t i = 0; i < is_judged_.size(); ++i) {
      if (!is_plain_sky_or_star(i)) continue;
      ++judged;
      if (!has_value(i)) continue;
      const double deviate = std::clamp(value(i) / std::sqrt(variance(i)), -5.0, 5.0);
      ++count;
      sum += deviate;
      squares += deviate * deviate;
    }
    return {
        {"pixels_without_value", 1 - count / judged, 0.05, "the share of those that serial could use", ""},
        {"sky_level", std::abs(sum / count), 0.1, "the mean, in sigma of the science image", ""},
        {"sky_scatter", std::abs(std::sqrt(squares / count) - 1), 0.3,
         "relative to the science image's noise, which the template adds little to", ""}};
  }

 private:
  [[nodiscard]] bool has_value(std::size_t i) const {
    return std::isfinite(difference_.pixels[i]) && difference_.pixels[i] != standard_fill;
  }
  [[nodiscard]] bool is_plain_sky_or_star(std::size_t i) const { return is_judged_[i] && !is_new_source_[i]; }
  [[nodiscard]] double value(std::size_t i) const { return scale_ * difference_.pixels[i]; }
  [[nodiscard]] double variance(std::size_t i) const {
    return science_.pixels[i] / science_camera.gain +
           std::pow(science_camera.read_noise / science_camera.gain, 2);
  }

  const StarField& field_;
  const Image<float>& science_;
  const Image<float>& difference_;
  double scale_;
  std::vector<bool> is_judged_;
  std::vector<bool> is_new_source_;
};

}  // namespace

Checks check_against_truth(const StarFieldSpec& spec, const Pair& pair, const Difference& reference,
                           const Image<float>& difference) {
  const StarField field = list_sources(spec);
  const GivenDifference in_science_units(field, pair, reference, difference, 1);
  const GivenDifference in_template_units(field, pair, reference, difference, science_camera.throughput);
  const GivenDifference& judged = in_science_units.new_sources().value < in_template_units.new_sources().value
                                      ? in_science_units
                                      : in_template_units;
  Checks checks{judged.new_sources(), judged.stars()};
  std::ranges::copy(judged.sky(), std::back_inserter(checks));
  return checks;
}

}  // namespace reprise::subtraction
