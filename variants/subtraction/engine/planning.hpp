// Chooses the model of the fit to suit the images: the kernel for their seeing, and the order for their
// stars.
#pragma once

#include <vector>

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// The settings that the user gave, which therefore stand.
struct GivenSettings {
  bool kernel_width = false;
  bool substamp_width = false;
  bool kernel_order = false;
  bool background_order = false;
  bool threshold = false;
  bool noise = false;  ///< A noise image or a gain for each image.
};

/// The half width of a kernel that can match these stars, wings included.
int wanted_half_width(const Survey& survey);

/// Sets the kernel, the substamps, the direction and the stars in `pair.options`. Throws InputError if the
/// images have no usable star in common.
void plan_fit(Pair& pair, const Survey& survey, const GivenSettings& given);

/// The orders of the kernel to try, in turn. The first is the highest that the planned stars hold firmly.
std::vector<int> orders_to_try(const Pair& pair, const GivenSettings& given);

}  // namespace reprise::subtraction
