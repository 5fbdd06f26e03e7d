#include "variants/pcasift/tool/homography.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reprise/errors.hpp"
#include "support/numbers.hpp"

namespace reprise::pcasift {

Homography::Homography(const Path& path) {
  const std::vector<double> h = parse_numbers<double>(read_text_file(path), path);
  if (h.size() != entries_.size()) {
    throw InputError(fmt::format(
        "{}: has {} numbers, but a homography is 9, row by row, with nothing but a title before them",
        path.string(), h.size()));
  }
  const double largest = std::abs(std::ranges::max(h, {}, [](double entry) { return std::abs(entry); }));
  std::ranges::transform(h, entries_.begin(), [&](double entry) { return entry / largest; });
  const auto& e = entries_;
  double determinant = 0;
  double size = 0;
  for (int k = 0; k < 3; ++k) {
    for (const double term :
         {e[k] * e[3 + (k + 1) % 3] * e[6 + (k + 2) % 3], -e[k] * e[3 + (k + 2) % 3] * e[6 + (k + 1) % 3]}) {
      determinant += term;
      size += std::abs(term);
    }
  }
  if (!(std::abs(determinant) > 1e-12 * size))
    throw InputError(path.string() + ": the matrix is singular, so it is no homography");
}

std::array<double, 2> Homography::map(const Keypoint& keypoint) const {
  const auto row = [&](int k) {
    return entries_[k] * keypoint.x + entries_[k + 1] * keypoint.y + entries_[k + 2];
  };
  return {row(0) / row(6), row(3) / row(6)};
}

double Homography::miss(const Keypoint& first, const Keypoint& second) const {
  const auto [x, y] = map(first);
  return std::hypot(x - second.x, y - second.y);
}

std::optional<double> Homography::repeatability(std::span<const Feature> first,
                                                std::span<const Feature> second, int width, int height,
                                                double tolerance) const {
  std::vector<std::pair<double, double>> places;
  for (const Feature& feature : second) places.emplace_back(feature.keypoint.x, feature.keypoint.y);
  std::ranges::sort(places);
  int visible = 0;
  int repeated = 0;
  for (const Feature& feature : first) {
    const auto landing = map(feature.keypoint);
    const bool lands_inside =
        landing[0] >= 0 && landing[0] <= width - 1 && landing[1] >= 0 && landing[1] <= height - 1;
    if (!lands_inside) continue;
    ++visible;
    const auto x_of = &std::pair<double, double>::first;
    repeated += static_cast<int>(std::any_of(
        std::ranges::lower_bound(places, landing[0] - tolerance, {}, x_of),
        std::ranges::upper_bound(places, landing[0] + tolerance, {}, x_of), [&](const auto& place) {
          return std::pow(place.first - landing[0], 2) + std::pow(place.second - landing[1], 2) <=
                 tolerance * tolerance;
        }));
  }
  return visible > 0 ? std::optional(1.0 * repeated / visible) : std::nullopt;
}

}  // namespace reprise::pcasift
