// The noise of an image as its own pixels show it, for tests that must hold where the detector's model is
// wrong.
#pragma once

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// The clipped root mean square of the values that are numbers, or 0 if they are too few.
double clipped_scatter(const std::vector<double>& values);

/// A sample of the good pixels that lie in the darkest parts of an image, and 7 or more from its edge.
struct QuietPlaces {
  QuietPlaces(const Workspace& workspace, const ImageView& image);

  std::vector<Point> points;
  double pixel_scatter = 0;  ///< The noise of one pixel there, or 0 if they are too few.
  double twist_scatter = 0;  ///< The same for twist_at().
};

/// The variance that each unit of light adds, which a bias level hides from the detector's model. It errs on
/// the high side.
double variance_per_light(const Exposure& exposure, const Survey& survey, Side side);

/// A noise image for a sky of this level and scatter. Unlike the detector's model, it suits a sky that lies
/// on a bias level, or partly below 0.
PlacedArray<float> noise_from_light(const Exposure& exposure, const SkyStatistics& sky, double per_light);

/// A sky near 0 may be dark or may have been removed, so it does not give the gain. If the stars on such a
/// sky have over twice the variance that the gain implies, this returns a noise image that follows them.
std::optional<PlacedArray<float>> noise_from_stars(const Exposure& exposure, const Survey& survey, Side side);

}  // namespace reprise::subtraction
