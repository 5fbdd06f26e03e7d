#include "variants/subtraction/survey/least_seeing.hpp"

#include <algorithm>

namespace reprise::subtraction {
namespace {

AnswersOnDemand<SquaredCoreWidths> core_widths_in(const Pair& pair, const Survey& survey, Side side) {
  return {pair.workspace(),
          survey.common_in(side),
          {pair.exposures[side].view(), survey.sky[side].view(), survey.seeing[side]}};
}

struct Core {
  Point centre;
  std::array<double, 2> squares{};  // Of its width, by Side.
};

std::vector<Core> measure_cores(const Pair& pair, const Survey& survey, Side side) {
  std::vector<Core> cores;
  const std::array widths{core_widths_in(pair, survey, Template), core_widths_in(pair, survey, Science)};
  for (std::size_t k = 0; k < survey.common.size(); ++k) {
    const StarPair& star = survey.common[k];
    if (cores.size() == 60 || (cores.size() >= 10 && star[side].peak < (cores.size() < 20 ? 40 : 100))) break;
    const std::array squares{std::ranges::min(widths[Template][k]), std::ranges::min(widths[Science][k])};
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
  const auto widths = core_widths_in(pair, survey, side);
  for (std::size_t k = 0; k < std::min<std::size_t>(survey.common.size(), 15); ++k) {
    const auto [across, down, falling, rising] = widths[k];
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
