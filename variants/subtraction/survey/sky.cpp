#include "variants/subtraction/survey/sky.hpp"

#include <algorithm>

#include "variants/subtraction/survey/counting.hpp"
#include "variants/subtraction/survey/cutouts.hpp"

namespace reprise::subtraction {
namespace {

constexpr int mesh_side = 128;

// A clipped root mean square. Unlike a median, it is right for whole numbers with little noise.
double robust_scatter(const std::vector<double>& magnitudes) {
  double limit = 4 * 1.4826 * quantile(magnitudes, 0.5);
  if (limit == 0) limit = quantile(magnitudes, 0.99);
  Moments kept;
  for (const double magnitude : magnitudes) {
    if (magnitude <= limit) kept.add(magnitude);
  }
  return std::sqrt(kept.squares / kept.count);
}

}  // namespace

SkyStatistics measure_sky_statistics(const Exposure& exposure) {
  // A second difference removes gradients. Its pixels lie apart, because resampling correlates neighbours.
  constexpr std::size_t lag = 3;
  const auto is_light = [](float value) { return std::abs(value) < beyond_any_light; };
  std::vector<double> values;
  std::vector<std::pair<double, double>> triples;  // The sum of three pixels, and their second difference.
  for (const auto& [before, own, after] : sample_triples(exposure.workspace, exposure.view(), lag)) {
    if (!is_light(own)) continue;
    values.push_back(own);
    if (!is_light(before) || !is_light(after)) continue;
    const double outer = double{before} + after;
    triples.emplace_back(outer + own, std::abs(outer - 2.0 * own));
  }
  if (triples.empty()) return {};
  // The darker half is free of stars. Noise in the sum is independent of that in the difference, so choosing
  // by the sum does not bias the result.
  const auto middle = triples.begin() + (std::ssize(triples) + 1) / 2;
  std::ranges::nth_element(triples, middle, {}, &std::pair<double, double>::first);
  std::vector<double> differences;
  std::transform(triples.begin(), middle, std::back_inserter(differences),
                 [](auto triple) { return triple.second; });
  const SkyStatistics usual{.level = quantile(values, 0.5),
                            .spread = (quantile(values, 0.75) - quantile(values, 0.25)) / 1.35,
                            .noise = robust_scatter(differences) / std::sqrt(6.0)};
  return measure_counted_sky(exposure, usual).value_or(usual);
}

SkyMap::SkyMap(const Exposure& exposure) {
  const ImageView image = exposure.view();
  const SkyStatistics whole = measure_sky_statistics(exposure);
  const int columns = std::max(image.width / mesh_side, 1);
  const int rows = std::max(image.height / mesh_side, 1);
  sky_ = {.columns = columns,
          .rows = rows,
          .cells_per_column = static_cast<float>(columns) / static_cast<float>(image.width),
          .cells_per_row = static_cast<float>(rows) / static_cast<float>(image.height),
          .scatter = static_cast<float>(std::max({whole.noise, 1e-6 * std::abs(whole.level), 1e-6})),
          .grain = static_cast<float>(whole.grain)};
  has_noise_ = whole.noise > 1e-5 * std::abs(whole.level);
  LevelOfCell level{image, columns, rows, whole};
  PlacedArray<float> scratch = exposure.workspace.allocate<float>(level.room() * columns * rows);
  level.scratch = scratch.data();
  mesh_ = exposure.workspace.map(columns * rows, level);
  send_to(exposure.workspace);
}

}  // namespace reprise::subtraction
