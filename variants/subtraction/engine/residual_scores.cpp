#include "variants/subtraction/engine/residual_scores.hpp"

#include <algorithm>

namespace reprise::subtraction {
namespace {

// As in the fit, the kernel is that of the centre. So is the background.
std::vector<double> residuals_in(const Pair& pair, const Geometry& geometry, const std::vector<double>& basis,
                                 const Substamp& substamp, const std::vector<double>& solution) {
  std::vector<double> kernel(geometry.taps());
  make_kernel(geometry, {geometry, basis.data()}, solution.data(), substamp.centre, kernel.data());
  const double background = geometry.background(solution.data(), substamp.centre);
  const Planes planes = pair.planes();
  const Plane convolved = planes[substamp.convolved];
  std::vector<double> residuals;
  for (int k = 0; k < geometry.substamp_pixels(); ++k) {
    const Point at = substamp.pixel(geometry, k);
    const std::size_t index = geometry.index(at.x, at.y);
    const float target = planes[opposite(substamp.convolved)].value(index);
    if (planes.flags(index) != 0 || is_zero(target)) continue;
    double model = background;
    auto tap = kernel.begin();
    for (int y = at.y - geometry.r; y <= at.y + geometry.r; ++y) {
      for (int x = at.x - geometry.r; x <= at.x + geometry.r; ++x)
        model += *tap++ * convolved.value(geometry.index(x, y));
    }
    residuals.push_back(model - target);
  }
  return residuals;
}

double scatter_of(std::vector<double> residuals, const Options& options) {
  constexpr int passes = 5;
  const Clipped clipped = clip(residuals, options.statistics_sigmas, passes);
  if (clipped.count < 4) return NAN;
  if (options.score == Score::Deviation) return clipped.deviation;
  std::erase_if(residuals, [&](double residual) { return !clipped.keeps(residual); });
  if (residuals.empty()) return NAN;
  std::ranges::sort(residuals);
  return (residuals[3 * residuals.size() / 4] - residuals[residuals.size() / 4]) / 1.35;
}

}  // namespace

std::vector<double> score_by_scatter(const Pair& pair, const std::vector<double>& basis, Substamps substamps,
                                     const std::vector<double>& solution) {
  const Geometry geometry = pair.geometry();
  std::vector<double> scores(substamps.size());
#pragma omp parallel for
  for (std::size_t k = 0; k < substamps.size(); ++k)
    scores[k] = scatter_of(residuals_in(pair, geometry, basis, substamps[k], solution), pair.options);
  return scores;
}

}  // namespace reprise::subtraction
