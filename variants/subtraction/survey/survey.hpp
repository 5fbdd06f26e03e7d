// What the stars of two images say before any fit: which are in both, how wide they are, and whether they
// line up. It shares nothing with the fit, so it can both plan the fit and judge it.
#pragma once

#include <string>

#include "variants/subtraction/survey/stars.hpp"

namespace reprise::subtraction {

/// One star in both images, by Side.
using StarPair = std::array<Star, 2>;

/// A star whose flux differs between the images by another factor than that of the rest.
struct ChangedStar {
  std::size_t index = 0;    ///< In the list of common stars.
  double factor = 1;        ///< Its flux in the science image, over what that would be without the change.
  double steady_ratio = 1;  ///< The other stars' flux in the science image, over that in the template.
  double error = 0;         ///< The relative error of both.
};

/// The part of a survey that one image gives by itself.
struct ExposureSurvey {
  explicit ExposureSurvey(const Exposure& exposure) : sky(exposure), stars(list_stars(exposure, sky)) {}

  SkyMap sky;
  std::vector<Star> stars;
};

struct Survey {
  /// `of_template` may be null. A template that serves many pairs need be surveyed only once.
  explicit Survey(const Pair& pair, const ExposureSurvey* of_template = nullptr);

  /// How the images fail to line up, as in "the template is mirrored left to right". Empty if they line up to
  /// within `tolerance` pixels, or if their stars have nothing in common.
  [[nodiscard]] std::string misalignment(double tolerance) const;
  /// Why no kernel can turn one image into the other.
  [[nodiscard]] std::string why_unlike() const;

  /// The common stars, as one image shows them.
  [[nodiscard]] std::vector<Star> common_in(Side side) const;

  [[nodiscard]] Side sharper() const { return seeing[Science] < seeing[Template] ? Science : Template; }
  [[nodiscard]] bool has_counted_sky() const {
    return sky[Template].is_counted() || sky[Science].is_counted();
  }
  /// The sigma of the Gaussian that would blur the sharper image to the other's seeing.
  [[nodiscard]] double matching_sigma() const;

  /// Whether a source that only one image has comes within `reach` pixels of a place, along both axes.
  [[nodiscard]] bool has_new_source_near(Point place, double reach) const;

  std::array<SkyMap, 2> sky;
  std::array<std::vector<Star>, 2> stars;
  std::vector<StarPair> common;  ///< The brightest first. It is empty if the template is mirrored or turned.
  std::vector<ChangedStar> changed;  ///< Empty until it is set from find_changed_stars().
  std::array<double, 2> seeing{};    ///< The stars' full width at half height, or 0 if there are none.
  double shift = 0;                  ///< The distance by which the whole pattern of stars is moved.

 private:
  void match_stars(double shift_x, double shift_y);
  void find_new_sources(const Pair& pair);

  std::string turn_;
  std::vector<Star> new_sources_;
};

}  // namespace reprise::subtraction
