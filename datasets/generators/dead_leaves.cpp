#include "datasets/generators/dead_leaves.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/random.hpp"

namespace reprise {
namespace {

// A kind of leaf: the objects of a scene, or the texture on them.
struct Layer {
  std::uint32_t purpose;
  double smallest_radius;
  double largest_radius;
  double leaves_per_pixel;
};

constexpr Layer objects{1, 16, 120, 0.002};
constexpr Layer texture{2, 1.3, 16, 0.0165};
constexpr std::uint32_t noise_purpose = 3;
constexpr double sensor_noise = 0.006;

// An ellipse whose edge fades over a pixel or, out of focus, over several.
void drop_leaf(Image<float>& image, const Layer& layer, double centre_x, double centre_y, double shade,
               Random& random) {
  // A density that falls as the cube of the radius looks the same at every scale.
  const double radius = 1 / std::sqrt(random.uniform(1 / (layer.largest_radius * layer.largest_radius),
                                                     1 / (layer.smallest_radius * layer.smallest_radius)));
  const double turns = random.uniform();
  const double cosine = portable_cos_turns(turns);
  const double sine = portable_cos_turns(turns - 0.25);
  const double narrowing = random.uniform(1, 3);
  const double edge = random.uniform(1, 3);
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
  require_memory(1.0 * sizeof(float) * width * height, "choose a smaller width or height");
  Image<float> image(width, height);
  std::ranges::fill(image.pixels, 0.5F);
  const double margin = objects.largest_radius;
  for (int leaf = 0; leaf < objects.leaves_per_pixel * (width + 2 * margin) * (height + 2 * margin); ++leaf) {
    Random random(seed, objects.purpose, item(leaf));
    const double x = random.uniform(-margin, width + margin);
    const double y = random.uniform(-margin, height + margin);
    drop_leaf(image, objects, x, y, random.uniform(0.1, 0.9), random);
  }
  const Image<float> scene = image;
  for (int leaf = 0; leaf < detail * texture.leaves_per_pixel * width * height; ++leaf) {
    Random random(seed, texture.purpose, item(leaf));
    const double x = random.uniform(0, width);
    const double y = random.uniform(0, height);
    // Some shades are rough and some smooth, so keypoints come in clumps.
    const double beneath = scene.at(static_cast<int>(x), static_cast<int>(y));
    const double roughness = beneath * 4 - std::floor(beneath * 4);
    if (random.uniform() < roughness * roughness)
      drop_leaf(image, texture, x, y, beneath + random.uniform(-0.35, 0.35), random);
  }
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
