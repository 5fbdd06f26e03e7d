#include "variants/subtraction/engine/residuals.hpp"

#include <algorithm>

#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {

void prefetch_around(const Image<float>& image, const Difference& output, Point centre, int reach) {
  prefetch_square(output.mask, centre, reach);
  for (const Image<float>* one : {&image, &output.difference, &output.noise})
    prefetch_square(*one, centre, reach);
}

double core_radius(const Survey& survey) {
  return std::clamp(1.5 * std::ranges::max(survey.seeing), 5.0, 60.0);
}

std::optional<Residual> residual_of(const Pair& pair, const Survey& survey, const Difference& output,
                                    const Star& star, double radius) {
  const Side convolved = output.summary.convolved();
  const Side matched = opposite(convolved);
  const Image<float>& image = pair.exposures[matched].image;
  const double scale = scale_of_matched(pair, output);

  // The kernel hides the convolved image's noise from single pixels, but not from a sum of many.
  const double summed_scatter =
      scale *
      std::hypot(survey.sky[matched].scatter(), output.summary.kernel_sum * survey.sky[convolved].scatter());
  // In a crowded field, the scatter of a poor difference is that of the stars, and would excuse them.
  const double scatter = std::min(output.summary.image.clipped.difference.deviation, summed_scatter);
  const double core = core_radius(survey) / 2;
  const int reach = static_cast<int>(1.5 * radius);
  const Point centre = star.pixel();
  const double sky = survey.sky[matched].level(centre.x, centre.y);

  struct Zone {
    Moments light;
    Moments left;
  };
  Zone aperture;
  Zone ring;
  // The noise image adds the star's own photons to the scatter.
  const double predicted = std::max(output.summary.image.clipped.noise.mean, 1e-30);
  Moments variances;
  prefetch_around(image, output, centre, reach);
  for (int y = centre.y - reach; y <= centre.y + reach; ++y) {
    for (int x = centre.x - reach; x <= centre.x + reach; ++x) {
      const double squared = (x - star.x) * (x - star.x) + (y - star.y) * (y - star.y);
      const bool is_usable = x >= 0 && y >= 0 && x < image.width && y < image.height &&
                             (output.mask.at(x, y) & bits::unusable) == 0;
      if (!is_usable && squared < core * core) return std::nullopt;
      if (!is_usable || squared > reach * reach) continue;
      const auto add_to = [&](Zone& zone) {
        zone.light.add(scale * (image.at(x, y) - sky));
        zone.left.add(output.difference.at(x, y));
      };
      if (squared > radius * radius) {
        add_to(ring);
        continue;
      }
      add_to(aperture);
      variances.add(std::pow(scatter * std::max(output.noise.at(x, y) / predicted, 1.0), 2));
    }
  }
  const double count = aperture.left.count;
  if (2 * ring.left.count < count) return std::nullopt;
  const auto above_ring = [&](const Moments& inner, const Moments& outer) {
    return inner.sum - count * outer.sum / outer.count;
  };
  const double flux = above_ring(aperture.light, ring.light);
  const double of_sky =
      std::min(summed_scatter, 2 * scatter) * std::sqrt(count * (1 + count / ring.left.count));
  // On a sky of single photons, most of the noise is the star's own.
  const double photons =
      scale * (survey.sky[matched].grain() + output.summary.kernel_sum * survey.sky[convolved].grain());
  return Residual{.centre = centre,
                  .power = aperture.light.squares - std::pow(aperture.light.sum, 2) / count -
                           count * std::pow(scale * survey.sky[matched].scatter(), 2),
                  .power_left = aperture.left.squares - variances.sum,
                  .power_error = std::sqrt(2 * variances.squares),
                  .flux = flux,
                  .flux_left = above_ring(aperture.left, ring.left),
                  .background = ring.left.sum / ring.left.count /
                                (scatter * survey.sky[matched].noise() / survey.sky[matched].scatter()),
                  .flux_error = std::sqrt(of_sky * of_sky + photons * std::max(flux, 0.0))};
}

}  // namespace reprise::subtraction
