#include "variants/subtraction/survey/cosmic_rays.hpp"

#include <algorithm>
#include <unordered_set>

#include "variants/subtraction/passes/hits.hpp"
#include "variants/subtraction/survey/cutouts.hpp"
#include "variants/subtraction/survey/least_seeing.hpp"
#include "variants/subtraction/survey/photon_noise.hpp"
#include "variants/subtraction/survey/scans.hpp"
#include "variants/subtraction/survey/sharpness.hpp"

namespace reprise::subtraction {
namespace {

// `width` is under that of any star.
std::vector<Point> find_hits(const Exposure& exposure, const Survey& survey, Side side, double width) {
  const SkyView sky = survey.sky[side].view();
  const SharpnessFilters filters(exposure.workspace, exposure.view(), 1, width);
  const IsHit is_hit{.test = filters.test(),
                     .sky = sky,
                     .beside = static_cast<float>(
                         std::exp(-0.5 * squared(sigmas_in_width / cautious_width(survey.seeing[side])))),
                     .per_light = static_cast<float>(variance_per_light(exposure, survey, side))};
  const simd::HitScreen screen{.beside = is_hit.beside,
                               .margin = 4 * sky.noise(),
                               .glances = is_hit.test.glances,
                               .tilt = SharpnessTest::tilts()[1],
                               .sky_variance = sky.noise() * sky.noise(),
                               .variance_per_light = is_hit.per_light};
  std::vector<Point> hits = find_bright_pixels(
      exposure.workspace, {exposure.view(), sky, 6 * sky.noise(), 1}, SharpnessTest::longest_step + 1,
      [&](const simd::ScannedRow& row, int* places) { return simd::list_possible_hits(row, screen, places); },
      is_hit);
  follow_hits(exposure.workspace, is_hit, hits);
  return hits;
}

// Charge spreads from a hit, so this follows its light steeply downhill. That stops short of a source beside
// it, and at a star that the other image shows under it. Returns the good pixels that it reaches.
std::vector<Point> with_spread_charge(const Pair& pair, const Survey& survey, Side side,
                                      std::vector<Point> front, double width) {
  const Workspace& workspace = pair.exposures[side].workspace;
  const ImageView whole = pair.exposures[side].view();
  const auto height = [&](Side in, const ImageView& image, Point at) {
    return (image.at(at) - survey.sky[in].level(at)) / survey.sky[in].noise();
  };
  std::vector<Point> pixels;
  std::unordered_set<std::size_t> taken;
  const auto take = [&](const ImageView& image, Point at) {
    const bool is_new = image.flags(at) == 0 && taken.insert(whole.index(at)).second;
    if (is_new) pixels.push_back(at);
    return is_new;
  };
  for (int steps = 0; steps < 2 + 2 * width && !front.empty(); ++steps) {
    const Cutouts near(workspace, whole, front, 1);
    const Cutouts in_other(workspace, pair.exposures[opposite(side)].view().bare(), front, 1);
    for (std::size_t k = 0; steps == 0 && k < front.size(); ++k) take(near[k], front[k]);
    std::vector<Point> next;
    for (std::size_t k = 0; k < front.size(); ++k) {
      const ImageView image = near[k];
      const float top = height(side, image, front[k]);
      for (const Point step : {Point{1, 0}, Point{-1, 0}, Point{0, 1}, Point{0, -1}}) {
        const Point at = moved(front[k], step);
        if (!image.has_room(at)) continue;
        const float own = height(side, image, at);
        if (own <= 2 || !(own <= (steps == 0 ? 1 : 0.7F) * top) || !take(image, at)) continue;
        // The next step falls at least as steeply, so any light beyond that is not the hit's.
        if (own * own / top > 1 && height(opposite(side), in_other[k], at) < std::max(4.0F, own / 30))
          next.push_back(at);
      }
    }
    front = std::move(next);
  }
  return pixels;
}

}  // namespace

std::size_t mask_cosmic_rays(Pair& pair, const Survey& survey, Side side) {
  Exposure& exposure = pair.exposures[side];
  const double width = width_under_any_star(pair, survey, side);
  const std::vector<Point> hits = find_hits(exposure, survey, side, width);
  if (hits.empty()) return 0;
  std::vector<WritePixel<std::uint16_t>::Item> marks;
  for (const Point at : with_spread_charge(pair, survey, side, hits, width)) {
    marks.push_back({exposure.view().index(at), bits::cosmic_ray});
    exposure.flaws.add(at);
  }
  exposure.add_mask();
  exposure.workspace.each(marks, WritePixel<std::uint16_t>{exposure.layers().mask});
  return marks.size();
}

}  // namespace reprise::subtraction
