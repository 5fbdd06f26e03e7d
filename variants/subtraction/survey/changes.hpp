// Stars whose flux differs between the images by another factor than that of the rest. The fit is not
// weighted, so a very bright star sets the kernel around it, and would fit away a change of its own or a
// supernova beside it. No residual then shows that, but the ratio of its two fluxes does.
#pragma once

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// The changed ones among the stars that both images have, with the brightest first. It takes three stars to
/// tell which has changed.
std::vector<ChangedStar> find_changed_stars(const Pair& pair, const Survey& survey);

}  // namespace reprise::subtraction
