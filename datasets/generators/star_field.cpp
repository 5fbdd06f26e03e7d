#include "datasets/generators/star_field.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "datasets/random.hpp"

namespace reprise {
namespace {

enum Purpose : std::uint8_t { Stars, Transients, Noise };

constexpr int reach = 24;  // How far from its centre a star is drawn.
constexpr std::size_t pixels_per_star = 1600;
constexpr std::size_t stars_per_saturated_star = 100;
constexpr int transient_count = 16;

std::vector<Source> draw_stars(const StarFieldSpec& spec) {
  std::vector<Source> stars(static_cast<std::size_t>(spec.width) * spec.height / pixels_per_star);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    Random random(spec.seed, Stars, i);
    // Counts rise toward the faint end as a power law.
    const double flux = i % stars_per_saturated_star == 0
                            ? random.uniform(2e6, 6e6)
                            : std::min(2e6, 1000 * portable_exp(-1.5 * portable_log(random.uniform())));
    stars[i] = {random.uniform(0, spec.width), random.uniform(0, spec.height), flux};
  }
  return stars;
}

// One in each square of a 4 x 4 grid, so that they stay apart.
std::vector<Source> draw_transients(const StarFieldSpec& spec) {
  std::vector<Source> transients(transient_count);
  for (int i = 0; i < transient_count; ++i) {
    Random random(spec.seed, Transients, i);
    const int row = i / 4;
    transients[i] = {(i % 4 + random.uniform(0.3, 0.7)) * spec.width / 4,
                     (row + random.uniform(0.3, 0.7)) * spec.height / 4, 2000 * portable_exp(0.2 * i)};
  }
  return transients;
}

// Scales a position so that it runs from -1 at one edge to 1 at the other.
double across(double position, int extent) { return 2 * position / extent - 1; }

void add_gaussian(Image<float>& image, const Source& source, double variance_x, double variance_y) {
  const int left = std::max(0, static_cast<int>(source.x) - reach);
  const int right = std::min(image.width - 1, static_cast<int>(source.x) + reach);
  const int top = std::max(0, static_cast<int>(source.y) - reach);
  const int bottom = std::min(image.height - 1, static_cast<int>(source.y) + reach);
  const auto falloff = [](double offset, double variance) {
    return portable_exp(-offset * offset / (2 * variance));
  };
  const double peak = source.flux / (2 * std::numbers::pi * std::sqrt(variance_x * variance_y));
  std::array<double, 2 * reach + 1> profile{};
  for (int x = left; x <= right; ++x) profile[x - left] = falloff(x - source.x, variance_x);
  for (int y = top; y <= bottom; ++y) {
    const double row_peak = peak * falloff(y - source.y, variance_y);
    for (int x = left; x <= right; ++x) image.at(x, y) += static_cast<float>(row_peak * profile[x - left]);
  }
}

// The PSF is a core and a halo. Its widths in x and y each drift over the image, the more for worse seeing.
void add_source(Image<float>& image, const SimulatedCamera& camera, const Source& source) {
  constexpr double halo_share = 0.15;
  constexpr double halo_variance = 5;
  const double u = across(source.x, image.width);
  const double v = across(source.y, image.height);
  const double variance = camera.seeing * camera.seeing;
  const double variance_x = variance * (1 + 0.10 * u + 0.04 * v * v);
  const double variance_y = variance * (1 - 0.08 * v + 0.04 * u * v);
  add_gaussian(image, {source.x, source.y, source.flux * (1 - halo_share)}, variance_x, variance_y);
  add_gaussian(image, {source.x, source.y, source.flux * halo_share}, variance_x + halo_variance,
               variance_y + halo_variance);
}

Image<float> draw_sky(const StarFieldSpec& spec, const SimulatedCamera& camera,
                      const std::vector<Source>& stars) {
  Image<float> image(spec.width, spec.height);
#pragma omp parallel for
  for (int y = 0; y < spec.height; ++y) {
    for (int x = 0; x < spec.width; ++x) {
      image.at(x, y) =
          static_cast<float>(camera.sky * (1 + 0.03 * across(x, spec.width) - 0.02 * across(y, spec.height)));
    }
  }
  for (const Source& star : stars) add_source(image, camera, {star.x, star.y, star.flux * camera.throughput});
  return image;
}

// With hundreds of electrons in every pixel, photon noise is as good as normal.
float read_out(float counts, const SimulatedCamera& camera, double deviate) {
  const double sigma = std::sqrt(counts * camera.gain + camera.read_noise * camera.read_noise) / camera.gain;
  return std::min(static_cast<float>(counts + sigma * deviate), simulated_saturation);
}

}  // namespace

StarField list_sources(const StarFieldSpec& spec) {
  return {.stars = draw_stars(spec), .transients = draw_transients(spec)};
}

StarField make_star_field(const StarFieldSpec& spec) {
  require_memory(2.0 * sizeof(float) * spec.width * spec.height, "choose a smaller width or height");
  StarField field = list_sources(spec);
  field.template_image = draw_sky(spec, template_camera, field.stars);
  field.science = draw_sky(spec, science_camera, field.stars);
  for (const Source& transient : field.transients) add_source(field.science, science_camera, transient);
#pragma omp parallel for
  for (std::size_t i = 0; i < field.science.pixels.size(); ++i) {
    const auto deviates = Random(spec.seed, Noise, i).normal_pair();
    field.science.pixels[i] = read_out(field.science.pixels[i], science_camera, deviates[0]);
    field.template_image.pixels[i] = read_out(field.template_image.pixels[i], template_camera, deviates[1]);
  }
  return field;
}

}  // namespace reprise
