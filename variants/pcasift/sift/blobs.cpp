#include "variants/pcasift/sift/blobs.hpp"

#include <cmath>
#include <set>

#include "datasets/image.hpp"
#include "variants/pcasift/model/extrema.hpp"

namespace reprise::pcasift {
namespace {

double sigma_of_level(int level) { return base_sigma * std::exp2(1.0 * level / intervals); }

// Blurs the rows, and returns the result transposed.
Image<float> blur_and_transpose(const Image<float>& image, double sigma) {
  const int reach = static_cast<int>(3 * sigma) + 1;
  std::vector<double> weights;
  for (int tap = -reach; tap <= reach; ++tap) weights.push_back(std::exp(-tap * tap / (2 * sigma * sigma)));
  Image<float> blurred(image.height, image.width);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      double sum = 0;
      double total = 0;
      for (int from = std::max(x - reach, 0); from <= std::min(x + reach, image.width - 1); ++from) {
        sum += weights[from - x + reach] * image.at(from, y);
        total += weights[from - x + reach];
      }
      blurred.at(y, x) = static_cast<float>(sum / total);
    }
  }
  return blurred;
}

bool is_clear_blob(const std::vector<Image<float>>& levels, int level, int x, int y) {
  const auto dog = [&](int dl, int dx, int dy) {
    return levels[level + dl + 1].at(x + dx, y + dy) - levels[level + dl].at(x + dx, y + dy);
  };
  const float centre = dog(0, 0, 0);
  if (std::abs(centre) < 1.5F * least_contrast) return false;
  for (int k = 0; k < 27; ++k) {
    if (k != 13 && (centre - dog(k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1)) * centre <= 0) return false;
  }
  const float xx = dog(0, 1, 0) + dog(0, -1, 0) - 2 * centre;
  const float yy = dog(0, 0, 1) + dog(0, 0, -1) - 2 * centre;
  const float xy = (dog(0, 1, 1) - dog(0, -1, 1) - dog(0, 1, -1) + dog(0, -1, -1)) / 4;
  constexpr float edge_ratio = 7.2F;  // Curvatures in the ratio 5, where a keypoint may have 10.
  return (xx + yy) * (xx + yy) < edge_ratio * (xx * yy - xy * xy);
}

}  // namespace

std::vector<Keypoint> find_clear_blobs(const float* pixels, const Frame& frame) {
  constexpr int widest = 256;
  constexpr int rim = 16;  // The widest blur reaches this far.
  constexpr float rounding = 5e-7F;
  Image<float> middle(std::min(frame.width, widest), std::min(frame.height, widest));
  const int left = (frame.width - middle.width) / 2;
  const int top = (frame.height - middle.height) / 2;
  for (int y = 0; y < middle.height; ++y)
    std::copy_n(pixels + frame.offset + std::int64_t{top + y} * frame.width + left, middle.width,
                &middle.at(0, y));
  std::vector<Image<float>> levels;
  levels.reserve(gaussian_levels);
  for (int level = 0; level < gaussian_levels; ++level)
    levels.push_back(
        blur_and_transpose(blur_and_transpose(middle, sigma_of_level(level)), sigma_of_level(level)));
  std::vector<Keypoint> blobs;
  std::set<float> contrasts;
  for (int level = 1; level <= intervals; ++level) {
    for (int y = rim; y < middle.height - rim; ++y) {
      for (int x = rim; x < middle.width - rim; ++x) {
        if (!is_clear_blob(levels, level, x, y)) continue;
        const float contrast = std::abs(levels[level + 1].at(x, y) - levels[level].at(x, y));
        const auto twin = contrasts.lower_bound(contrast - rounding);
        if (twin != contrasts.end() && *twin <= contrast + rounding) continue;
        contrasts.insert(contrast);
        blobs.push_back({.x = static_cast<float>(left + x),
                         .y = static_cast<float>(top + y),
                         .scale = static_cast<float>(sigma_of_level(level))});
      }
    }
  }
  return blobs;
}

}  // namespace reprise::pcasift
