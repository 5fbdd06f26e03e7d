// Sigma-clipped statistics, as a series of passes that each sum the values between two bounds.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "variants/subtraction/model/pixels.hpp"

namespace reprise::subtraction {

struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;

  REPRISE_HOST_DEVICE void add(double value) { *this += {1, value, value * value}; }
  REPRISE_HOST_DEVICE Moments& operator+=(const Moments& more) {
    count += more.count;
    sum += more.sum;
    squares += more.squares;
    return *this;
  }
};

/// What HOTPANTS reports as the deviation of fewer than two values.
constexpr double no_deviation = 1e10;

struct Clipped {
  double mean = 0;
  double deviation = no_deviation;
  double count = 0;
  double low = -FLT_MAX;
  double high = FLT_MAX;

  /// False for NaN.
  [[nodiscard]] REPRISE_HOST_DEVICE bool keeps(double value) const { return value >= low && value <= high; }

  /// The bounds in single precision, rounded inward so that they keep the same floats.
  [[nodiscard]] REPRISE_HOST_DEVICE float least_kept() const {
    const auto rounded = static_cast<float>(low);
    return rounded < low ? std::nextafter(rounded, FLT_MAX) : rounded;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE float greatest_kept() const {
    const auto rounded = static_cast<float>(high);
    return rounded > high ? std::nextafter(rounded, -FLT_MAX) : rounded;
  }

  /// Takes the moments of the kept values. The bounds only narrow, so a dropped value stays dropped. Returns
  /// false once a pass has dropped nothing; further passes then change nothing.
  REPRISE_HOST_DEVICE bool update(const Moments& kept, double sigmas) {
    if (kept.count == count || kept.count == 0) return false;
    count = kept.count;
    mean = kept.sum / count;
    deviation =
        count > 1 ? std::sqrt(std::max(kept.squares - kept.sum * mean, 0.0) / (count - 1)) : no_deviation;
    if (deviation == 0) return false;
    low = std::max(low, mean - sigmas * deviation);
    high = std::min(high, mean + sigmas * deviation);
    return true;
  }
};

/// `moments_of(clipped)` sums the values that `clipped` keeps.
template <class MomentsOf>
REPRISE_HOST_DEVICE Clipped clip_with(double sigmas, int passes, MomentsOf moments_of) {
  Clipped clipped;
  while (passes-- > 0 && clipped.update(moments_of(clipped), sigmas)) {
  }
  return clipped;
}

template <class Values>
Clipped clip(const Values& values, double sigmas, int passes = 10) {
  Clipped clipped;
  for (bool changed = true; changed && passes > 0; --passes) {
    Moments kept;
    for (const double value : values) {
      if (clipped.keeps(value)) kept.add(value);
    }
    changed = clipped.update(kept, sigmas);
  }
  return clipped;
}

/// One value for each statistic of the output. "Flagged" pixels are those that are usable but not clean.
template <class T>
struct PerStatistic {
  T difference;
  T noise;
  T flagged_difference;
  T flagged_noise;
};

constexpr int image_passes = 5;

struct ImageSums {
  PerStatistic<Moments> kept;
  Moments chi;  ///< The moments of difference / noise on clean pixels, without clipping.

  REPRISE_HOST_DEVICE ImageSums& operator+=(const ImageSums& more) {
    kept.difference += more.kept.difference;
    kept.noise += more.kept.noise;
    kept.flagged_difference += more.kept.flagged_difference;
    kept.flagged_noise += more.kept.flagged_noise;
    chi += more.chi;
    return *this;
  }
};

struct ImageStatistics {
  PerStatistic<Clipped> clipped;
  Moments chi;

  REPRISE_HOST_DEVICE void add_pixel(ImageSums& sums, float difference, float noise, unsigned mask) const {
    const auto add = [](Moments& kept, const Clipped& bounds, float value) {
      if (!is_zero(value) && bounds.keeps(value)) kept.add(value);
    };
    if (mask == 0) {
      add(sums.kept.difference, clipped.difference, difference);
      add(sums.kept.noise, clipped.noise, noise);
      if (chi.count == 0 && !is_zero(difference) && !is_zero(noise)) sums.chi.add(difference / noise);
    } else if ((mask & bits::unusable) == 0) {
      add(sums.kept.flagged_difference, clipped.flagged_difference, difference);
      add(sums.kept.flagged_noise, clipped.flagged_noise, noise);
    }
  }

  /// Returns whether another pass could change anything.
  REPRISE_HOST_DEVICE bool update(const ImageSums& sums, double sigmas) {
    chi += sums.chi;
    bool changed = clipped.difference.update(sums.kept.difference, sigmas);
    changed = clipped.noise.update(sums.kept.noise, sigmas) || changed;
    changed = clipped.flagged_difference.update(sums.kept.flagged_difference, sigmas) || changed;
    return clipped.flagged_noise.update(sums.kept.flagged_noise, sigmas) || changed;
  }
};

}  // namespace reprise::subtraction
