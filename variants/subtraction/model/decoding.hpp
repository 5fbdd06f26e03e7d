#pragma once

#include <optional>
#include <span>

namespace reprise::subtraction {

/// Turns the values that a file stores into light.
struct Decoding {
  /// Pan-STARRS stores the inverse hyperbolic sine of the flux, with BSOFTEN and BOFFSET.
  std::optional<double> softening;
  double offset = 0;
  /// A power of two that brings very small or large values into the range in which variances are computed.
  double factor = 1;

  void apply(std::span<float> pixels) const;
};

}  // namespace reprise::subtraction
