// Scattered bad pixels. Left alone, each would spoil a star of the fit, and a patch of the difference as wide
// as the kernel. So they are interpolated for the subtraction, and masked in its result.
#pragma once

#include <vector>

#include "variants/subtraction/passes/repair.hpp"
#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// Interpolates the bad pixels whose surroundings are smooth enough to give their values to within the noise.
/// Those then count as good. The others stay bad, but get a likely value, as a little of the kernel's weight
/// may lie on them.
std::vector<RepairedPixel> repair_bad_pixels(Pair& pair, const Survey& survey, Side side);

/// Makes the repaired pixels unusable in the output, since nothing was measured there.
void mask_repaired_pixels(const std::vector<RepairedPixel>& repaired, const Options& options,
                          Difference& output);

}  // namespace reprise::subtraction
