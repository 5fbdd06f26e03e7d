#include "variants/subtraction/survey/least_seeing.hpp"

#include <algorithm>

namespace reprise::subtraction {
namespace {

// For each of four axes, the square of the width of the Gaussian that falls as steeply from its top as this
// star does. It is infinite where the pixels do not show that.
std::array<double, 4> squared_core_widths(const Exposure& exposure, const SkyMap& sky, const Star& star,
                                          double seeing) {
  const Image<float>& image = exposure.image;
  const Plane plane = exposure.plane();
  const auto [x, y] = star.pixel();
  const float level = sky.level(x, y);
  const auto light = [&](int i, int j) {
    const bool is_good = i >= 0 && j >= 0 && i < image.width && j < image.height &&
                         plane.flags(static_cast<std::size_t>(j) * image.width + i) == 0;
    return is_good ? image.at(i, j) - level : NAN;
  };
  std::array<double, 4> squares{};
  double* square = squares.data();
  for (const Point axis : {Point{1, 0}, Point{0, 1}, Point{1, 1}, Point{1, -1}}) {
    const double length = std::hypot(axis.x, axis.y);
    const int count = std::max(static_cast<int>(std::lround(0.45 * seeing / length)), 1);
    // A line across the axis has less noise than one pixel, and the same fall.
    double middle = 0;
    double sides = 0;
    const int half = static_cast<int>(0.25 * seeing / length);
    for (int k = -half; k <= half; ++k) {
      const Point at{x - k * axis.y, y + k * axis.x};
      middle += light(at.x, at.y);
      sides += (light(at.x + count * axis.x, at.y + count * axis.y) +
                light(at.x - count * axis.x, at.y - count * axis.y)) /
               2;
    }
    const bool falls = sides > 0 && sides < middle;
    *square++ =
        falls ? std::pow(sigmas_in_width * count * length, 2) / (2 * std::log(middle / sides)) : INFINITY;
  }
  return squares;
}

struct Core {
  Point centre;
  std::array<double, 2> squares{};  // Of its width, by Side.
};

std::vector<Core> measure_cores(const Pair& pair, const Survey& survey, Side side) {
  std::vector<Core> cores;
  for (const StarPair& star : survey.common) {
    if (cores.size() == 60 || (cores.size() >= 10 && star[side].peak < (cores.size() < 20 ? 40 : 100))) break;
    const auto in = [&](Side one) {
      return std::ranges::min(
          squared_core_widths(pair.exposures[one], survey.sky[one], star[one], survey.seeing[one]));
    };
    const std::array squares{in(Template), in(Science)};
    if (std::isfinite(squares[Template] + squares[Science])) cores.push_back({star[side].pixel(), squares});
  }
  return cores;
}

// The seeing varies smoothly, while a hit narrows one star alone.
double median_near(std::vector<Core> cores, Point place, Side side) {
  std::ranges::stable_sort(cores, {}, [&](const Core& core) {
    return std::pow(core.centre.x - place.x, 2) + std::pow(core.centre.y - place.y, 2);
  });
  std::vector<double> squares(std::min<std::size_t>(cores.size(), 5));
  for (std::size_t k = 0; k < squares.size(); ++k) squares[k] = cores[k].squares[side];
  return quantile(squares, 0.5);
}

// Stars share one width, and galaxies do not. The sharper image shows that best.
bool are_stars(const std::vector<Core>& cores, Side sharper) {
  std::vector<double> squares(cores.size());
  std::ranges::transform(cores, squares.begin(), [&](const Core& core) { return core.squares[sharper]; });
  const double narrow = quantile(squares, 0.3);
  const auto agree = [&](double share, double tolerance) {
    const auto is_near = [&](double square) {
      return std::abs(square - narrow) < 2 * tolerance * narrow + 0.5;
    };
    // Two or three galaxies may agree by chance.
    return std::ranges::count_if(squares, is_near) >= 2 + share * std::ssize(squares);
  };
  return agree(0.4, 0.05) || agree(0.6, 0.1);
}

}  // namespace

double width_under_any_star(const Pair& pair, const Survey& survey, Side side) {
  const double cautious = cautious_width(survey.seeing[side]);
  const std::vector<Core> cores = measure_cores(pair, survey, side);
  if (cores.empty() || !are_stars(cores, survey.sharper())) return cautious;
  const Side other = opposite(side);
  std::vector<double> squares(cores.size());
  std::ranges::transform(cores, squares.begin(),
                         [&](const Core& core) { return core.squares[side] - core.squares[other]; });
  const double gap = quantile(squares, 0.6);
  // A source that is narrow in both images is real, even if all its neighbours are galaxies.
  std::ranges::transform(cores, squares.begin(), [&](const Core& core) {
    return std::max(core.squares[side], core.squares[other] + gap);
  });
  double least = std::ranges::min(squares);
  for (const Core& core : cores) least = std::min(least, median_near(cores, core.centre, side));
  // A star that lies between pixels seems wider, and among few stars all may do so.
  least -= std::min(1.0, 8 / static_cast<double>(cores.size()));
  return std::max((cores.size() < 15 ? 0.8 : 0.87) * std::sqrt(std::max(least, 0.0)), cautious);
}

double squared_trail(const Pair& pair, const Survey& survey, Side side) {
  std::array<std::vector<double>, 3> parts;  // The mean curvature of each core, and its two asymmetries.
  for (const StarPair& star : survey.common) {
    if (parts[0].size() == 15) break;
    const auto [across, down, falling, rising] =
        squared_core_widths(pair.exposures[side], survey.sky[side], star[side], survey.seeing[side]);
    parts[0].push_back((1 / across + 1 / down + 1 / falling + 1 / rising) / 4);
    parts[1].push_back((1 / across - 1 / down) / 2);
    parts[2].push_back((1 / falling - 1 / rising) / 2);
  }
  if (parts[0].empty()) return 0;
  const double mean = quantile(parts[0], 0.5);
  const double asymmetry = std::hypot(quantile(parts[1], 0.5), quantile(parts[2], 0.5));
  return asymmetry < mean ? 1 / (mean - asymmetry) - 1 / (mean + asymmetry) : INFINITY;
}

}  // namespace reprise::subtraction
