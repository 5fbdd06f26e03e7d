#pragma once

#include <span>

#include "harness/results/values.hpp"

namespace reprise::pulsar {

/// A plot of power against frequency, with the largest power of each column of pixels.
Preview preview_spectrum(std::span<const float> powers);

}  // namespace reprise::pulsar
