#pragma once

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// A width at half height that is safely under that of any point source anywhere in this image. It is at
/// most 1.6 pixels unless many of the sources share one width, because otherwise they may all be galaxies.
double width_under_any_star(const Pair& pair, const Survey& survey, Side side);

/// The same without looking at the sources, for a seeing that may have been measured on galaxies.
inline double cautious_width(double seeing) { return std::min(0.6 * seeing, 1.6); }

/// The square of the stars' width along their long axis, less that along their short one. It may be infinite.
double squared_trail(const Pair& pair, const Survey& survey, Side side);

}  // namespace reprise::subtraction
