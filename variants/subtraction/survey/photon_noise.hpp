// The noise of an image as its own pixels show it, for tests that must hold where the detector's model is
// wrong.
#pragma once

#include <functional>
#include <vector>

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// A sample of the good pixels that lie in the darkest parts of the image, and 7 or more from its edge.
std::vector<Point> quiet_places(const Image<float>& image, const std::function<bool(std::size_t)>& is_good);

/// The clipped root mean square of a value at those places, or 0 if they are too few.
double scatter_at(const std::vector<Point>& places, const std::function<double(Point)>& value);

/// The noise of one pixel at those places.
double pixel_scatter_at(const std::vector<Point>& places, const Image<float>& image);

/// The noise of a pixel from the second differences around it, which shows a part that is noisier than the
/// rest.
float scatter_around(const Image<float>& image, Point at, int reach);

/// The variance that each unit of light adds, which a bias level hides from the detector's model. It errs on
/// the high side.
double variance_per_light(const Exposure& exposure, const Survey& survey, Side side);

/// A noise image for a sky of this level and scatter. Unlike the detector's model, it suits a sky that lies
/// on a bias level, or partly below 0.
HostArray<float> noise_from_light(const Image<float>& image, double level, double scatter, double per_light);

/// A sky near 0 may be dark or may have been removed, so it does not give the gain. If the stars on such a
/// sky have over twice the variance that the gain implies, this returns a noise image that follows them.
/// Otherwise it is empty.
HostArray<float> noise_from_stars(const Exposure& exposure, const Survey& survey, Side side);

}  // namespace reprise::subtraction
