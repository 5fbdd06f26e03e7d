// Quickselect with no branch on the values. On noise, std::nth_element mispredicts every other comparison.
#include "variants/subtraction/survey/quantile.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace reprise::subtraction {
namespace {

// Moves the values that pass the test to the front, and returns their number.
template <class Test>
std::size_t move_to_front(std::span<double> values, Test test) {
  std::size_t count = 0;
  for (double& place : values) {
    const double value = place;
    place = values[count];
    values[count] = value;
    count += static_cast<std::size_t>(test(value));
  }
  return count;
}

}  // namespace

double quantile(std::vector<double> values, double share) {
  constexpr int most_rounds = 40;  // After so many poor pivots, the library's selection bounds the time.
  std::span<double> left(values);
  auto rank = static_cast<std::size_t>(std::lround(share * static_cast<double>(values.size() - 1)));
  for (int round = 0; round < most_rounds && left.size() > 2; ++round) {
    const auto [low, high] = std::minmax(left.front(), left.back());
    const double pivot = std::min(std::max(left[left.size() / 2], low), high);
    std::size_t below = move_to_front(left, [=](double value) { return value < pivot; });
    if (below == 0) {
      below = move_to_front(left, [=](double value) { return !(value > pivot); });
      if (rank < below) return pivot;
    }
    left = rank < below ? left.first(below) : left.subspan(below);
    if (rank >= below) rank -= below;
  }
  const auto place = left.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(left, place);
  return *place;
}

}  // namespace reprise::subtraction
