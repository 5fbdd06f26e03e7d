#include "variants/subtraction/survey/sharpness.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "variants/subtraction/survey/photon_noise.hpp"
#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

constexpr std::array<Point, 4> filter_axes{{{1, 0}, {0, 1}, {1, 1}, {1, -1}}};

Point moved(Point at, Point step, int count = 1) { return {at.x + count * step.x, at.y + count * step.y}; }

// The mean of two values after the higher is divided by `tilt` and the lower is multiplied by it. That is
// never under their geometric mean, and its noise is known. It shows a hit that lies between two pixels.
float tilted_mean(float mean, float imbalance, float tilt) {
  return ((mean + imbalance) * (1 / tilt) + (mean - imbalance) * tilt) / 2;
}

}  // namespace

SharpnessTest::SharpnessTest(const Image<float>& image, float sign, std::function<bool(std::size_t)> is_good,
                             double width)
    : image_(image), sign_(sign), is_good_(std::move(is_good)), window_(static_cast<int>(2 * width) + 2) {
  const double sigma = width / sigmas_in_width;
  for (const int step : {1, 2, 3, longest_step}) {
    if (step > 1 && step > width) break;
    // A round hit is compared with a ring, and a track with the lines on either side of it.
    std::vector<Tap> patch{{{0, 0}, step > 2 ? 2.0F : 4.0F}};
    std::vector<Point> ring;
    for (const Point axis : filter_axes) {
      const bool is_diagonal = axis.x * axis.y != 0;
      const int count = is_diagonal ? static_cast<int>(std::lround(0.7 * step)) : step;
      const std::vector<Point> sides{moved({}, axis, count), moved({}, axis, -count)};
      const Point along{-axis.y, axis.x};
      const unsigned glance = 1U << glances_.size();
      add_filter({.taps = {{{0, 0}, 1}}, .sides = sides, .glances = glance}, sigma);
      glances_.push_back(
          {static_cast<std::ptrdiff_t>(sides[0].y) * image.width + sides[0].x, filters_.back().least});
      add_filter(
          {.taps = {{{0, 0}, 1}, {along, 1}, {moved({}, along, -1), 1}}, .sides = sides, .glances = glance},
          sigma);
      ring.insert(ring.end(), sides.begin(), sides.end());
      if (step > (is_diagonal ? 2 : 1)) patch.insert(patch.end(), {{axis, 1}, {moved({}, axis, -1), 1}});
    }
    add_filter({.taps = std::move(patch), .sides = std::move(ring), .glances = 0xFU << (glances_.size() - 4)},
               sigma);
  }
  allow_for_correlated_noise();
}

void SharpnessTest::add_filter(Filter filter, double sigma) {
  const auto count = static_cast<float>(filter.sides.size());
  const auto share_for = [&](double deviation) {
    const auto star = [&](Point at) {
      return std::exp(-0.5 * (at.x * at.x + at.y * at.y) / (deviation * deviation));
    };
    double middle = 0;
    double beside = 0;
    for (const Tap& tap : filter.taps) {
      middle += tap.weight * star(tap.step);
      for (const Point side : filter.sides) beside += tap.weight * star(moved(side, tap.step)) / count;
    }
    return static_cast<float>(beside / middle);
  };
  filter.least = share_for(sigma);
  filter.usual = share_for(1.15 * sigma);
  float total = 0;
  for (const Tap& tap : filter.taps) total += tap.weight;
  std::map<std::pair<int, int>, float> weights;
  for (Tap& tap : filter.taps) {
    tap.weight /= total;
    weights[{tap.step.x, tap.step.y}] += filter.least * tap.weight;
    for (const Point side : filter.sides)
      weights[{side.x + tap.step.x, side.y + tap.step.y}] -= tap.weight / count;
  }
  for (const auto& [step, weight] : weights) {
    filter.noise = std::hypot(filter.noise, weight);
    filter.reach = std::max({filter.reach, std::abs(step.first), std::abs(step.second)});
  }
  filters_.push_back(std::move(filter));
}

// Resampling and convolution correlate neighbours, so that their average keeps more of their noise.
void SharpnessTest::allow_for_correlated_noise() {
  const std::vector<Point> places = quiet_places(image_, is_good_);
  for (const Point at : places) prefetch_square(image_, at, filters_.back().reach);
  const double of_pixel = pixel_scatter_at(places, image_);
  if (of_pixel == 0) return;
  for (Filter& filter : filters_) {
    // With a share of 1, the comparison cancels the sky's level.
    const double seen = scatter_at(places, [&](Point at) {
      const Response response = apply(filter, at);
      return response.middle - response.sides;
    });
    double white = 0;
    for (const Tap& tap : filter.taps)
      white += tap.weight * tap.weight * (1 + 1.0 / static_cast<double>(filter.sides.size()));
    filter.noise *= static_cast<float>(std::clamp(seen / (of_pixel * std::sqrt(white)), 1.0, 2.0));
  }
}

bool SharpnessTest::is_good(Point at) const {
  return is_good_(static_cast<std::size_t>(at.y) * image_.width + at.x);
}

bool SharpnessTest::are_good(const Filter& filter, Point at) const {
  return std::ranges::all_of(filter.taps, [&](const Tap& tap) {
    const Point middle = moved(at, tap.step);
    return is_good(middle) &&
           std::ranges::all_of(filter.sides, [&](Point side) { return is_good(moved(middle, side)); });
  });
}

SharpnessTest::Response SharpnessTest::apply(const Filter& filter, Point at) const {
  const auto average = [&](Point centre) {
    float sum = 0;
    for (const Tap& tap : filter.taps) sum += tap.weight * value(moved(centre, tap.step));
    return sum;
  };
  Response response{.middle = average(at)};
  for (const Point side : filter.sides)
    response.sides += average(moved(at, side)) / static_cast<float>(filter.sides.size());
  if (filter.sides.size() == 2)
    response.imbalance = std::abs(average(moved(at, filter.sides[0])) - response.sides);
  return response;
}

// A star that is cut off has a sharp shoulder, beside its flat top.
bool SharpnessTest::is_beside_plateau(const Filter& filter, Point at, const Window& window) const {
  const auto is_at_top = [&](Point other) {
    return !has_room(other, 0) || value(other) - window.floor > 0.95F * (window.top - window.floor);
  };
  return std::ranges::any_of(filter.sides, [&](Point side) {
    const Point step{std::clamp(side.x, -1, 1), std::clamp(side.y, -1, 1)};
    return is_at_top(moved(at, step)) && is_at_top(moved(at, step, 2));
  });
}

SharpnessTest::Window SharpnessTest::window_around(Point at, const Surroundings& around) const {
  float lowest = value(at);
  Window window{.top = value(at),
                .noise = std::max(around.noise, scatter_around(image_, at, window_ + 4)),
                .tolerance = around.tolerance()};
  int balance = 0;  // The pixels that are at the level, less those that are not.
  for (int y = std::max(at.y - window_, 0); y <= std::min(at.y + window_, image_.height - 1); ++y) {
    for (int x = std::max(at.x - window_, 0); x <= std::min(at.x + window_, image_.width - 1); ++x) {
      if (!is_good({x, y})) continue;
      lowest = std::min(lowest, value({x, y}));
      window.top = std::max(window.top, value({x, y}));
      balance += std::abs(value({x, y}) - around.level) < 1.5F * around.sky_noise ? 1 : -1;
    }
  }
  // The bound is for positive sources. A star that has faded lies under the level. So does the sky between
  // crowded stars, and there even the lowest pixel may be above it.
  window.floor = std::min(around.level, balance > 0 ? lowest + 3 * around.sky_noise : lowest);
  return window;
}

unsigned SharpnessTest::glance_at(Point at, const Surroundings& around) const {
  const float* pixel = &image_.at(at.x, at.y);
  const std::ptrdiff_t before = pixel - image_.pixels.data();
  const std::ptrdiff_t room = std::min(before, std::ssize(image_.pixels) - 1 - before);
  const float height = sign_ * *pixel - around.level;
  unsigned bits = 0;
  for (std::size_t k = 0; k < glances_.size(); ++k) {
    const auto [offset, least] = glances_[k];
    if (std::abs(offset) > room) continue;
    const float sides = sign_ * (pixel[offset] + pixel[-offset]) / 2 - around.level;
    const float tilted = tilted_mean(sides, std::abs(pixel[offset] - pixel[-offset]) / 2, tilts[1]);
    bits |= static_cast<unsigned>(least * height - std::min(sides, tilted) > around.noise) << k;
  }
  return bits;
}

bool SharpnessTest::is_too_sharp(Point at, const Surroundings& around, float strictness) const {
  const unsigned glances = glance_at(at, around);
  if (glances == 0) return false;
  std::optional<Window> window;
  for (const Filter& filter : filters_) {
    if ((filter.glances & glances) == 0 || !has_room(at, filter.reach)) continue;
    const Response response = apply(filter, at);
    // The margin of width covers errors of the seeing. On a faint star it is far under the noise, and the
    // many pixels and filters that are tried then call for more sigmas.
    const auto lacks_light = [&](float level, float noise, float tolerance) {
      return std::ranges::any_of(tilts, [&](float tilt) {
        const float sides = tilted_mean(response.sides - level, response.imbalance, tilt);
        const auto lack = [&](float share) { return share * (response.middle - level) - sides - tolerance; };
        const float of_tilt =
            std::sqrt(1 + std::pow(tilt - 1 / tilt, 2.0F) / (2 + 4 * filter.least * filter.least));
        const float unit = strictness * filter.noise * of_tilt * noise;
        return lack(filter.least) > 3 * unit && lack(filter.usual) > 5.5F * unit;
      });
    };
    if (!lacks_light(around.level, around.noise, 0) || !are_good(filter, at)) continue;
    if (!window) window = window_around(at, around);
    if (is_beside_plateau(filter, at, *window)) continue;
    if (lacks_light(window->floor, window->noise, window->tolerance)) return true;
  }
  return false;
}

void SharpnessTest::follow(std::vector<Point>& hits,
                           const std::function<Surroundings(Point)>& surroundings_of) const {
  std::set<std::pair<int, int>> tried;
  for (const Point hit : hits) tried.emplace(hit.x, hit.y);
  for (std::size_t k = 0; k < hits.size(); ++k) {
    for (int n = 0; n < 9; ++n) {
      const Point at = moved(hits[k], {n % 3 - 1, n / 3 - 1});
      if (!is_on_ridge(at) || !tried.emplace(at.x, at.y).second) continue;
      const Surroundings around = surroundings_of(at);
      if (value(at) > around.level + 3 * around.noise && is_too_sharp(at, around, 0.4F)) hits.push_back(at);
    }
  }
}

}  // namespace reprise::subtraction
