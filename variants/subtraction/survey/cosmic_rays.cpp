#include "variants/subtraction/survey/cosmic_rays.hpp"

#include <algorithm>

#include "variants/subtraction/survey/least_seeing.hpp"
#include "variants/subtraction/survey/photon_noise.hpp"
#include "variants/subtraction/survey/scans.hpp"
#include "variants/subtraction/survey/sharpness.hpp"

namespace reprise::subtraction {
namespace {

class HitFinder {
 public:
  HitFinder(const Pair& pair, const Survey& survey, Side side)
      : image_(pair.exposures[side].image),
        plane_(pair.planes()[side]),
        sky_(survey.sky[side]),
        width_(width_under_any_star(pair, survey, side)),
        beside_(static_cast<float>(
            std::exp(-0.5 * std::pow(sigmas_in_width / cautious_width(survey.seeing[side]), 2)))),
        per_light_(static_cast<float>(variance_per_light(pair.exposures[side], survey, side))),
        sharpness_(image_, 1, [this](std::size_t i) { return plane_.flags(i) == 0; }, width_) {}

  [[nodiscard]] double width() const { return width_; }

  [[nodiscard]] std::vector<Point> find() const {
    const simd::HitScreen screen{.beside = beside_,
                                 .margin = 4 * sky_.noise(),
                                 .glances = sharpness_.glances(),
                                 .tilt = SharpnessTest::tilts[1],
                                 .sky_variance = sky_.noise() * sky_.noise(),
                                 .variance_per_light = per_light_};
    std::vector<Point> hits = among_bright_pixels<Point>(
        image_, sky_, 6, 1, SharpnessTest::longest_step + 1,
        [&](const simd::ScannedRow& row, int* places) {
          return simd::list_possible_hits(row, screen, places);
        },
        [&](int x, int y, float level, std::vector<Point>& found) {
          if (is_spike({x, y}, level) || is_blurred_hit({x, y}, level)) found.push_back({x, y});
        });
    sharpness_.follow(hits, [&](Point at) { return surroundings_of(at, sky_.level(at.x, at.y)); });
    return hits;
  }

 private:
  [[nodiscard]] std::size_t index(int x, int y) const {
    return static_cast<std::size_t>(y) * image_.width + x;
  }

  // The bound of sharpness.hpp for a source of at most 1.6 pixels, which needs no ridge.
  [[nodiscard]] bool is_spike(Point at, float level) const {
    const std::size_t i = index(at.x, at.y);
    float lack = 0;
    for (const Point step : {Point{1, 0}, Point{0, 1}, Point{1, 1}, Point{1, -1}}) {
      const std::size_t ahead = index(at.x + step.x, at.y + step.y);
      const std::size_t behind = index(at.x - step.x, at.y - step.y);
      const float least = (step.x * step.y == 0 ? beside_ : beside_ * beside_) * (image_.pixels[i] - level);
      const float own = least - ((image_.pixels[ahead] + image_.pixels[behind]) / 2 - level);
      if (own > lack && (plane_.flags(ahead) | plane_.flags(behind)) == 0) lack = own;
    }
    return lack > 4 * sky_.noise() && plane_.flags(i) == 0 &&
           lack > 4 * std::max(beside_ * std::sqrt(plane_.variance(i)), scatter_around(image_, at, 3));
  }

  [[nodiscard]] SharpnessTest::Surroundings surroundings_of(Point at, float level) const {
    float highest = level;
    for (int y = at.y - 1; y <= at.y + 1; ++y) {
      for (int x = at.x - 1; x <= at.x + 1; ++x) highest = std::max(highest, image_.at(x, y));
    }
    const float measured = sky_.noise() * sky_.noise() + per_light_ * (highest - level);
    return {level, std::sqrt(std::max(measured, plane_.variance(index(at.x, at.y)))), sky_.noise(),
            [] { return 0.0F; }};
  }

  [[nodiscard]] bool is_blurred_hit(Point at, float level) const {
    return sharpness_.is_on_ridge(at) && sharpness_.is_too_sharp(at, surroundings_of(at, level));
  }

  const Image<float>& image_;
  Plane plane_;
  const SkyMap& sky_;
  double width_;
  float beside_;
  float per_light_;
  SharpnessTest sharpness_;
};

}  // namespace

// Charge spreads from a hit, so the mask follows its light steeply downhill. That stops short of a source
// beside it, and at a star that the other image shows under it.
std::size_t mask_cosmic_rays(Pair& pair, const Survey& survey, Side side) {
  const HitFinder finder(pair, survey, side);
  std::vector<Point> front = finder.find();
  if (front.empty()) return 0;
  Exposure& exposure = pair.exposures[side];
  const Image<float>& image = exposure.image;
  const auto height = [&](Side in, Point at) {
    return (pair.exposures[in].image.at(at.x, at.y) - survey.sky[in].level(at.x, at.y)) /
           survey.sky[in].noise();
  };
  exposure.mask.resize(image.pixels.size(), 0);
  const Plane plane = exposure.plane();
  std::size_t count = 0;
  const auto take = [&](Point at) {
    const std::size_t i = static_cast<std::size_t>(at.y) * image.width + at.x;
    if (plane.flags(i) != 0) return false;
    exposure.mask[i] = bits::cosmic_ray;
    exposure.flaws.add(at);
    ++count;
    return true;
  };
  for (const Point hit : front) take(hit);
  for (int steps = 0; steps < 2 + 2 * finder.width(); ++steps) {
    std::vector<Point> next;
    for (const Point from : front) {
      const float top = height(side, from);
      for (const Point step : {Point{1, 0}, Point{-1, 0}, Point{0, 1}, Point{0, -1}}) {
        const Point at{std::clamp(from.x + step.x, 0, image.width - 1),
                       std::clamp(from.y + step.y, 0, image.height - 1)};
        const float own = height(side, at);
        if (own <= 2 || !(own <= (steps == 0 ? 1 : 0.7F) * top) || !take(at)) continue;
        // The next step falls at least as steeply, so any light beyond that is not the hit's.
        if (own * own / top > 1 && height(opposite(side), at) < std::max(4.0F, own / 30)) next.push_back(at);
      }
    }
    front = std::move(next);
  }
  return count;
}

}  // namespace reprise::subtraction
