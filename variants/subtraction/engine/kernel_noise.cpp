#include "variants/subtraction/engine/kernel_noise.hpp"

#include <algorithm>

#include "variants/subtraction/engine/residuals.hpp"
#include "variants/subtraction/passes/kernel_noise.hpp"
#include "variants/subtraction/survey/cutouts.hpp"
#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

// The noise at the top of the fit's fifth brightest star, as a share of its height.
double noise_of_fitted_stars(const Pair& pair, const Survey& survey, const Difference& output) {
  const Side matched = opposite(output.summary.convolved());
  const std::vector<PixelValues> tops = read_pixels(pair.exposures[matched], output.used);
  const std::vector<PixelValues> in_output = read_pixels(output, output.used);
  std::vector<double> shares;
  for (std::size_t k = 0; k < tops.size(); ++k) {
    const double height =
        scale_of_matched(pair, output) * (tops[k].value - survey.sky[matched].level(output.used[k]));
    if (height > 0) shares.push_back(in_output[k].noise / height);
  }
  std::ranges::sort(shares);
  return shares.empty() ? 0 : shares[std::min<std::size_t>(4, shares.size() / 2)];
}

// The stars must be sorted by their rows.
std::vector<RaiseNoiseOfRow::Item> rows_reached_by(const std::vector<BrightStar>& stars, int reach,
                                                   int height) {
  const auto first_from = [&](int y) {
    return static_cast<int>(
        std::ranges::lower_bound(stars, y, {}, [](const BrightStar& star) { return star.centre.y; }) -
        stars.begin());
  };
  std::vector<RaiseNoiseOfRow::Item> rows;
  for (int y = 0; y < height; ++y) {
    if (const Range near{first_from(y - reach), first_from(y + reach + 1)}; near.size() > 0)
      rows.push_back({y, near});
  }
  return rows;
}

}  // namespace

void add_kernel_noise(const Pair& pair, const Survey& survey, Difference& output) {
  if (!std::ranges::all_of(survey.sky, &SkyMap::has_noise)) return;
  const Workspace& workspace = output.workspace;
  const Side matched = opposite(output.summary.convolved());
  const SkyMap& sky = survey.sky[matched];
  const MatchedDifference images = matched_difference(pair, survey, output);
  const double core = std::max(survey.seeing[matched], 2.0);
  const Rings rings{std::max(core / 2, 1.5), pair.options.kernel.half_width + static_cast<int>(core)};
  const double wing_error =
      std::clamp(noise_of_fitted_stars(pair, survey, output) / 3, usual_kernel_error, 0.05);
  const auto least_height = static_cast<float>(std::max(1.5 * sky.scatter() / sky.noise() / wing_error, 5.0));

  const BrightPixels bright{images.matched, images.sky, least_height * sky.noise(), 0};
  std::vector<BrightStar> stars;
  for (const Point top : find_bright_pixels(workspace, bright, 0, simd::list_bright, IsTop{images.matched}))
    stars.push_back({top, sky.level(bright.middle_of_square(top)), stars.size() * rings.count()});
  PlacedArray<double> variances = workspace.allocate<double>(stars.size() * rings.count());
  stars = workspace.filter(stars, MeasureRings{images, rings, core, wing_error, variances.data()});
  const auto sent = workspace.send(stars);
  workspace.each(
      rows_reached_by(stars, rings.reach, images.matched.height),
      RaiseNoiseOfRow{images.difference, rings, sent.get(), variances.data(), output.planes().noise});
}

}  // namespace reprise::subtraction
