#include "datasets/dead_leaves.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/random.hpp"

namespace reprise {
namespace {

constexpr double smallest_radius = 1.3;
constexpr double largest_radius = 70;
constexpr double leaves_per_pixel = 0.02;
constexpr double sensor_noise = 0.006;
constexpr std::uint32_t leaf_purpose = 1;
constexpr std::uint32_t noise_purpose = 2;

// An ellipse whose edge fades over a pixel or, out of focus, over several.
void drop_leaf(Image<float>& image, Random random) {
  // A density that falls as the cube of the radius looks the same at every scale.
  const double radius = 1 / std::sqrt(random.uniform(1 / (largest_radius * largest_radius),
                                                     1 / (smallest_radius * smallest_radius)));
  const double centre_x = random.uniform(-largest_radius, image.width + largest_radius);
  const double centre_y = random.uniform(-largest_radius, image.height + largest_radius);
  const double turns = random.uniform();
  const double cosine = portable_cos_turns(turns);
  const double sine = portable_cos_turns(turns - 0.25);
  const double narrowing = random.uniform(1, 3);
  const double edge = random.uniform(1, 3);
  const double shade = random.uniform(0.15, 0.85);
  const double slope = random.uniform(-0.1, 0.1) / radius;
  const auto range = [&](double centre, int size) {
    return std::pair{std::max(0, static_cast<int>(centre - radius - edge)),
                     std::min(size, static_cast<int>(centre + radius + edge) + 1)};
  };
  const auto [left, right] = range(centre_x, image.width);
  const auto [top, bottom] = range(centre_y, image.height);
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      const double along = (x - centre_x) * cosine + (y - centre_y) * sine;
      const double across = ((y - centre_y) * cosine - (x - centre_x) * sine) * narrowing;
      const double cover =
          std::clamp((radius - std::sqrt(along * along + across * across)) / edge + 0.5, 0.0, 1.0);
      image.at(x, y) += static_cast<float>(cover * (shade + slope * along - image.at(x, y)));
    }
  }
}

}  // namespace

Image<float> dead_leaves(int width, int height, double detail, std::uint64_t seed, std::uint32_t picture) {
  const auto item = [&](std::uint64_t number) { return (std::uint64_t{picture} << 40U) + number; };
  Image<float> image(width, height);
  std::ranges::fill(image.pixels, 0.5F);
  const auto leaves = static_cast<std::uint64_t>(detail * leaves_per_pixel * (width + 2 * largest_radius) *
                                                 (height + 2 * largest_radius));
  for (std::uint64_t leaf = 0; leaf < leaves; ++leaf)
    drop_leaf(image, Random(seed, leaf_purpose, item(leaf)));
  for (int y = 0; y < height; ++y) {
    Random random(seed, noise_purpose, item(y));
    for (int x = 0; x < width; ++x) {
      const double exposed =
          std::clamp(image.at(x, y) + random.uniform(-sensor_noise, sensor_noise), 0.0, 1.0);
      image.at(x, y) = static_cast<float>(std::floor(exposed * 255 + 0.5) / 255);
    }
  }
  return image;
}

}  // namespace reprise
