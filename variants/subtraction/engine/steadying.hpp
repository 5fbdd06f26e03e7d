// A variable that far outshines the other stars has to be left out of the fit, yet they give the kernel too
// roughly to subtract it. Its shape is still true, so it serves once its change is undone: the variable then
// gives the kernel's shape, and the other stars give the sum.
#pragma once

#include <optional>

#include "variants/subtraction/engine/adaptive.hpp"

namespace reprise::subtraction {

/// The fitted star that has over a third of the fit's weight, if there are enough others to do without it.
std::optional<Point> heaviest_star(const Pair& pair, const Survey& survey, const Difference& output);

/// The changed star that would improve this fit, if there is one.
std::optional<ChangedStar> dominant_variable(const Pair& pair, const Survey& survey,
                                             const Difference& output);

/// Fits with the variable's change undone and no star clipped, and applies that solution to the true images.
/// The options must name the image to convolve. The pair is as it was afterwards.
Difference run_with_steadied(Pair& pair, const Survey& survey, const ChangedStar& variable,
                             const RunPipeline& run);

/// Whether the stars of the `plain` fit subtract as well under the `steadied` one. They do not if the
/// variable has changed its shape too, as when a supernova lies beside it.
bool suits_other_stars(const Pair& pair, const Survey& survey, const Difference& plain,
                       const Difference& steadied);

}  // namespace reprise::subtraction
