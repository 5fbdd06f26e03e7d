// Pairs of images of one random field, in electrons, whose every property a test can choose.
#pragma once

#include <algorithm>
#include <array>
#include <numbers>
#include <random>
#include <ranges>

#include "datasets/generators/star_field.hpp"

namespace reprise::test {

constexpr double simulated_sky = 400;

/// A source in a chosen place.
struct PlacedSource {
  double x = 0;
  double y = 0;
  double science_flux = 0;
  double template_flux = 0;
  double size = 0;  ///< A galaxy's own width at half height, which adds to the seeing in quadrature.
};

struct FieldRecipe {
  unsigned seed = 1;
  int side = 340;
  int stars = 70;
  double faintest = 5e3;  ///< The stars' fluxes are spread evenly in the logarithm.
  double brightest = 4e5;
  double science_seeing = 4.7;
  double template_seeing = 3.3;
  bool has_wings = false;     ///< Moffat's profile with an index of 3, and not a Gaussian.
  double template_scale = 1;  ///< What the template shows of each star's flux.
  double template_shift = 0;
  double new_flux = 2e4;  ///< Of the source that only the science image has, in its middle.
  double sky = simulated_sky;
  std::vector<PlacedSource> placed;
};

struct SimulatedPair {
  explicit SimulatedPair(const FieldRecipe& wanted) : recipe(wanted), random_(wanted.seed) {
    std::uniform_real_distribution<double> unit;
    std::vector<Source> stars;
    while (std::ssize(stars) < recipe.stars) {
      const Source star{unit(random_) * recipe.side, unit(random_) * recipe.side,
                        recipe.faintest * std::pow(recipe.brightest / recipe.faintest, unit(random_))};
      if (recipe.stars > 500 || std::hypot(star.x - middle(), star.y - middle()) > 25) stars.push_back(star);
    }
    std::vector<Source> old_stars = stars;
    for (Source& star : old_stars)
      star = {star.x + recipe.template_shift, star.y, star.flux * recipe.template_scale};
    stars.push_back({1.0 * middle(), 1.0 * middle(), recipe.new_flux});
    science = expose(stars, &PlacedSource::science_flux, recipe.science_seeing);
    template_image = expose(old_stars, &PlacedSource::template_flux, recipe.template_seeing);
  }

  [[nodiscard]] int middle() const { return recipe.side / 2; }
  /// Holds all but 1% of a source's flux.
  [[nodiscard]] double aperture() const {
    return (recipe.has_wings ? 3.2 : 1.7) * std::max(recipe.science_seeing, recipe.template_seeing);
  }

  /// The error that the two skies give to flux_in().
  [[nodiscard]] double aperture_noise() const {
    return aperture() * std::sqrt(2 * recipe.sky * std::numbers::pi * 4 / 3);
  }

  [[nodiscard]] double new_flux_in(const Image<float>& difference) const {
    return flux_in(difference, middle(), middle());
  }

  /// A source's flux in a difference, above the mean of the ring around it.
  [[nodiscard]] double flux_in(const Image<float>& difference, double x, double y) const {
    std::array<double, 2> sums{};
    std::array<double, 2> counts{};
    for (int k = 0; k < recipe.side * recipe.side; ++k) {
      const int row = k / recipe.side;
      const double distance = std::hypot(k % recipe.side - x, row - y) / aperture();
      if (distance > 2) continue;
      sums[distance > 1 ? 1 : 0] += difference.pixels[k];
      ++counts[distance > 1 ? 1 : 0];
    }
    return sums[0] - counts[0] * sums[1] / counts[1];
  }

  FieldRecipe recipe;
  Image<float> science;
  Image<float> template_image;

 private:
  void draw(const Source& source, double width, Image<float>& image) const {
    const double core = std::pow(recipe.has_wings ? width / 1.0196 : width / 1.6651, 2);
    const int reach = static_cast<int>((recipe.has_wings ? 6 : 2.5) * width) + 2;
    const auto range = [&](double centre) {
      return std::views::iota(std::max(static_cast<int>(centre) - reach, 0),
                              std::clamp(static_cast<int>(centre) + reach + 1, 0, recipe.side));
    };
    if (source.x - reach >= recipe.side) return;
    for (const int y : range(source.y)) {
      for (const int x : range(source.x)) {
        const double squared = ((x - source.x) * (x - source.x) + (y - source.y) * (y - source.y)) / core;
        const double shape =
            recipe.has_wings ? 2 / ((1 + squared) * (1 + squared) * (1 + squared)) : std::exp(-squared);
        image.at(x, y) += static_cast<float>(source.flux * shape / (std::numbers::pi * core));
      }
    }
  }

  Image<float> expose(const std::vector<Source>& stars, double PlacedSource::* flux, double seeing) {
    Image<float> image(recipe.side, recipe.side);
    std::ranges::fill(image.pixels, recipe.sky);
    for (const Source& star : stars) draw(star, seeing, image);
    for (const PlacedSource& source : recipe.placed)
      draw({source.x, source.y, source.*flux}, std::hypot(seeing, source.size), image);
    std::normal_distribution<float> normal;
    for (float& pixel : image.pixels) {
      pixel = pixel < 50 ? static_cast<float>(std::poisson_distribution<int>(pixel)(random_))
                         : std::round(pixel + std::sqrt(pixel) * normal(random_));
    }
    return image;
  }

  std::mt19937 random_;
};

}  // namespace reprise::test
