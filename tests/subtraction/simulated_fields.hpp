// Pairs of images of one random field, in electrons, whose every property a test can choose.
#pragma once

#include <algorithm>
#include <array>
#include <numbers>
#include <random>
#include <ranges>

#include "datasets/generators/star_field.hpp"

namespace reprise::test {

struct FieldRecipe {
  unsigned seed = 1;
  int side = 340;
  int stars = 70;
  double brightest = 4e5;  ///< The stars' fluxes are spread evenly in the logarithm, from 5000 up to this.
  double science_seeing = 4.7;
  double template_seeing = 3.3;
  bool has_wings = false;     ///< Moffat's profile with an index of 3, and not a Gaussian.
  double template_scale = 1;  ///< What the template shows of each star's flux.
  double template_shift = 0;
  double new_flux = 2e4;  ///< Of the source that only the science image has, in its middle.
};

constexpr double simulated_sky = 400;

struct SimulatedPair {
  explicit SimulatedPair(const FieldRecipe& wanted) : recipe(wanted), random_(wanted.seed) {
    std::uniform_real_distribution<double> unit;
    std::vector<Source> stars;
    while (std::ssize(stars) < recipe.stars) {
      const Source star{unit(random_) * recipe.side, unit(random_) * recipe.side,
                        5e3 * std::pow(recipe.brightest / 5e3, unit(random_))};
      if (recipe.stars > 500 || std::hypot(star.x - middle(), star.y - middle()) > 25) stars.push_back(star);
    }
    std::vector<Source> old_stars = stars;
    for (Source& star : old_stars)
      star = {star.x + recipe.template_shift, star.y, star.flux * recipe.template_scale};
    stars.push_back({1.0 * middle(), 1.0 * middle(), recipe.new_flux});
    science = expose(stars, recipe.science_seeing);
    template_image = expose(old_stars, recipe.template_seeing);
  }

  [[nodiscard]] int middle() const { return recipe.side / 2; }
  /// Holds all but 1% of a source's flux.
  [[nodiscard]] double aperture() const {
    return (recipe.has_wings ? 3.2 : 1.7) * std::max(recipe.science_seeing, recipe.template_seeing);
  }

  /// The new source's flux in a difference, above the mean of the ring around it.
  [[nodiscard]] double new_flux_in(const Image<float>& difference) const {
    std::array<double, 2> sums{};
    std::array<double, 2> counts{};
    for (int k = 0; k < recipe.side * recipe.side; ++k) {
      const int row = k / recipe.side;
      const double distance = std::hypot(k % recipe.side - middle(), row - middle()) / aperture();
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
  Image<float> expose(const std::vector<Source>& stars, double seeing) {
    Image<float> image(recipe.side, recipe.side);
    std::ranges::fill(image.pixels, simulated_sky);
    const double core = std::pow(recipe.has_wings ? seeing / 1.0196 : seeing / 1.6651, 2);
    const int reach = static_cast<int>((recipe.has_wings ? 6 : 2.5) * seeing) + 2;
    for (const Source& star : stars) {
      const auto range = [&](double centre) {
        return std::views::iota(std::max(static_cast<int>(centre) - reach, 0),
                                std::clamp(static_cast<int>(centre) + reach + 1, 0, recipe.side));
      };
      if (star.x - reach >= recipe.side) continue;
      for (const int y : range(star.y)) {
        for (const int x : range(star.x)) {
          const double squared = ((x - star.x) * (x - star.x) + (y - star.y) * (y - star.y)) / core;
          const double shape =
              recipe.has_wings ? 2 / ((1 + squared) * (1 + squared) * (1 + squared)) : std::exp(-squared);
          image.at(x, y) += static_cast<float>(star.flux * shape / (std::numbers::pi * core));
        }
      }
    }
    std::normal_distribution<float> normal;
    for (float& pixel : image.pixels) pixel = std::round(pixel + std::sqrt(pixel) * normal(random_));
    return image;
  }

  std::mt19937 random_;
};

}  // namespace reprise::test
