#include "variants/subtraction/engine/noise_calibration.hpp"

#include <algorithm>

#include "variants/subtraction/survey/sky.hpp"

namespace reprise::subtraction {

double calibrate_noise(Difference& output) {
  constexpr double median_chi_squared = 0.4549;
  struct Sample {
    double predicted;  // Variances.
    double seen;
  };
  HostArray<float>& noise = output.noise.pixels;
  std::vector<Sample> samples;
  std::vector<double> predicted;
  for (std::size_t i = 0; i < noise.size(); i += (noise.size() / 100000) | 1U) {
    if ((output.mask.pixels[i] & bits::unusable) != 0 || !(noise[i] > 0)) continue;
    samples.push_back({std::pow(noise[i], 2), std::pow(output.difference.pixels[i], 2) / median_chi_squared});
    predicted.push_back(samples.back().predicted);
  }
  if (samples.size() < 1000) return 1;
  const double of_sky = quantile(predicted, 0.25);
  std::vector<double> ratios;
  for (const Sample& sample : samples) {
    if (sample.predicted < 1.25 * of_sky) ratios.push_back(sample.seen / sample.predicted);
  }
  const double on_sky = quantile(ratios, 0.5);
  if (!(on_sky > 0)) return 1;
  ratios.clear();
  for (const Sample& sample : samples) {
    if (sample.predicted > 2 * of_sky)
      ratios.push_back((sample.seen - on_sky * of_sky) / (sample.predicted - of_sky));
  }
  const double on_stars = ratios.size() < 200 ? on_sky : std::max(quantile(ratios, 0.5), on_sky / 10);
  if (std::abs(std::sqrt(on_sky) - 1) < 0.05 && std::abs(std::sqrt(on_stars) - 1) < 0.25) return 1;

#pragma omp parallel for
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const double variance = double{noise[i]} * noise[i];
    noise[i] = static_cast<float>(
        std::sqrt(on_sky * std::min(variance, of_sky) + on_stars * std::max(variance - of_sky, 0.0)));
  }
  ImageStatistics& statistics = output.summary.image;
  statistics.clipped.noise.mean *= std::sqrt(on_sky);
  statistics.clipped.flagged_noise.mean *= std::sqrt(on_sky);
  statistics.chi.squares /= on_sky;
  return std::sqrt(on_sky);
}

}  // namespace reprise::subtraction
