#include "variants/subtraction/engine/hits.hpp"

#include <algorithm>
#include <unordered_set>

#include "variants/subtraction/engine/residuals.hpp"
#include "variants/subtraction/survey/least_seeing.hpp"
#include "variants/subtraction/survey/photon_noise.hpp"
#include "variants/subtraction/survey/scans.hpp"
#include "variants/subtraction/survey/sharpness.hpp"

namespace reprise::subtraction {
namespace {

class DifferenceSearch {
 public:
  DifferenceSearch(const Pair& pair, const Survey& survey, const Difference& output)
      : survey_(survey),
        output_(output),
        matched_(opposite(output.summary.convolved())),
        image_(pair.exposures[matched_].image),
        scale_(static_cast<float>(scale_of_matched(pair, output))),
        least_noise_(scale_ * survey.sky[matched_].noise()),
        core_(static_cast<int>(std::ceil(survey.seeing[matched_]))),
        reach_(pair.options.kernel.half_width),
        width_(width_under_any_star(pair, survey, matched_)),
        misfit_(measure_misfit()) {
    const Side convolved = opposite(matched_);
    // If the telescope follows an asteroid, the stars trail and it does not. A kernel that undoes their trail
    // makes it narrower than any star.
    widths_[matched_] = width_;
    widths_[convolved] = std::sqrt(std::max(width_ * width_ - squared_trail(pair, survey, convolved), 0.0));
    const double sum = output.summary.kernel_sum;
    // The sky shows how much of the convolved image's variance the kernel keeps.
    const double scatter = output.summary.image.clipped.difference.deviation / scale_;
    const double kept = (scatter * scatter - std::pow(survey.sky[matched_].scatter(), 2)) /
                        std::pow(sum * survey.sky[convolved].scatter(), 2);
    per_light_[matched_] = scale_ * variance_per_light(pair.exposures[matched_], survey, matched_);
    per_light_[convolved] = scale_ * sum * std::clamp(kept, 0.1, 2.0) *
                            variance_per_light(pair.exposures[convolved], survey, convolved);
  }

  [[nodiscard]] std::vector<RepairedPixel> run() const {
    std::vector<std::vector<Point>> by_row(image_.height);  // The pixels that stand out.
#pragma omp parallel for
    for (int y = 0; y < image_.height; ++y) {
      const float* differences = &output_.difference.at(0, y);
      const float* noises = &output_.noise.at(0, y);
      scan_row(
          {0, image_.width}, row_below(output_.difference, y),
          [=, least = 6 * least_noise_](int x) { return std::abs(differences[x]) > least; },
          [&](int x) {
            if (std::abs(differences[x]) > 6 * noises[x]) by_row[y].push_back({x, y});
          });
    }
    std::vector<Point> candidates;
    for (const std::vector<Point>& row : by_row) candidates.insert(candidates.end(), row.begin(), row.end());
    std::vector<Point> seeds;
    for (const float sign : {1.0F, -1.0F}) {
      const std::vector<Point> hits = hits_among(candidates, sign);
      seeds.insert(seeds.end(), hits.begin(), hits.end());
    }
    return spread(std::move(seeds));
  }

 private:
  // A hit in the science image is positive, and one in the template is negative.
  [[nodiscard]] std::vector<Point> hits_among(std::vector<Point> points, float sign) const {
    const Side side = sign > 0 ? Science : Template;
    // A kernel that sharpens puts dark rims on a source in the convolved image. The other has no light there.
    std::erase_if(points, [&](Point at) {
      const float light = scale_ * (image_.at(at.x, at.y) - survey_.sky[matched_].level(at.x, at.y));
      return sign * difference(at) < 0 || (side == matched_ && 2 * light < sign * difference(at));
    });
    const double width = widths_[side];
    if (points.empty() || width < width_ / 2) return {};
    const SharpnessTest test(
        output_.difference, sign,
        [&](std::size_t i) { return (output_.mask.pixels[i] & bits::unusable) == 0; }, width);
    const float sky_noise =
        std::max(static_cast<float>(output_.summary.image.clipped.noise.mean), least_noise_);
    const auto surroundings_of = [&](Point at) {
      // The noise image is not to be trusted after a poor fit, or with few stars to check it on.
      const float level = survey_.sky[matched_].level(at.x, at.y);
      const float light =
          highest_around(at, 1, [&](Point near) { return scale_ * (image_.at(near.x, near.y) - level); });
      const double measured = sky_noise * sky_noise + per_light_[matched_] * light +
                              per_light_[opposite(matched_)] * starlight_around(at, 1);
      const float stated =
          highest_around(at, 1, [&](Point near) { return output_.noise.at(near.x, near.y); });
      return SharpnessTest::Surroundings{0, std::max(stated, static_cast<float>(std::sqrt(measured))),
                                         sky_noise, [this, at] { return tolerance(at); }};
    };
    std::vector<char> is_hit(points.size());
#pragma omp parallel for schedule(dynamic, 64)
    for (std::size_t k = 0; k < points.size(); ++k) {
      const Point at = points[k];
      is_hit[k] = static_cast<char>(is_rim_of_hit_on_star(at) ||
                                    (test.is_on_ridge(at) && test.is_too_sharp(at, surroundings_of(at))));
    }
    std::vector<Point> hits;
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (is_hit[k] != 0) hits.push_back(points[k]);
    }
    test.follow(hits, surroundings_of);
    return hits;
  }

  // An image alone shows only the top of a hit on a star.
  [[nodiscard]] bool is_rim_of_hit_on_star(Point at) const {
    bool touches = false;
    for (int y = std::max(at.y - 1, 0); y <= std::min(at.y + 1, image_.height - 1); ++y) {
      for (int x = std::max(at.x - 1, 0); x <= std::min(at.x + 1, image_.width - 1); ++x)
        touches = touches || (output_.mask.at(x, y) & bits::cosmic_ray) != 0;
    }
    return touches && starlight_around(at, 1) > 5 * least_noise_ &&
           scale_ * (image_.at(at.x, at.y) - survey_.sky[matched_].level(at.x, at.y)) > 5 * least_noise_;
  }

  // Calls `visit(point)` for the usable pixels of a square.
  template <class Visit>
  void for_usable_around(Point centre, int reach, Visit visit) const {
    for (int y = std::max(centre.y - reach, 0); y <= std::min(centre.y + reach, image_.height - 1); ++y) {
      for (int x = std::max(centre.x - reach, 0); x <= std::min(centre.x + reach, image_.width - 1); ++x) {
        if ((output_.mask.at(x, y) & bits::unusable) == 0) visit(Point{x, y});
      }
    }
  }

  template <class Value>
  [[nodiscard]] float highest_around(Point centre, int reach, Value value) const {
    float highest = 0;
    for_usable_around(centre, reach, [&](Point at) { highest = std::max(highest, value(at)); });
    return highest;
  }

  [[nodiscard]] float difference(Point at) const { return output_.difference.at(at.x, at.y); }

  // The greatest height above the sky of the convolved image, in the difference's units.
  [[nodiscard]] float starlight_around(Point centre, int reach) const {
    const float level = survey_.sky[matched_].level(centre.x, centre.y);
    return highest_around(centre, reach, [&](Point at) {
      return scale_ * (image_.at(at.x, at.y) - level) -
             (matched_ == Science ? difference(at) : -difference(at));
    });
  }

  // The share of a star's height that this fit may leave. A wrong kernel leaves both signs, while a hit or a
  // change of flux leaves one.
  [[nodiscard]] float measure_misfit() const {
    std::vector<double> shares;
    for (const StarPair& star : survey_.common) {
      const Point centre = star[matched_].pixel();
      const float height = starlight_around(centre, core_);
      if (height <= 0 || (output_.mask.at(centre.x, centre.y) & bits::unusable) != 0) continue;
      const float above = highest_around(centre, core_, [&](Point at) { return difference(at); });
      const float below = highest_around(centre, core_, [&](Point at) { return -difference(at); });
      shares.push_back(std::min(above, below) / height);
      if (shares.size() == 8) break;
    }
    return shares.empty() ? 1 : static_cast<float>(std::max(2 * quantile(shares, 0.7), 0.02));
  }

  [[nodiscard]] float tolerance(Point at) const {
    return misfit_ * std::max(starlight_around(at, core_), starlight_around(at, reach_) / 4);
  }

  // Follows each hit downhill into the noise.
  [[nodiscard]] std::vector<RepairedPixel> spread(std::vector<Point> front) const {
    std::vector<RepairedPixel> pixels;
    std::unordered_set<std::size_t> taken;
    const auto take = [&](Point at) {
      const std::size_t i = static_cast<std::size_t>(at.y) * image_.width + at.x;
      const bool is_new = taken.insert(i).second;
      if (is_new) pixels.push_back({i, bits::cosmic_ray | bits::bad});
      return is_new;
    };
    for (const Point seed : front) take(seed);
    for (int steps = 0; steps < 2 * width_; ++steps) {
      std::vector<Point> next;
      for (const Point from : front) {
        for_usable_around(from, 1, [&](Point at) {
          const float own = difference(from) > 0 ? difference(at) : -difference(at);
          const bool is_downhill = steps == 0 || own < std::abs(difference(from));
          if (own > 2 * output_.noise.at(at.x, at.y) && is_downhill && take(at)) next.push_back(at);
        });
      }
      front = std::move(next);
    }
    return pixels;
  }

  const Survey& survey_;
  const Difference& output_;
  Side matched_;
  const Image<float>& image_;
  float scale_;  // From the matched image's units to the difference's.
  float least_noise_;
  int core_;
  int reach_;
  double width_;
  std::array<double, 2> widths_{};  // By Side: under that of any of its real sources in the difference.
  float misfit_;
  // By Side: the variance for each unit of light, in the difference's units.
  std::array<double, 2> per_light_{};
};

}  // namespace

std::vector<RepairedPixel> find_hits_in_difference(const Pair& pair, const Survey& survey,
                                                   const Difference& output) {
  return DifferenceSearch(pair, survey, output).run();
}

std::vector<Point> centres_clear_of(const std::vector<RepairedPixel>& hits, const Pair& pair,
                                    const Difference& output) {
  const Geometry geometry = pair.geometry();
  std::vector<Point> centres = pair.options.centres;
  for (const Point centre : output.used) {
    const bool was_steered = std::ranges::any_of(hits, [&](const RepairedPixel& hit) {
      const int x = static_cast<int>(hit.index % geometry.width);
      const int y = static_cast<int>(hit.index / geometry.width);
      return std::max(std::abs(x - centre.x), std::abs(y - centre.y)) <= geometry.s &&
             std::abs(output.difference.at(x, y)) > 10 * output.noise.at(centre.x, centre.y);
    });
    if (was_steered)
      std::erase_if(centres, [&](Point other) { return other.x == centre.x && other.y == centre.y; });
  }
  return centres;
}

}  // namespace reprise::subtraction
