#include "variants/subtraction/engine/noise_calibration.hpp"

#include <algorithm>

#include "variants/subtraction/engine/residuals.hpp"
#include "variants/subtraction/passes/noise_calibration.hpp"
#include "variants/subtraction/survey/cutouts.hpp"

namespace reprise::subtraction {
namespace {

constexpr double median_chi_squared = 0.4549;
constexpr int patch_side = 48;

// Whether the noise image jumps from one pixel to the next.
bool is_grainy(const Difference& output) {
  const ImageView image = output.view();
  std::vector<Point> points;
  for (std::size_t i = 1; i < image.size(); i += (image.size() / 5000) | 1U)
    points.insert(points.end(), {image.point(i - 1), image.point(i)});
  const std::vector<PixelValues> pixels = read_pixels(output, points);
  std::vector<double> steps;
  for (std::size_t k = 0; k < pixels.size(); k += 2) {
    const PixelValues& one = pixels[k];
    const PixelValues& next = pixels[k + 1];
    if (one.mask == 0 && next.mask == 0)
      steps.push_back(std::abs(next.noise - one.noise) / (next.noise + one.noise + FLT_MIN));
  }
  return !steps.empty() && quantile(steps, 0.75) >= 0.04;
}

void smooth_noise(const Pair& pair, const Survey& survey, Difference& output) {
  const Workspace& workspace = output.workspace;
  const Side convolved = output.summary.convolved();
  const MatchedDifference images = matched_difference(pair, survey, output);
  const GridSize grid{images.matched.width, images.matched.height};
  PlacedArray<std::uint8_t> is_on_source = workspace.allocate<std::uint8_t>(images.matched.size());
  workspace.each(grid, MarkSource{images, pair.exposures[convolved].view(), survey.sky[convolved].view(),
                                  is_on_source.data()});
  PlacedArray<float> smooth = workspace.allocate<float>(images.matched.size());
  workspace.each(
      grid, SmoothNoise{images.difference, is_on_source.data(),
                        static_cast<float>(squared(output.summary.image.clipped.difference.deviation) / 2),
                        static_cast<float>(images.scale * images.sky.grain), smooth.data()});
  smooth.swap_with(output.noise.pixels, output.on_gpu.noise);
}

class NoiseCalibration {
 public:
  NoiseCalibration(const Pair& pair, const Survey& survey, Difference& output)
      : survey_(survey),
        output_(output),
        matched_(opposite(output.summary.convolved())),
        images_(matched_difference(pair, survey, output)),
        columns_(std::max(images_.matched.width / patch_side, 1)),
        rows_(std::max(images_.matched.height / patch_side, 1)),
        patches_(static_cast<std::size_t>(columns_) * rows_, 1) {}

  double run() {
    // The moments of a sky of single photons have given its noise already.
    if (!survey_.has_counted_sky() && !measure_sky()) return 1;
    measure_stars();
    if (std::abs(std::sqrt(on_sky_) - 1) < 0.05) {
      if (for_light_ == 0 && std::ranges::max(patches_) == 1) return 1;
      on_sky_ = 1;
    }
    apply();
    return std::sqrt(on_sky_);
  }

 private:
  // A stack is noisier where fewer frames cover it. A patch beside a noisy one may be noisy in part.
  bool measure_sky() {
    VarianceRatioOfPatch rule{images_, columns_, rows_};
    PlacedArray<float> scratch = output_.workspace.allocate<float>(patches_.size() * rule.room());
    rule.scratch = scratch.data();
    const std::vector<float> ratios = output_.workspace.map(patches_.size(), rule);
    std::vector<double> measured(ratios.begin(), ratios.end());
    std::erase(measured, 0);
    if (measured.empty()) return false;
    const double noisy = 2 * quantile(measured, 0.5);
    std::erase_if(measured, [&](double ratio) { return ratio > noisy; });
    on_sky_ = quantile(measured, 0.5);
    const ImageView grid{columns_, rows_};
    for (std::size_t k = 0; k < ratios.size(); ++k) {
      if (ratios[k] <= noisy) continue;
      for_each_point(grid.around(grid.point(k), 1), [&](Point at) {
        float& patch = patches_[grid.index(at)];
        patch = std::max(patch, static_cast<float>(ratios[k] / on_sky_));
      });
    }
    return true;
  }

  static int reach_of(const Star& star) { return static_cast<int>(std::ceil(star.width)); }

  // The variance that the model lacks for each unit of light, which is negative if it has too much.
  void measure_stars() {
    const SkyMap& sky = survey_.sky[matched_];
    const std::vector<Star> stars = survey_.common_in(matched_);
    std::vector<Rectangle> areas(stars.size());
    std::ranges::transform(stars, areas.begin(), [&](const Star& star) {
      return images_.matched.around(star.pixel(), reach_of(star) + 1);
    });
    const Cutouts in_matched(output_.workspace, images_.matched.bare(), areas);
    const Cutouts in_difference(output_.workspace, images_.difference, areas);
    std::vector<double> lacks;
    std::vector<double> ratios;
    for (std::size_t k = 0; k < stars.size() && lacks.size() <= 20000; ++k) {
      const Point centre = stars[k].pixel();
      if (std::ranges::count(survey_.changed, k, &ChangedStar::index) > 0 ||
          survey_.has_new_source_near(centre, reach_of(stars[k])))
        continue;
      const float level = sky.level(centre);
      const ImageView image = in_matched[k];
      const ImageView difference = in_difference[k];
      difference.for_good_around(centre, reach_of(stars[k]), [&](Point at) {
        const double light = clear_light(image, at, level, sky.noise());
        if (light < 10 * sky.noise()) return;
        const double seen = squared(difference.at(at)) / median_chi_squared;
        const double predicted = on_sky_ * squared(difference.noise(at));
        lacks.push_back((seen - predicted) / light);
        ratios.push_back(seen / (predicted + FLT_MIN));
      });
    }
    if (lacks.size() < 20) return;
    // The fit takes up some of the noise of its own stars, so a model that seems too high has more leeway.
    const double excess = std::log(quantile(ratios, 0.5));
    const double by_chance = 3.5 / std::sqrt(ratios.size());
    if (excess > std::max(0.1, by_chance) || -excess > std::max(0.35, by_chance))
      for_light_ = quantile(lacks, 0.5);
  }

  void apply() {
    ImageStatistics& statistics = output_.summary.image;
    const auto patches = output_.workspace.send(patches_);
    output_.workspace.each(GridSize{pieces(images_.matched.width, CorrectNoise::run), images_.matched.height},
                           CorrectNoise{images_, patches.get(), columns_, rows_, on_sky_, for_light_,
                                        squared(statistics.clipped.noise.mean), output_.planes().noise});
    statistics.clipped.noise.mean *= std::sqrt(on_sky_);
    statistics.clipped.flagged_noise.mean *= std::sqrt(on_sky_);
    statistics.chi.squares /= on_sky_;
  }

  const Survey& survey_;
  Difference& output_;
  Side matched_;
  MatchedDifference images_;
  int columns_;
  int rows_;
  std::vector<float> patches_;  // Each one's factor on the sky's variance.
  double on_sky_ = 1;           // The factor on all variances.
  double for_light_ = 0;
};

}  // namespace

double calibrate_noise(const Pair& pair, const Survey& survey, Difference& output) {
  // A simulation may have no noise to measure.
  if (!std::ranges::all_of(survey.sky, &SkyMap::has_noise)) return 1;
  if (survey.has_counted_sky() || is_grainy(output)) smooth_noise(pair, survey, output);
  return NoiseCalibration(pair, survey, output).run();
}

}  // namespace reprise::subtraction
