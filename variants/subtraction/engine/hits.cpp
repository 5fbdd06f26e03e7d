#include "variants/subtraction/engine/hits.hpp"

#include <algorithm>
#include <unordered_set>

#include "variants/subtraction/engine/residuals.hpp"
#include "variants/subtraction/passes/hits.hpp"
#include "variants/subtraction/survey/cutouts.hpp"
#include "variants/subtraction/survey/least_seeing.hpp"
#include "variants/subtraction/survey/photon_noise.hpp"
#include "variants/subtraction/survey/scans.hpp"
#include "variants/subtraction/survey/sharpness.hpp"

namespace reprise::subtraction {
namespace {

// The share of a star's height that this fit may leave.
float measure_misfit(const Workspace& workspace, const std::vector<Star>& stars, const MisfitOfStar& rule) {
  const AnswersOnDemand misfits(workspace, stars, rule);
  std::vector<double> shares;
  for (std::size_t k = 0; k < stars.size() && shares.size() < 8; ++k) {
    if (const float share = misfits[k]; !std::isnan(share)) shares.push_back(share);
  }
  return shares.empty() ? 1 : static_cast<float>(std::max(2 * quantile(shares, 0.7), 0.02));
}

// All of the rule but its test.
IsHitInDifference judge_for(const Pair& pair, const Survey& survey, const Difference& output,
                            const LightInDifference& light, float least_noise) {
  const Side matched = light.matched;
  const Side convolved = opposite(matched);
  const double scale = static_cast<float>(light.images.scale);
  const double sum = output.summary.kernel_sum;
  // The sky shows how much of the convolved image's variance the kernel keeps.
  const double scatter = output.summary.image.clipped.difference.deviation / scale;
  const double kept = (scatter * scatter - squared(survey.sky[matched].scatter())) /
                      squared(sum * survey.sky[convolved].scatter());
  std::array<double, 2> per_light{};
  per_light[matched] = scale * variance_per_light(pair.exposures[matched], survey, matched);
  per_light[convolved] = scale * sum * std::clamp(kept, 0.1, 2.0) *
                         variance_per_light(pair.exposures[convolved], survey, convolved);
  const auto core = static_cast<int>(std::ceil(survey.seeing[matched]));
  return {.light = light,
          .per_light = per_light,
          .least_noise = least_noise,
          .sky_noise = std::max(static_cast<float>(output.summary.image.clipped.noise.mean), least_noise),
          .misfit = measure_misfit(output.workspace, survey.common_in(matched), {light, core}),
          .core = core,
          .kernel_reach = pair.options.kernel.half_width};
}

// Follows each hit downhill into the noise.
std::vector<RepairedPixel> spread_into_noise(const Difference& output, std::vector<Point> front,
                                             double width) {
  const ImageView whole = output.view();
  std::vector<RepairedPixel> pixels;
  std::unordered_set<std::size_t> taken;
  const auto take = [&](Point at) {
    const bool is_new = taken.insert(whole.index(at)).second;
    if (is_new) pixels.push_back({whole.index(at), bits::cosmic_ray | bits::bad});
    return is_new;
  };
  for (const Point seed : front) take(seed);
  for (int steps = 0; steps < 2 * width && !front.empty(); ++steps) {
    const Cutouts near(output.workspace, whole, front, 1);
    std::vector<Point> next;
    for (std::size_t k = 0; k < front.size(); ++k) {
      const ImageView difference = near[k];
      const float from = difference.at(front[k]);
      difference.for_good_around(front[k], 1, [&](Point at) {
        const float own = from > 0 ? difference.at(at) : -difference.at(at);
        const bool is_downhill = steps == 0 || own < std::abs(from);
        if (own > 2 * difference.noise(at) && is_downhill && take(at)) next.push_back(at);
      });
    }
    front = std::move(next);
  }
  return pixels;
}

}  // namespace

std::vector<RepairedPixel> find_hits_in_difference(const Pair& pair, const Survey& survey,
                                                   const Difference& output) {
  const Workspace& workspace = output.workspace;
  const Side matched = opposite(output.summary.convolved());
  const LightInDifference light{matched_difference(pair, survey, output), matched};
  const float least_noise = static_cast<float>(light.images.scale) * survey.sky[matched].noise();
  const std::vector<Point> outstanding =
      find_outstanding_pixels(workspace, StandsOutInDifference{output.view(), least_noise});
  if (outstanding.empty()) return {};

  IsHitInDifference is_hit = judge_for(pair, survey, output, light, least_noise);
  const double least_width = width_under_any_star(pair, survey, matched);
  std::vector<Point> seeds;
  for (const Side side : {Science, Template}) {
    // If the telescope follows an asteroid, the stars trail and it does not. A kernel that undoes their trail
    // makes it narrower than any star.
    const double width =
        side == matched ? least_width
                        : std::sqrt(std::max(squared(least_width) - squared_trail(pair, survey, side), 0.0));
    const std::vector<Point> candidates = workspace.filter(outstanding, CouldBeHitIn{light, side});
    if (candidates.empty() || width < least_width / 2) continue;
    const SharpnessFilters filters(workspace, output.view(), side == Science ? 1 : -1, width);
    is_hit.test = filters.test();
    std::vector<Point> hits = workspace.filter(candidates, is_hit);
    follow_hits(workspace, is_hit, hits);
    seeds.insert(seeds.end(), hits.begin(), hits.end());
  }
  return spread_into_noise(output, std::move(seeds), least_width);
}

std::vector<Point> centres_clear_of(const std::vector<RepairedPixel>& hits, const Pair& pair,
                                    const Difference& output) {
  std::vector<Point> centres = pair.options.centres;
  if (hits.empty()) return centres;
  std::vector<Point> places(hits.size());
  std::ranges::transform(hits, places.begin(),
                         [&](const RepairedPixel& hit) { return output.view().point(hit.index); });
  const std::vector<PixelValues> at_hits = read_pixels(output, places);
  const std::vector<PixelValues> at_centres = read_pixels(output, output.used);
  const int half_width = pair.geometry().s;
  for (std::size_t star = 0; star < output.used.size(); ++star) {
    const Point centre = output.used[star];
    for (std::size_t k = 0; k < places.size(); ++k) {
      if (std::max(std::abs(places[k].x - centre.x), std::abs(places[k].y - centre.y)) <= half_width &&
          std::abs(at_hits[k].value) > 10 * at_centres[star].noise)
        std::erase(centres, centre);
    }
  }
  return centres;
}

}  // namespace reprise::subtraction
