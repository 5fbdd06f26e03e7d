// Skies so dark that they consist of single photons. Most pixels then share one value, so medians and clipped
// deviations say that there is neither light nor noise.
#pragma once

#include <optional>

#include "variants/subtraction/survey/sky.hpp"

namespace reprise::subtraction {

/// The sky's statistics from its moments, if it has under about two photons in a pixel. `usual` holds the
/// statistics from its quantiles.
std::optional<SkyStatistics> measure_counted_sky(const Exposure& exposure, const SkyStatistics& usual);

/// Where the sky is darkest, the chance that a pixel holds no photon. It is 0 if no part of the image is
/// empty but for single photons, which is what tells such a sky from padding.
double chance_of_no_photon(const Exposure& exposure);

}  // namespace reprise::subtraction
