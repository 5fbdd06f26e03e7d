#pragma once

#include <cmath>
#include <numbers>
#include <optional>

#include "support/host_device.hpp"

namespace reprise::subtraction {

/// Turns the values that a file stores into light.
struct Decoding {
  /// Pan-STARRS stores the inverse hyperbolic sine of the flux, with BSOFTEN and BOFFSET.
  std::optional<double> softening;
  double offset = 0;
  /// A power of two that brings very small or large values into the range in which variances are computed.
  double factor = 1;

  [[nodiscard]] bool changes_values() const { return softening || factor != 1; }
  [[nodiscard]] REPRISE_HOST_DEVICE float light_of(float stored) const {
    constexpr double magnitudes_to_logarithm = std::numbers::ln10 / 2.5;
    const double light =
        softening ? offset + 2 * *softening * std::sinh(stored * magnitudes_to_logarithm) : stored;
    return static_cast<float>(light * factor);
  }
};

}  // namespace reprise::subtraction
