#include "variants/subtraction/survey/stars.hpp"

#include <algorithm>
#include <numbers>
#include <optional>

#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

constexpr float least_peak = 5;
constexpr int squares_across = 16;
constexpr std::size_t stars_in_square = 4;
constexpr std::size_t most_tried_in_square = 200;
constexpr int longest_ray = 50;
constexpr std::array<Point, 4> star_axes{{{1, 0}, {0, 1}, {1, 1}, {1, -1}}};

class StarFinder {
 public:
  // `image` is the exposure's own, or a smoothed one that keeps `noise_share` of its noise.
  StarFinder(const Exposure& exposure, const Image<float>& image, const SkyMap& sky, float noise_share)
      : image_(image), plane_(exposure.plane()), sky_(sky), noise_share_(noise_share) {}

  [[nodiscard]] std::vector<Point> find_peaks() const {
    return among_bright_pixels<Point>(image_, sky_, least_peak * noise_share_, 1, 1, simd::list_summits,
                                      [&](int x, int y, float level, std::vector<Point>& peaks) {
                                        if (flags({x, y}) == 0 && is_round({x, y}, level))
                                          peaks.push_back({x, y});
                                      });
  }

  [[nodiscard]] std::vector<Star> brightest_among(std::vector<Point> peaks) const {
    std::ranges::stable_sort(peaks, std::greater{}, [&](Point at) { return image_.at(at.x, at.y); });
    peaks.resize(std::min(peaks.size(), most_tried_in_square));
    std::vector<Star> stars;
    for (const Point peak : peaks) {
      if (const std::optional<Star> star = measure(peak)) stars.push_back(*star);
      if (stars.size() == stars_in_square) break;
    }
    return stars;
  }

 private:
  [[nodiscard]] unsigned flags(Point at) const {
    return plane_.flags(static_cast<std::size_t>(at.y) * image_.width + at.x);
  }
  [[nodiscard]] bool is_inside(Point at) const {
    return at.x >= 0 && at.y >= 0 && at.x < image_.width && at.y < image_.height;
  }

  // A star lights the neighbours of its peak on every side, and its corners about as the product of its
  // sides.
  [[nodiscard]] bool is_round(Point at, float level) const {
    const float peak = image_.at(at.x, at.y) - level;
    std::array<float, 4> shares{};
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const Point step = star_axes[k];
      const float sum = image_.at(at.x + step.x, at.y + step.y) + image_.at(at.x - step.x, at.y - step.y);
      shares[k] = (sum / 2 - level) / peak;
    }
    const float noise = noise_share_ * sky_.noise() / peak;
    const float least_corner = 0.3F * shares[0] * shares[1] - 2 * noise;
    const float least_side = std::max(0.08F, 1.5F * noise);
    return shares[0] > least_side && shares[1] > least_side && shares[2] > least_corner &&
           shares[3] > least_corner;
  }

  // The steps from the peak to where the light falls to `half`. Empty if the ray meets saturation or the
  // edge.
  [[nodiscard]] std::optional<double> ray(Point peak, Point step, float half) const {
    float inner = image_.at(peak.x, peak.y);
    for (int k = 1, last_good = 0; k <= longest_ray; ++k) {
      const Point at{peak.x + k * step.x, peak.y + k * step.y};
      if (!is_inside(at) || (flags(at) & (bits::too_high | bits::padding)) != 0) break;
      if (flags(at) != 0) continue;
      const float outer = image_.at(at.x, at.y);
      if (outer <= half)
        return last_good + static_cast<float>(k - last_good) * (inner - half) / (inner - outer);
      inner = outer;
      last_good = k;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Star> measure(Point peak) const {
    const float level = sky_.level(peak.x, peak.y);
    const float top = image_.at(peak.x, peak.y);
    if (top <= level) return std::nullopt;
    std::array<double, 4> widths{};
    std::array<double, 4> middles{};
    for (std::size_t k = 0; k < widths.size(); ++k) {
      const Point step = star_axes[k];
      const auto ahead = ray(peak, step, (top + level) / 2);
      const auto behind = ray(peak, {-step.x, -step.y}, (top + level) / 2);
      if (!ahead || !behind) return std::nullopt;
      widths[k] = (*ahead + *behind) * std::hypot(step.x, step.y);
      middles[k] = (*ahead - *behind) / 2;
    }
    // A neighbour widens the star along some axes, so a narrow one stands for it.
    std::ranges::sort(widths);
    const double width = widths[1];
    if (!is_highest_within(peak, static_cast<int>(std::ceil(width / 2)))) return std::nullopt;
    const auto offset = [&](double middle) { return std::clamp(middle, -width / 4, width / 4); };
    return Star{peak.x + offset(middles[0]),
                peak.y + offset(middles[1]),
                (top - level) / sky_.noise(),
                width,
                light_around(peak, 1.5 * width, level) / (top - level),
                widths.back() / widths.front()};
  }

  [[nodiscard]] double light_around(Point peak, double radius, float level) const {
    std::vector<double> values;
    for (int k = 0; k < 16; ++k) {
      const double angle = k * std::numbers::pi / 8;
      const Point at{peak.x + static_cast<int>(std::lround(radius * std::cos(angle))),
                     peak.y + static_cast<int>(std::lround(radius * std::sin(angle)))};
      if (is_inside(at) && flags(at) == 0) values.push_back(image_.at(at.x, at.y) - level);
    }
    return values.empty() ? 0 : quantile(values, 0.5);
  }

  // Noise puts several summits on a wide star. Of equal ones, the first counts.
  [[nodiscard]] bool is_highest_within(Point peak, int reach) const {
    const float* top = &image_.at(peak.x, peak.y);
    for (int y = std::max(peak.y - reach, 0); y <= std::min(peak.y + reach, image_.height - 1); ++y) {
      for (int x = std::max(peak.x - reach, 0); x <= std::min(peak.x + reach, image_.width - 1); ++x) {
        const float* other = &image_.at(x, y);
        if ((*other > *top || (*other == *top && other < top)) && flags({x, y}) == 0) return false;
      }
    }
    return true;
  }

  const Image<float>& image_;
  Plane plane_;
  const SkyMap& sky_;
  float noise_share_;
};

// Blurs by a binomial filter with a sigma of one pixel. Bad pixels count as sky.
Image<float> blurred(const Exposure& exposure, const SkyMap& sky) {
  constexpr std::array<float, 5> taps{0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};
  const Plane plane = exposure.plane();
  const int width = exposure.image.width;
  const int height = exposure.image.height;
  Image<float> result(width, height);
#pragma omp parallel for
  for (int y = 0; y < height; ++y) {
    std::vector<float> columns(width);
    for (int k = 0; k < 5; ++k) {
      const std::size_t first = static_cast<std::size_t>(std::clamp(y + k - 2, 0, height - 1)) * width;
      const bool any_bad = plane.any_bad(first, width);
      for (int x = 0; x < width; ++x)
        columns[x] +=
            taps[k] * (any_bad && plane.flags(first + x) != 0 ? sky.level(x, y) : plane.pixels[first + x]);
    }
    for (int x = 0; x < width; ++x) {
      float sum = 0;
      for (int k = 0; k < 5; ++k) sum += taps[k] * columns[std::clamp(x + k - 2, 0, width - 1)];
      result.at(x, y) = sum;
    }
  }
  return result;
}

// Restores the widths and heights that the stars had before they were blurred.
void undo_blur(std::vector<Star>& stars) {
  const auto sharpened = [](double width) {
    return std::sqrt(std::max(width * width - sigmas_in_width * sigmas_in_width, 0.0));
  };
  std::erase_if(stars, [&](const Star& star) { return sharpened(star.width) < 1.2; });
  for (Star& star : stars) {
    star.peak *= std::pow(star.width / sharpened(star.width), 2);
    star.width = sharpened(star.width);
  }
}

}  // namespace

std::vector<Star> list_stars(const Exposure& exposure, const SkyMap& sky) {
  // In a star of few photons, the highest pixel is high by chance, and the star would seem narrow.
  const Image<float> smooth = sky.is_counted() ? blurred(exposure, sky) : Image<float>();
  const StarFinder finder(exposure, sky.is_counted() ? smooth : exposure.image, sky,
                          sky.is_counted() ? 0.4F : 1);
  const auto part_of = [](int pixel, int length) {  // Inside a frame of one pixel.
    return (pixel * squares_across - 1) / (length - 2);
  };
  std::vector<std::vector<Point>> peaks(squares_across * squares_across);
  for (const Point peak : finder.find_peaks())
    peaks[part_of(peak.y, exposure.image.height) * squares_across + part_of(peak.x, exposure.image.width)]
        .push_back(peak);
  std::vector<std::vector<Star>> by_square(peaks.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t k = 0; k < peaks.size(); ++k) by_square[k] = finder.brightest_among(std::move(peaks[k]));
  std::vector<Star> stars;
  for (const std::vector<Star>& square : by_square) stars.insert(stars.end(), square.begin(), square.end());
  if (sky.is_counted()) undo_blur(stars);
  std::ranges::stable_sort(stars, std::greater{}, &Star::peak);
  return stars;
}

}  // namespace reprise::subtraction
