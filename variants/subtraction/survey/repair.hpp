// Scattered bad pixels. Left alone, each would spoil a star of the fit, and a patch of the difference as wide
// as the kernel. So they are interpolated for the subtraction, and masked in its result.
#pragma once

#include <vector>

#include "variants/subtraction/survey/sky.hpp"

namespace reprise::subtraction {

/// Masks the pixels that are sharper than a star of this seeing can be, and returns how many there are.
std::size_t mask_cosmic_rays(Exposure& exposure, const SkyMap& sky, double seeing);

struct RepairedPixel {
  std::size_t index = 0;
  unsigned causes = 0;  ///< Its bits for the output's mask.
};

/// Interpolates the bad pixels whose surroundings are smooth enough to give their values to within the noise.
/// Those then count as good. The others stay bad, but get a likely value, as a little of the kernel's weight
/// may lie on them.
std::vector<RepairedPixel> repair_bad_pixels(Exposure& exposure, const SkyMap& sky, float fill);

/// Makes the repaired pixels unusable in the output, since nothing was measured there.
void mask_repaired_pixels(const std::vector<RepairedPixel>& repaired, const Options& options,
                          Difference& output);

}  // namespace reprise::subtraction
