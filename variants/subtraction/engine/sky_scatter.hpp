#pragma once

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// If a sky consists of single photons, the summary's clipping has dropped them all. This replaces the
/// scatter of the difference and the mean of the noise by their root mean squares between the stars.
void restate_scatter_of_counted_sky(const Pair& pair, const Survey& survey, Difference& output);

}  // namespace reprise::subtraction
