// Tells a picture's own samples from those of faults, stamps and marks for missing data.
#pragma once

#include <cmath>
#include <optional>

#include "datasets/picture_samples.hpp"

namespace reprise {

struct Extremes {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  [[nodiscard]] double span() const { return high - low; }
};

/// Of the colour samples that are finite and not wholly transparent.
struct UsualSamples {
  Extremes all;  ///< Less lone pixels, and less values that lie far from the rest.
  /// Less 1% at each end. It is absent if most of the picture is flat or noise, as between stars, since its
  /// few bright pixels are then all that it shows.
  std::optional<Extremes> bulk;
};

UsualSamples find_usual_samples(const PictureSamples& picture);

}  // namespace reprise
