// The kernel is fitted to noisy stars, so it has an error of its own. That leaves a few thousandths of a
// star's height as far out as the kernel reaches, which around a bright star on a dark sky is far above the
// photons' noise.
#pragma once

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// Raises the noise in rings around each bright star to the scatter that the difference has there, by at
/// most 0.5% of the star's height, or more in its wings if the fit had only faint stars. A change of the
/// star's flux does not count as scatter, and neither does a source that covers under a quarter of a ring.
void add_kernel_noise(const Pair& pair, const Survey& survey, Difference& output);

}  // namespace reprise::subtraction
