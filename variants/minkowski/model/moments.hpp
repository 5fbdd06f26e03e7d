#pragma once

#include <array>

#include "support/host_device.hpp"

namespace reprise::minkowski {

/// The sums of a field's first four powers, which give its mean, variance, skewness and kurtosis.
struct Moments {
  static constexpr int count = 4;
  std::array<double, count> sums{};

  REPRISE_HOST_DEVICE void add(double value) {
    const double square = value * value;
    sums[0] += value;
    sums[1] += square;
    sums[2] += square * value;
    sums[3] += square * square;
  }
  Moments& operator+=(const Moments& other) {
    for (int k = 0; k < count; ++k) sums[k] += other.sums[k];
    return *this;
  }
};

}  // namespace reprise::minkowski
